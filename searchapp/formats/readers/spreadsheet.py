"""Spreadsheets: Excel's and LibreOffice's, and the HTML tables that CNKI calls `.xls`."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError

import python_calamine
from selectolax.lexbor import LexborHTMLParser

from searchapp.errors import Message, SearchAppError
from searchapp.formats import limits
from searchapp.formats.base import ColumnsError, Fault, Item, Table
from searchapp.formats.columns import Columns
from searchapp.formats.fields import as_text
from searchapp.formats.tables import Row, read_table

_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def _check_cells(cells: int) -> None:
    if cells > limits.SHEET_CELLS:
        raise SearchAppError(
            "A sheet spans more than the limit of %(limit)s cells.", limit=f"{limits.SHEET_CELLS:,}"
        )


def _check_excel(sheet: IO[bytes]) -> None:
    rows, letters = 0, {b"A"}
    while block := sheet.read(16 * limits.MEGABYTE):
        if cells := _FILLED_CELL.findall(block):
            rows = max(rows, int(cells[-1][1]))
            letters.update(column for column, _ in cells)
    _check_cells(rows * max(reduce(lambda n, letter: 26 * n + letter - 64, name, 0) for name in letters))


def _repeats(element: ElementTree.Element, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}-repeated", 1)), 1)


def _check_open_document(content: IO[bytes], allowance: int) -> None:
    """Rows and cells say how often they repeat, and every copy of their text takes memory."""
    rows = width = characters = 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{_TABLE}table":
            rows = width = 0
        elif element.tag == f"{_TABLE}table-row":
            rows += (copies := _repeats(element, "rows"))
            column = 0
            for cell in element:
                column += (columns := _repeats(cell, "columns"))
                if _VALUE_TYPE in cell.attrib:
                    _check_cells(rows * (width := max(width, column)))
                    characters += copies * columns * sum(map(len, cell.itertext()))
            limits.check_unpacked(characters, allowance)
            element.clear()


def check_extents(path: Path) -> None:
    """For XLSX and ODS. XLS cannot hold so many cells."""
    with zipfile.ZipFile(path) as package:
        for name in package.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with package.open(name) as sheet:
                    _check_excel(sheet)
            elif name == "content.xml":
                with package.open(name) as content:
                    _check_open_document(content, limits.unpacked_limit(path.stat().st_size))


def _read_sheets(sheets: Iterable[tuple[str, Iterable[Row]]], columns: Columns) -> Iterator[Item]:
    """Every sheet that holds records, and then the others, which are a loss only if there is nothing else."""
    unread: list[tuple[Table, ColumnsError]] = []
    found = False
    for name, rows in sheets:
        try:
            for item in read_table(rows, columns, name):
                if isinstance(item, Table) and not item.roles:
                    table = item
                else:
                    found = found or not isinstance(item, Table)
                    yield item
        except ColumnsError as error:
            unread.append((table, error))
    for table, cause in unread:
        message = Message(
            "The sheet %(name)s was left out: no column is named like a title or a text.", name=table.name
        )
        yield table
        yield Fault(None, message, lost=not found, columns=cause.columns)


def _sheets(workbook: python_calamine.CalamineWorkbook) -> Iterator[tuple[str, Iterable[Row]]]:
    for sheet in workbook.sheets_metadata:
        if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet:
            rows = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield (
                sheet.name,
                enumerate(([c if isinstance(c, str) else as_text(c) for c in row] for row in rows), 1),
            )


def read_workbook(path: Path, columns: Columns) -> Iterator[Item]:
    try:
        if zipfile.is_zipfile(path):
            limits.check_package(path)
            check_extents(path)
        with path.open("rb") as file:  # so that the content decides the format, not the name
            yield from _read_sheets(_sheets(python_calamine.CalamineWorkbook.from_filelike(file)), columns)
    except (python_calamine.CalamineError, ParseError, ValueError, LookupError):
        raise SearchAppError("The spreadsheet is damaged, or locked with a password.") from None


def read_html_tables(markup: str, columns: Columns) -> Iterator[Item]:
    page = LexborHTMLParser(re.sub(r"(?i)<br\s*/?>", "\n", markup))
    rows = (
        [cell.text().strip() for cell in row.iter() if cell.tag in ("td", "th")] for row in page.css("tr")
    )
    return read_table(enumerate(rows, 1), columns)
