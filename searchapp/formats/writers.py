"""Write records as CSV, XLSX, RIS or JSON Lines."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from typing import BinaryIO, NamedTuple

from more_itertools import sliced

from searchapp.errors import SearchAppError
from searchapp.formats.export_row import COLUMNS, ExportedRecord, escape, to_row
from searchapp.formats.ris_writer import write_ris

# Excel holds 32,767 UTF-16 units in a cell, and a character may take two.
_CELL_UNITS = 32_767
_SHEET_ROWS = 1_048_576
_XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_WIDTHS = {
    "title": 60,
    "text": 80,
    "note": 30,
    "reason": 24,
    "cluster": 24,
    "authors": 24,
    "journal": 24,
    "mark": 16,
}


def _write_csv(records: Iterable[ExportedRecord], output: BinaryIO) -> None:
    text = io.TextIOWrapper(output, "utf-8-sig", newline="")  # Excel needs the mark to expect UTF-8
    # All quoted: where Excel parts cells at semicolons, a bare `;=` would start a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    try:
        csv.writer(text).writerow(COLUMNS)
        for record in records:
            cells = to_row(record, flat=True).values()
            writer.writerow(escape(cell) if isinstance(cell, str) else cell for cell in cells)
    finally:
        text.detach()


def _cell_parts(text: str) -> Iterable[str]:
    if len(text) <= _CELL_UNITS // 2:
        return [text] if text else []
    return sliced(text, _CELL_UNITS if max(text) <= "\uffff" else _CELL_UNITS // 2)


def _write_xlsx(records: Iterable[ExportedRecord], output: BinaryIO) -> None:
    import xlsxwriter

    # In memory, because xlsxwriter hides a full disk behind errors of its own.
    with xlsxwriter.Workbook(made := io.BytesIO(), {"use_zip64": True, "in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Results")
        places = {name: place for place, name in enumerate(COLUMNS)}
        number = 0
        for number, record in enumerate(records, 1):
            if number == _SHEET_ROWS:
                raise SearchAppError("Excel cannot hold so many rows. Export CSV or JSON Lines instead.")
            for name, cell in to_row(record, flat=True).items():
                if isinstance(cell, int):
                    sheet.write_number(number, places[name], cell)
                    continue
                for extra, part in enumerate(_cell_parts(cell or "")):
                    place = places.setdefault(f"{name}+{extra}" if extra else name, len(places))
                    if part.startswith("<r>") and part.endswith("</r>"):  # else taken for ready-made XML
                        sheet.write_rich_string(number, place, part[0], part[1], part[2:])
                    else:
                        sheet.write_string(number, place, part)
        bold = workbook.add_format({"bold": True})
        for name, place in places.items():
            sheet.write_string(0, place, name, bold)
            sheet.set_column(place, place, _WIDTHS.get(name, 12))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, len(places) - 1)
    output.write(made.getbuffer())


def _write_json_lines(records: Iterable[ExportedRecord], output: BinaryIO) -> None:
    for record in records:
        output.write(json.dumps(to_row(record, flat=False), ensure_ascii=False).encode() + b"\n")


class Writer(NamedTuple):
    name: str
    media_type: str
    write: Callable[[Iterable[ExportedRecord], BinaryIO], None]


WRITERS = {
    ".xlsx": Writer("Excel", _XLSX_TYPE, _write_xlsx),
    ".csv": Writer("CSV", "text/csv", _write_csv),
    ".ris": Writer("RIS", "application/x-research-info-systems", write_ris),
    ".jsonl": Writer("JSON Lines", "application/jsonl", _write_json_lines),
}


def writer_for(extension: str) -> Writer:
    if writer := WRITERS.get("." + extension.lower().lstrip(".")):
        return writer
    *others, last = WRITERS
    raise SearchAppError(
        "An export's name must end in %(others)s or %(last)s.", others=", ".join(others), last=last
    )
