"""MEDLINE, which PubMed and ERIC export."""

from searchapp.formats.tagged import Dialect

MEDLINE = Dialect(
    line=r"(?=.{4} ?-)([A-Z]{2,4}) *-(?: (.*)|$)",
    opening=r"PMID ?- *\d|OWN - [A-Z]",
    starts=("PMID",),
    roles={
        "title": "TI BTI TT",
        "abstract": "AB",
        "text": "OAB",
        "authors": "FAU AU CN",
        "year": "DP",
        "journal": "JT TA",
        "keywords": "OT MH",
        "doi": "LID AID",
        "id": "PMID OID",
        "pmid": "PMID",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "type": "PT",
        "language": "LA",
        "translated_title": "TT",
    },
)
