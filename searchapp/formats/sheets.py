"""Spreadsheets: Excel's and LibreOffice's, and the HTML tables that CNKI calls `.xls`."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

import python_calamine
from selectolax.lexbor import LexborHTMLParser

from searchapp.errors import Message, SearchAppError
from searchapp.formats import limits
from searchapp.formats.columns import Columns
from searchapp.formats.entries import ColumnsError, Fault, Item, Table
from searchapp.formats.extents import check_extents
from searchapp.formats.fields import as_text
from searchapp.formats.tables import Row, read_table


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
