"""Calamine lays out a sheet's whole rectangle, so one stray far cell could take all the memory."""

import re
import zipfile
from functools import reduce
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from searchapp.errors import SearchAppError
from searchapp.formats import limits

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
