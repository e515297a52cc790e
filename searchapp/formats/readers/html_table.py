"""The HTML tables that CNKI calls `.xls`."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from searchapp.formats.base import Claim, Item, OpenFile
from searchapp.formats.readers.html import is_html
from searchapp.formats.tables import TABLE_SUFFIXES, read_table


def sniff(file: OpenFile) -> Claim:
    return Claim.SIGNATURE if file.suffix in TABLE_SUFFIXES and is_html(file) else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    page = LexborHTMLParser(re.sub(r"(?i)<br\s*/?>", "\n", file.text()))
    rows = ([cell for cell in row.iter() if cell.tag in ("td", "th")] for row in page.css("tr"))
    texts = ([cell.text().strip() for cell in row] for row in rows)
    return read_table(enumerate(texts, 1), file.columns)
