"""MEDLINE, which PubMed exports as its own format."""

from searchapp.formats.tagged import Dialect

MEDLINE = Dialect(
    line=r"(?=.{4}-)([A-Z]{2,4}) *-(?: (.*)|$)",
    opening=r"PMID- *\d",
    starts=("PMID",),
    roles={
        "title": "TI BTI TT",
        "abstract": "AB OAB",
        "authors": "FAU AU CN",
        "year": "DP",
        "journal": "JT TA",
        "keywords": "OT MH",
        "doi": "LID AID",
        "id": "PMID",
        "pmid": "PMID",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "type": "PT",
        "language": "LA",
        "translated_title": "TT",
    },
)
