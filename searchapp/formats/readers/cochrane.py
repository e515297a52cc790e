"""The plain text of the Cochrane Library."""

import re

from searchapp.formats.tagged import Dialect

COCHRANE = Dialect(
    line=re.compile(r"([A-Z]{2,3}):(?: (.*)|$)"),
    opening=re.compile(r"ID: C[DN]-?\d"),
    starts=("ID",),
    end=re.compile(r"Record #\d+ of \d+"),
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
