"""The plain text of Web of Science."""

from searchapp.formats.tagged import Dialect

WEB_OF_SCIENCE = Dialect(
    line=r"(?!FN |VR )([A-Z][A-Z0-9])(?: (.*)|$)",
    opening=r"FN (?:Clarivate|Thomson|ISI)|PT [A-Z]\s*$",
    starts=("PT",),
    end=r"(?:ER\s*$|EF\s*$|EF\ufeff?FN )",
    listed=("AU", "AF"),
    roles={
        "title": "TI Z1",
        "abstract": "AB Z4",
        "authors": "AF AU CA",
        "year": "PY EA",
        "journal": "SO",
        "keywords": "DE ID Z5",
        "doi": "DI",
        "id": "UT",
        "pmid": "PM",
        "volume": "VL",
        "issue": "IS",
        "pages": "BP",
        "last_page": "EP",
        "type": "DT",
        "language": "LA",
        "publisher": "PU",
        "issn": "SN",
        "translated_title": "Z1",
        "translated_abstract": "Z4",
    },
)
