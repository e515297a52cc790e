"""EndNote's tagged format, whose lines start with `%`."""

from searchapp.formats.tagged import Dialect

ENDNOTE = Dialect(
    line=r"%([!-~])(?:[\s:：]|$|(?=[^\x00-\x7f]))(.*)",
    opening=r"%[0T] \w",
    starts=("0",),
    listed=("K", "A", "U"),
    roles={
        "title": "T",
        "abstract": "X",
        "authors": "A",
        "year": "D 8",
        "journal": "J B",
        "keywords": "K",
        "doi": "R",
        "url": "U",
        "id": "M",
        "volume": "V",
        "issue": "N",
        "pages": "P",
        "type": "0",
        "language": "G",
        "publisher": "I",
        "issn": "@",
        "notes": "Z",
        "translated_title": "Q",
    },
)
