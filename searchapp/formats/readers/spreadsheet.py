"""The workbooks of Excel, LibreOffice and WPS."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError

import python_calamine

from searchapp.errors import Message, SearchAppError
from searchapp.formats import limits
from searchapp.formats.base import Claim, ColumnsError, Fault, Item, OpenFile, TableReport
from searchapp.formats.columns import Columns
from searchapp.formats.fields import as_text
from searchapp.formats.tables import TABLE_SUFFIXES, Row, read_table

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


def _check_extents(path: Path) -> None:
    """Calamine lays out a sheet's whole rectangle, so one stray far cell could take all the memory.

    This is for XLSX and ODS. XLS cannot hold so many cells.
    """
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
    unread: list[TableReport] = []
    found = False
    for name, rows in sheets:
        for item in read_table(rows, columns, name):
            if isinstance(item, TableReport) and not item.roles:
                unread.append(item)
                break  # before it raises its error
            found = found or not isinstance(item, TableReport)
            yield item
    for table in unread:
        message = Message(
            "The sheet %(name)s was left out: no column is named like a title or a text.", name=table.name
        )
        yield table
        yield Fault(None, message, lost=not found, columns=ColumnsError(table.columns).columns)


def _sheets(workbook: python_calamine.CalamineWorkbook) -> Iterator[tuple[str, Iterable[Row]]]:
    for sheet in workbook.sheets_metadata:
        if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet:
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = cells.to_python(skip_empty_area=False)
            texts = ([cell if isinstance(cell, str) else as_text(cell) for cell in row] for row in rows)
            yield sheet.name, enumerate(texts, 1)


def sniff(file: OpenFile) -> Claim:
    return Claim.SIGNATURE if file.suffix in TABLE_SUFFIXES and file.is_package else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    try:
        if zipfile.is_zipfile(file.path):
            limits.check_package(file.path)
            _check_extents(file.path)
        with file.path.open("rb") as stream:  # so that the content decides the format, not the name
            workbook = python_calamine.CalamineWorkbook.from_filelike(stream)
        yield from _read_sheets(_sheets(workbook), file.columns)
    except (python_calamine.CalamineError, ParseError, ValueError, LookupError):
        raise SearchAppError("The spreadsheet is damaged, or locked with a password.") from None
