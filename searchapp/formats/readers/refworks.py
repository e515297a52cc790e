"""RefWorks' tagged format, which CNKI and Wanfang export too."""

from searchapp.formats.tagged import Dialect

REFWORKS = Dialect(
    # Only its real tags: continuation lines are not indented, and may begin with `CT ` or `MR `.
    line=(
        r"(A[1-6BDNV]|T[1-3]|U[1-9L]|C[ALNR]|CLC|D[BOS]|E[DP]|FD|I[DPS]|J[FO]|K1|L[AK]|NO|O[LPT]|P[BP]|R[DT]"
        r"|S[FLNPRT]|VO|vo|WT|YR)(?:\s|$|(?<=A\d)(?=[^\x00-\x7f]))(.*)"
    ),
    opening=r"RT (?:[A-Z][a-z]+|[^\x00-\x7f]+)(?:[ ,/]+[A-Za-z]+){0,3}\s*$",
    starts=("RT",),
    unindented=True,
    roles={
        "title": "T1",
        "abstract": "AB",
        "authors": "A1",
        "year": "YR FD",
        "journal": "JF JO T2",
        "keywords": "K1",
        "doi": "DO",
        "url": "UL LK",
        "id": "ID AN",
        "volume": "VO vo",
        "issue": "IS",
        "pages": "SP OP",
        "type": "RT",
        "language": "LA",
        "publisher": "PB",
        "issn": "SN",
        "notes": "NO",
    },
)
