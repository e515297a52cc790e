"""The workbooks of Excel, LibreOffice and WPS."""

import io
import sys
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

import python_calamine

from searchapp.errors import Message, SearchAppError
from searchapp.formats import limits
from searchapp.formats.base import Claim, ColumnsError, Fault, Item, OpenFile, TableReport
from searchapp.formats.columns import Columns
from searchapp.formats.fields import as_text
from searchapp.formats.sheet_extents import compacted
from searchapp.formats.tables import TABLE_SUFFIXES, Row, read_table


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


def _sheets(path: Path) -> Iterator[tuple[str, Iterable[Row]]]:
    compact = None
    if zipfile.is_zipfile(path):
        limits.check_package(path)
        compact = compacted(path)
    content, lines = compact or (path.read_bytes(), range(1, sys.maxsize))
    # From bytes, so that the content decides the format, not the name.
    workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    for sheet in workbook.sheets_metadata:
        if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet:
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = cells.to_python(skip_empty_area=False)
            texts = ([cell if isinstance(cell, str) else as_text(cell) for cell in row] for row in rows)
            yield sheet.name, zip(lines, texts, strict=False)


def sniff(file: OpenFile) -> Claim:
    return Claim.SIGNATURE if file.suffix in TABLE_SUFFIXES and file.is_package else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    try:
        yield from _read_sheets(_sheets(file.path), file.columns)
    except (python_calamine.CalamineError, ParseError, ValueError, LookupError):
        raise SearchAppError("The spreadsheet is damaged, or locked with a password.") from None
