"""Write records as CSV, XLSX, RIS or JSON Lines."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import BinaryIO, NamedTuple

from more_itertools import sliced

from searchapp.errors import SearchAppError
from searchapp.formats.base import ReadRecord
from searchapp.formats.export_row import COLUMNS, REVIEW_COLUMNS, ExportedRecord, escape, remainder, to_row
from searchapp.formats.fields import as_text, name_key
from searchapp.formats.readers.ris import RIS
from searchapp.formats.tagged import read_tagged

# Excel holds 32,767 UTF-16 units in a cell, and a character may take two.
_CELL_UNITS = 32_767
_SHEET_ROWS = 1_048_576
_XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_WIDTHS = {"title": 60, "text": 80, "note": 30, "cluster": 24, "authors": 24, "journal": 24, "mark": 16}

_RIS_ROLES = "authors year journal volume issue pages keywords doi url issn publisher language"
# The tag that the reader takes first, except that reference managers expect a journal under T2.
_RIS_TAGS = {role: RIS.roles[role].split()[0] for role in _RIS_ROLES.split()} | {"journal": "T2"}
# What EndNote, BibTeX, CSL, Zotero and the databases call each type of RIS.
_RIS_TYPES = {
    "JOUR": "journal article, article journal, journal",
    "CONF": "conference proceedings, conference proceeding, conference, inproceedings, proceedings",
    "CPAPER": "conference paper, paper conference, proceedings paper, proceedings article",
    "THES": "thesis, dissertation, dissertation/thesis, phdthesis, mastersthesis",
    "CHAP": "book section, book chapter, chapter, incollection, inbook",
    "BOOK": "book, book whole, monograph",
    "EDBOOK": "edited book",
    "NEWS": "newspaper article, article newspaper",
    "MGZN": "magazine article, article magazine",
    "RPRT": "report, techreport",
    "PAT": "patent",
    "STAND": "standard",
    "ELEC": "web page, online",
    "DATA": "dataset",
    "COMP": "computer program, software",
    "CASE": "case, legal case",
    "STAT": "statute, legislation",
    "UNPB": "unpublished, unpublished work, manuscript",
}
_OTHER_RIS_TYPES = """ABST ADVS AGGR ANCIENT ART BILL BLOG CHART CLSWK CTLG DBASE DICT EBOOK ECHAP EJOUR
ENCYC EQUA FIGURE GEN GOVDOC GRANT HEAR ICOMM INPR JFULL LEGAL MANSCPT MAP MPCT MULTI MUSIC PAMP PCOMM
SER SLIDE SOUND UNBILL VIDEO WEB"""
_RIS_CODES = {*_RIS_TYPES, *_OTHER_RIS_TYPES.split()}
_RIS_TYPE_OF = {name_key(name): code for code, names in _RIS_TYPES.items() for name in names.split(",")}
_TYPE_COLUMNS = ("type", "Item Type", "Document Type", "Publication Type")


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


def _cell_parts(text: str) -> Iterator[str]:
    size = _CELL_UNITS if max(text, default="") <= "\uffff" else _CELL_UNITS // 2
    return sliced(text, size)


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


def _ris_type(metadata: Mapping[str, object]) -> str:
    kind = as_text(next((metadata[name] for name in _TYPE_COLUMNS if name in metadata), ""))
    usual = "JOUR" if "journal" in metadata else "GEN"
    return kind if kind in _RIS_CODES else _RIS_TYPE_OF.get(name_key(kind), usual)


def _ris_fields(record: ExportedRecord) -> Iterator[tuple[str, object]]:
    """All that a reference manager should keep, since some drop U5."""
    document = record.document
    yield "TY", _ris_type(document.metadata)
    yield from (("TI", document.title), ("AB", document.text))
    for role, tag in _RIS_TAGS.items():
        value = document.metadata.get(role)
        yield from ((tag, member) for member in (value if isinstance(value, list) else [value]))
    if pmid := document.metadata.get("pmid"):
        yield from (("AN", pmid), ("DB", "PubMed"))
    yield from (("N1", line) for line in as_text(document.metadata.get("notes")).splitlines())
    for name in (*REVIEW_COLUMNS, "duplicate_of"):
        if value := getattr(record, name):
            yield "N1", f"{name.replace('_', ' ').capitalize()}: {value}"


def _write_ris(records: Iterable[ExportedRecord], output: BinaryIO) -> None:
    for record in records:
        document = record.document
        # One line each, so that no text can pass for a tag.
        texts = ((tag, " ".join(as_text(value).split())) for tag, value in _ris_fields(record))
        lines = [f"{tag}  - {text}" for tag, text in texts if text]
        shown = next(item.document for item in read_tagged(lines, RIS) if isinstance(item, ReadRecord))
        row = {name: getattr(record, name) for name in ("mark", "note", "duplicate_of")}
        row |= {"id": document.id, "other": remainder(document, shown)}
        row["absent"] = sorted(shown.metadata.keys() - document.metadata.keys())
        note = json.dumps(row, ensure_ascii=False)
        for separator in "\x85\u2028\u2029":
            note = note.replace(separator, f"\\u{ord(separator):04x}")
        output.write("\r\n".join([*lines, f"U5  - {note}", "ER  - ", "", ""]).encode())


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
    ".ris": Writer("RIS", "application/x-research-info-systems", _write_ris),
    ".jsonl": Writer("JSON Lines", "application/jsonl", _write_json_lines),
}


def writer_for(extension: str) -> Writer:
    if writer := WRITERS.get("." + extension.lower().lstrip(".")):
        return writer
    *others, last = WRITERS
    raise SearchAppError(
        "An export's name must end in %(others)s or %(last)s.", others=", ".join(others), last=last
    )
