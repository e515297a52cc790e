"""Calamine lays out a sheet's whole rectangle, so one stray far cell could take all the memory.

This is for XLSX and ODS. XLS cannot hold so many cells.
"""

import io
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from searchapp.errors import SearchAppError
from searchapp.formats import limits

_SHEET = re.compile(r"xl/worksheets/.*\.xml")
_ROW_NUMBER = re.compile(rb'(<(?:\w+:)?(?:row|c)\b[^<>]*? r="[A-Z]*)(\d+)')
_FEW_CELLS = 100_000
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def _check_cells(cells: int) -> None:
    if cells > limits.SHEET_CELLS:
        raise SearchAppError(
            "A sheet spans more than the limit of %(limit)s cells.", limit=f"{limits.SHEET_CELLS:,}"
        )


def _cells_spanned(sheet: IO[bytes]) -> int:
    rows, letters = 0, {b"A"}
    while block := sheet.read(16 * limits.MEGABYTE):
        if cells := _FILLED_CELL.findall(block):
            rows = max(rows, int(cells[-1][1]))
            letters.update(column for column, _ in cells)
    return rows * max(reduce(lambda n, letter: 26 * n + letter - 64, name, 0) for name in letters)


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


def _without_gaps(package: ZipFile) -> tuple[bytes, list[int]]:
    sheets = {name: package.read(name) for name in package.namelist() if _SHEET.fullmatch(name)}
    lines = sorted({int(line) for sheet in sheets.values() for _, line in _ROW_NUMBER.findall(sheet)})
    places = {line: b"%d" % place for place, line in enumerate(lines, 1)}
    with ZipFile(made := io.BytesIO(), "w") as copy:
        for name in package.namelist():
            if name in sheets:
                copy.writestr(name, _ROW_NUMBER.sub(lambda row: row[1] + places[int(row[2])], sheets[name]))
            else:
                copy.writestr(name, package.read(name))
    return made.getvalue(), lines


def compacted(path: Path) -> tuple[bytes, Sequence[int]] | None:
    """A sparse XLSX workbook with its rows moved together, and the numbers that they had. Otherwise None.

    A sheet that spans more than the limit is refused.
    """
    is_sparse = False
    with ZipFile(path) as package:
        for member in package.infolist():
            if _SHEET.fullmatch(member.filename):
                with package.open(member) as sheet:
                    _check_cells(cells := _cells_spanned(sheet))
                is_sparse |= cells > max(member.file_size, _FEW_CELLS)
            elif member.filename == "content.xml":
                with package.open(member) as content:
                    _check_open_document(content, limits.unpacked_limit(path.stat().st_size))
        return _without_gaps(package) if is_sparse else None
