"""Choose a file's reader, by its content where that can tell and otherwise by its name.

Readers with heavy libraries are imported when a file needs them.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from searchapp.errors import Message, SearchAppError
from searchapp.formats import limits
from searchapp.formats.archives import DAMAGE, unopened
from searchapp.formats.base import ColumnsError, Fault, Item, ReadRecord, Table
from searchapp.formats.columns import Columns, place_of
from searchapp.formats.encoding import UNREADABLE, text_lines
from searchapp.formats.fields import storable
from searchapp.formats.readers.csv import best_delimiter, read_delimited
from searchapp.formats.readers.json import is_json_lines, read_json, read_json_lines
from searchapp.formats.readers.text import guess_title, read_markdown, read_text
from searchapp.formats.tagged import read_tagged, recognise

_HEAD_LINES = 80
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".et")
_TABLES = (".csv", ".tsv", ".tab", *_WORKBOOKS)
_PAGES = (".html", ".htm", ".xhtml", ".shtml")
_JSON_LINES = (".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown")
_TAGGED = (".ris", ".nbib", ".ciw", ".enw", ".net", ".isi", ".medline")
_PROSE = ("", ".txt", ".text", ".rst")
_UNREAD = (".doc", ".rtf", ".wps", ".odt", ".ppt", ".pptx", ".epub", ".caj", ".kdh", ".nh", ".pages", ".mht")

_PACKAGES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # how zip files and older Office files begin
_HTML = re.compile(r"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|table|meta)\b")
_BIBTEX = re.compile(r"(?m)^\s*@[A-Za-z]+\s*\{[^\s,]*,\s*[\w-]+\s*=")
# PubMed's abstracts and Scopus's plain text, which do not name their fields.
_PRINTOUT = re.compile(r"\s*(?:1[.:] .*\bPMID: .*^2[.:] |Scopus\s+EXPORT DATE)", re.DOTALL | re.MULTILINE)


def _whole(lines: Iterable[str], size: int) -> str:
    limits.check_size(size, limits.WHOLE_FILE_BYTES)
    return storable("".join(lines)).replace("\r\n", "\n").replace("\r", "\n")


def _prose(lines: Iterable[str], size: int) -> str:
    limits.check_length(size // 4)  # no encoding spends more than four bytes on a character
    text = _whole(lines, size)
    limits.check_length(len(text))
    return text


def _read_text(
    file: BinaryIO, name: PurePosixPath, size: int, encoding: str | None, columns: Columns
) -> Iterable[Item]:
    rest = text_lines(file, encoding)
    head = list(islice(rest, _HEAD_LINES))
    lines, start, suffix = chain(head, rest), "".join(head)[:20_000], name.suffix.lower()
    if suffix in _MARKDOWN:
        return [ReadRecord(None, read_markdown(_prose(lines, size), name.stem))]
    if suffix in _TABLES and _HTML.match(start):
        from searchapp.formats.readers.spreadsheet import read_html_tables

        return read_html_tables(_whole(lines, size), columns)
    if suffix in _PAGES or _HTML.match(start):
        from searchapp.formats.readers.html import read_html

        limits.check_size(size, limits.WHOLE_FILE_BYTES // 5)
        page = read_html(_whole(lines, size))
        return [
            ReadRecord(
                None, replace(page, title=page.title or (page.text and guess_title(page.text, name.stem)))
            )
        ]
    if suffix == ".xml" or start.startswith("<?xml"):
        from searchapp.formats.readers.xml import read_xml

        file.seek(0)
        return read_xml(file)
    if is_json_lines(head) or (suffix in _JSON_LINES and not start.lstrip().startswith("[")):
        return read_json_lines(lines, columns)
    if suffix == ".json" or suffix in _JSON_LINES:
        return read_json(_whole(lines, size), columns)
    fit, delimiter = best_delimiter(head if suffix in _TABLES else [*filter(str.strip, head)][:3], columns)
    if not (suffix in _TABLES and fit > 1) and (dialect := recognise(head)):
        return read_tagged(lines, dialect)
    if suffix in _TABLES or (fit > 1 and _is_header(head, delimiter)):
        return read_delimited(lines, columns)
    if suffix in (".bib", ".bibtex") or ((entry := _BIBTEX.search(start)) and entry.start() < 300):
        from searchapp.formats.readers.bibtex import read_bibtex

        return read_bibtex(_whole(lines, size))
    if suffix in _TAGGED and start.strip():
        raise SearchAppError("The file has no tagged records, such as RIS begins with `TY  - `.")
    if _PRINTOUT.match(start):
        raise SearchAppError("This export is laid out for reading. Export RIS, CSV or PubMed format instead.")
    # Mail and news are saved under numbers, or under names with dots in them.
    if suffix in _PROSE or suffix in _TAGGED or not re.fullmatch(r"\.[a-z][a-z0-9]{0,5}", suffix):
        return [ReadRecord(None, read_text(_prose(lines, size), name.stem))]
    raise SearchAppError("Files of the kind %(suffix)s cannot be read.", suffix=suffix)


def _is_header(head: list[str], delimiter: str) -> bool:
    """Prose may list "title, author and year" too, but its next lines are not cut in the same way."""
    counts = [line.count(delimiter) for line in head if delimiter in line]
    return delimiter == "\t" or (len(counts) > 1 and counts[1] >= counts[0] and len(counts) > len(head) / 2)


def _read(
    path: Path, file: BinaryIO, name: PurePosixPath, encoding: str | None, columns: Columns
) -> Iterable[Item]:
    size, suffix, magic = path.stat().st_size, name.suffix.lower(), file.read(8)
    file.seek(0)
    limits.check_size(size, limits.FILE_BYTES)
    if not size:
        raise SearchAppError("The file is empty.")
    if magic.startswith(b"%PDF-") or suffix == ".pdf":
        from searchapp.formats.readers.pdf import read_pdf

        limits.check_size(size, 4 * limits.WHOLE_FILE_BYTES)
        return read_pdf(path, name.stem)
    if suffix == ".docx" or (suffix == ".doc" and magic.startswith(b"PK")):
        from searchapp.formats.readers.docx import read_docx

        if magic.startswith(b"\xd0\xcf"):
            raise SearchAppError("The Word file is locked with a password, or is an older .doc file.")
        return [ReadRecord(None, read_docx(path, name.stem))]
    if suffix in _UNREAD:
        raise SearchAppError(
            "Files of the kind %(suffix)s cannot be read. Save it as DOCX or PDF.", suffix=suffix
        )
    if suffix in _TABLES and magic.startswith(_PACKAGES):
        from searchapp.formats.readers.spreadsheet import read_workbook

        limits.check_size(size, limits.WHOLE_FILE_BYTES)
        return read_workbook(path, columns)
    if magic.startswith(_PACKAGES):
        raise SearchAppError("This is not a text file, nor any other kind that can be read.")
    return _read_text(file, name, size, encoding, columns)


def _checked(entry: ReadRecord) -> Iterator[Item]:
    document = entry.document
    try:
        limits.check_length(len(document.title) + len(document.text))
    except SearchAppError as error:
        yield Fault(entry.line, error.message)
        return
    if damaged := document.title.count(UNREADABLE) + document.text.count(UNREADABLE):
        lost = damaged > 3 + len(document.title + document.text) / 20
        yield Fault(entry.line, Message("Some bytes are damaged, or not in the file's encoding."), lost)
        if lost:
            return
        title, text = (part.replace(UNREADABLE, "\ufffd") for part in (document.title, document.text))
        entry = entry._replace(document=replace(document, title=title, text=text))
    yield entry


def _missing_columns(tables: list[Table], columns: Columns) -> Iterator[Fault]:
    for name in filter(None, columns.chosen.values()):
        if tables and all(place_of(name, table.columns) is None for table in tables):
            message = Message("There is no column %(name)s, so the usual names were used.", name=name)
            yield Fault(None, message, lost=False, columns=tables[0].columns)


class FileReader:
    """One file's tables, records and faults. If the file itself fails, the last fault says why."""

    def __init__(self, path: Path, name: str, encoding: str | None, columns: Columns) -> None:
        self._path, self._name, self._encoding, self._columns = (
            path,
            PurePosixPath(re.sub(r"(?i)(\.gz)+$", "", name)),
            encoding,
            columns,
        )
        self._file: BinaryIO | None = None

    @property
    def position(self) -> int:
        """Roughly how many bytes have been read."""
        return self._file.tell() if self._file and not self._file.closed else 0

    def __iter__(self) -> Iterator[Item]:
        empty = True
        tables: list[Table] = []
        try:
            with self._path.open("rb") as self._file:
                for item in _read(self._path, self._file, self._name, self._encoding, self._columns):
                    if isinstance(item, Table):
                        tables.append(item)
                    else:
                        empty = False
                    yield from _checked(item) if isinstance(item, ReadRecord) else [item]
            yield from _missing_columns(tables, self._columns)
            if empty:
                yield Fault(None, Message("The file holds no records."))
        except SearchAppError as error:
            yield Fault(None, error.message, columns=error.columns if isinstance(error, ColumnsError) else ())
        except (*DAMAGE, RuntimeError):
            yield Fault(None, Message("The file is damaged."))
        except OSError as error:
            yield Fault(None, unopened(error))
