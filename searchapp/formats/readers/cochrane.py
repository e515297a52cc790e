"""The plain text of the Cochrane Library."""

from searchapp.formats.tagged import Dialect

COCHRANE = Dialect(
    line=r"([A-Z]{2,3}):(?: (.*)|$)",
    opening=r"ID: C[DN]-?\d",
    starts=("ID",),
    end=r"Record #\d+ of \d+",
    roles={
        "title": "TI",
        "abstract": "AB",
        "authors": "AU",
        "year": "YR",
        "journal": "SO",
        "keywords": "KY",
        "doi": "DOI",
        "url": "US",
        "id": "ID",
        "pmid": "PM",
        "volume": "VL",
        "issue": "NO",
        "pages": "PG",
        "type": "PT",
    },
)
