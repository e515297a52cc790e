"""RIS, which most databases and reference managers export."""

from searchapp.formats.readers.medline import MEDLINE
from searchapp.formats.tagged import Dialect

RIS = Dialect(
    line=r"\s*([A-Z][A-Z0-9]|DOI|PMID)(?:  -|[ \t\xa0]{1,6}-(?!\S))\s?(.*)",
    opening=r"\s*(?:TY|TI|T1)(?:  -|[ \t\xa0]{1,6}-\s)",
    yields_to=MEDLINE,  # whose title line is the same
    starts=("TY",),
    # Ovid numbers its records, and may give them neither a type nor an end.
    end=r"\s*(?:ER\s*-|<\d+>|Link to the Ovid .*)\s*$",
    unindented=True,
    listed=("KW", "AU", "A1", "UR"),
    roles={
        "title": "TI T1 CT BT ST",
        "abstract": "AB N2",
        "authors": "AU A1 FA",
        "year": "PY Y1 YR DA DP",
        "journal": "JF T2 JO JA J2 J1 SO",
        "keywords": "KW MH",
        "doi": "DO DOI DI L3 M3",
        "url": "UR L2 LK",
        "file": "L1",
        "id": "ID AN UI",
        "pmid": "PMID",
        "volume": "VL",
        "issue": "IS",
        "pages": "SP",
        "last_page": "EP",
        "type": "TY",
        "language": "LA",
        "publisher": "PB",
        "issn": "SN",
        "notes": "N1 RN",
        "translated_title": "TT",
        "searchapp": "U5",
    },
)
