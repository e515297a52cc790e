"""Calamine lays out a sheet's whole rectangle, so one stray far cell could take all the memory.

This is for XLSX and ODS. XLS cannot hold so many cells.
"""

import io
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial, reduce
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
_CONTENT = "content.xml"
_TABLE_OR_ROW = re.compile(
    rb"(<table:table[\s>])|<table:table-row(?=[\s/>])(?:[^>]*/>|.*?</table:table-row>)", re.S
)
_ROW_REPEATS = re.compile(rb'number-rows-repeated="(\d+)"')
_BLANK_ROWS = b'<table:table-row table:number-rows-repeated="%d"><table:table-cell/></table:table-row>'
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


def _open_document_span(content: IO[bytes], allowance: int) -> int:
    """The most of any sheet. Rows and cells say how often they repeat, and every copy takes memory."""
    rows = width = characters = most = 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{_TABLE}table":
            rows = width = 0
        elif element.tag == f"{_TABLE}table-row":
            rows += (copies := _repeats(element, "rows"))
            column = 0
            for cell in element:
                column += (columns := _repeats(cell, "columns"))
                if _VALUE_TYPE in cell.attrib:
                    _check_cells(most := max(most, rows * (width := max(width, column))))
                    characters += copies * columns * sum(map(len, cell.itertext()))
            limits.check_unpacked(characters, allowance)
            element.clear()
    return most


def _workbook_without_gaps(package: ZipFile) -> tuple[dict[str, bytes], list[int]]:
    sheets = {name: package.read(name) for name in package.namelist() if _SHEET.fullmatch(name)}
    lines = sorted({int(line) for sheet in sheets.values() for _, line in _ROW_NUMBER.findall(sheet)})
    places = {line: b"%d" % place for place, line in enumerate(lines, 1)}
    renumber = partial(_ROW_NUMBER.sub, lambda row: row[1] + places[int(row[2])])
    return {name: renumber(sheet) for name, sheet in sheets.items()}, lines


def _open_document_without_gaps(package: ZipFile) -> tuple[dict[str, bytes], list[int]]:
    content, filled, blank, line = package.read(_CONTENT), set[int](), dict[int, range](), 1
    for part in _TABLE_OR_ROW.finditer(content):
        repeats = _ROW_REPEATS.search(part[0])
        own = range(1, 1) if part[1] else range(line, line + (int(repeats[1]) if repeats else 1))
        if b"value-type=" in part[0]:
            filled.update(own)
        elif own:
            blank[part.start()] = own
        line = own.stop
    lines = sorted(filled)

    def shortened(part: re.Match[bytes]) -> bytes:
        """A blank row stays only where another sheet has a filled one, so that all share their numbers."""
        if not (own := blank.get(part.start())):
            return part[0]
        kept = bisect_left(lines, own.stop) - bisect_left(lines, own.start)
        return _BLANK_ROWS % kept if kept else b""

    return {_CONTENT: _TABLE_OR_ROW.sub(shortened, content)}, lines


def compacted(path: Path) -> tuple[bytes, Sequence[int]] | None:
    """A sparse workbook with its rows moved together, and the numbers that they had. Otherwise None.

    A sheet that spans more than the limit is refused.
    """
    without_gaps = None
    with ZipFile(path) as package:
        for member in package.infolist():
            if (is_open := member.filename == _CONTENT) or _SHEET.fullmatch(member.filename):
                with package.open(member) as part:
                    allowance = limits.unpacked_limit(path.stat().st_size)
                    _check_cells(
                        cells := _open_document_span(part, allowance) if is_open else _cells_spanned(part)
                    )
                if cells > max(member.file_size, _FEW_CELLS):
                    without_gaps = _open_document_without_gaps if is_open else _workbook_without_gaps
        if not without_gaps:
            return None
        changed, lines = without_gaps(package)
        with ZipFile(made := io.BytesIO(), "w") as copy:
            for name in package.namelist():
                copy.writestr(name, changed.get(name) or package.read(name))
    return made.getvalue(), lines
