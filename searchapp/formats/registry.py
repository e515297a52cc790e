"""The formats that can be read, and the reading of one file.

To add a format, write its file in `readers` and give it a row in `FORMATS`. A reader imports a slow library
only when it reads, since every command loads this table.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from searchapp.errors import Message, SearchAppError
from searchapp.formats.archives import DAMAGE, unopened
from searchapp.formats.base import Claim, ColumnsError, Fault, Item, OpenFile, ReadRecord, TableReport
from searchapp.formats.columns import Columns, place_of
from searchapp.formats.encoding import UNREADABLE
from searchapp.formats.limits import FILE_BYTES, WHOLE_FILE_BYTES, check_length, check_size
from searchapp.formats.readers import (
    bibtex,
    csv,
    docx,
    html,
    html_table,
    json,
    json_lines,
    mail,
    markdown,
    pdf,
    picture,
    slides,
    spreadsheet,
    text,
    xml,
)
from searchapp.formats.readers.cnki import CNKI
from searchapp.formats.readers.cochrane import COCHRANE
from searchapp.formats.readers.cssci import CSSCI
from searchapp.formats.readers.endnote import ENDNOTE
from searchapp.formats.readers.medline import MEDLINE
from searchapp.formats.readers.noteexpress import NOTEEXPRESS
from searchapp.formats.readers.ovid import OVID
from searchapp.formats.readers.refworks import REFWORKS
from searchapp.formats.readers.ris import RIS
from searchapp.formats.readers.web_of_science import WEB_OF_SCIENCE

READERS_VERSION = 2
"""Raise it when some file is read better, so that importing that file again corrects its records."""


@dataclass(frozen=True)
class Format:
    """A format claims a file by one of its `suffixes`, as strongly as `by_suffix` says, or by its `sniff`.

    `limit` is the largest file in bytes. A `name` that is a `Message` is translated in the pages.
    """

    name: str
    suffixes: Sequence[str]
    sniff: Callable[[OpenFile], Claim] | None
    read: Callable[[OpenFile], Iterable[Item]]
    limit: int = FILE_BYTES
    by_suffix: Claim = Claim.SUFFIX
    binary: bool = False

    def claim(self, file: OpenFile) -> Claim:
        named = self.by_suffix if file.suffix in self.suffixes else Claim.NONE
        return max(named, self.sniff(file)) if self.sniff else named


FORMATS = (
    Format("PubMed", [".nbib", ".medline"], MEDLINE.sniff, MEDLINE.read),
    Format("Web of Science", [".ciw", ".isi"], WEB_OF_SCIENCE.sniff, WEB_OF_SCIENCE.read),
    Format("RIS", [".ris"], RIS.sniff, RIS.read),
    Format("EndNote", [".enw"], ENDNOTE.sniff, ENDNOTE.read),
    Format("RefWorks", [], REFWORKS.sniff, REFWORKS.read),
    Format("Cochrane", [], COCHRANE.sniff, COCHRANE.read),
    Format(Message("Wanfang (NoteExpress)"), [".net"], NOTEEXPRESS.sniff, NOTEEXPRESS.read),
    Format(Message("CNKI"), [], CNKI.sniff, CNKI.read),
    Format("CSSCI", [], CSSCI.sniff, CSSCI.read),
    Format("Ovid", [], OVID.sniff, OVID.read),
    Format("BibTeX", [".bib", ".bibtex"], bibtex.sniff, bibtex.read, WHOLE_FILE_BYTES),
    Format("XML", [".xml"], xml.sniff, xml.read),
    # These three sniffs each accept any of `tables.TABLE_SUFFIXES`.
    Format("CSV", [".csv", ".tsv", ".tab"], csv.sniff, csv.read),
    Format("Excel", [], spreadsheet.sniff, spreadsheet.read, WHOLE_FILE_BYTES, binary=True),
    Format(Message("HTML tables"), [], html_table.sniff, html_table.read, WHOLE_FILE_BYTES),
    Format("JSON", [".json"], json.sniff, json.read, WHOLE_FILE_BYTES, Claim.VERY_LIKELY),
    Format(
        "JSON Lines", [".jsonl", ".ndjson"], json_lines.sniff, json_lines.read, by_suffix=Claim.VERY_LIKELY
    ),
    Format("PDF", [".pdf"], pdf.sniff, pdf.read, 4 * WHOLE_FILE_BYTES, binary=True),
    Format("Word", [".docx"], docx.sniff, docx.read, binary=True),
    Format("PowerPoint", [".pptx", ".ppsx", ".pptm"], None, slides.read, binary=True),
    Format(Message("e-mail"), [".eml", ".mbox"], mail.sniff, mail.read, binary=True),
    Format(Message("scans"), picture.SUFFIXES, None, picture.read, WHOLE_FILE_BYTES, binary=True),
    Format("HTML", html.SUFFIXES, html.sniff, html.read, WHOLE_FILE_BYTES // 5, Claim.CERTAIN),
    Format("Markdown", [".md", ".markdown"], None, markdown.read, by_suffix=Claim.CERTAIN),
    Format(Message("plain text"), text.SUFFIXES, text.sniff, text.read, by_suffix=Claim.LAST_RESORT),
)
# No format reads these, but the programs that write them can save what one does.
_CONVERTIBLE = re.compile(r"\.(?:doc|rtf|wps|odt|odp|ppt|epub|caj|kdh|nh|pages|mht)")


def format_of(file: OpenFile, formats: Sequence[Format]) -> Format:
    """The format with the strongest claim. The binary ones are asked before anything is decoded.

    The order of the rows settles only a tie, which takes a file that mixes two tagged formats.
    """
    claimants = [each for each in formats if each.binary and each.claim(file) > Claim.NONE]
    if not claimants and _CONVERTIBLE.fullmatch(file.suffix):
        raise SearchAppError(
            "Files of the kind %(suffix)s cannot be read. Save it as DOCX or PDF.", suffix=file.suffix
        )
    return max(claimants or formats, key=lambda each: each.claim(file))


def _read(file: OpenFile) -> Iterable[Item]:
    check_size(file.size, FILE_BYTES)
    if not file.size:
        raise SearchAppError("The file is empty.")
    chosen = format_of(file, FORMATS)
    check_size(file.size, chosen.limit)
    return chosen.read(file)


def _checked(record: ReadRecord) -> Iterator[Item]:
    document = record.document
    try:
        check_length(len(document.title) + len(document.text))
    except SearchAppError as error:
        yield Fault(record.line, error.message)
        return
    if damaged := document.title.count(UNREADABLE) + document.text.count(UNREADABLE):
        lost = damaged > 3 + len(document.title + document.text) / 20
        yield Fault(record.line, Message("Some bytes are damaged, or not in the file's encoding."), lost)
        if lost:
            return
        title, text = (part.replace(UNREADABLE, "\ufffd") for part in (document.title, document.text))
        record = record._replace(document=replace(document, title=title, text=text))
    yield record


def _missing_columns(tables: list[TableReport], columns: Columns) -> Iterator[Fault]:
    for name in filter(None, columns.chosen.values()):
        if tables and all(place_of(name, table.columns) is None for table in tables):
            message = Message("There is no column %(name)s, so the usual names were used.", name=name)
            yield Fault(None, message, lost=False, columns=tables[0].columns)


class FileReader:
    """One file's tables, records and faults. If the file itself fails, the last fault says why.

    Once it is read, `guessed_encoding` is set if it gave text and the detection was unsure.
    """

    def __init__(self, path: Path, name: str, encoding: str | None, columns: Columns) -> None:
        self._path, self._encoding, self._columns = path, encoding, columns
        self._name = re.sub(r"(?i)(\.gz)+$", "", name)
        self._stream: BinaryIO | None = None
        self.guessed_encoding: str | None = None

    @property
    def position(self) -> int:
        """Roughly how many bytes have been read."""
        return self._stream.tell() if self._stream and not self._stream.closed else 0

    def __iter__(self) -> Iterator[Item]:
        empty, has_titles, has_texts = True, False, False
        tables: list[TableReport] = []
        try:
            with self._path.open("rb") as self._stream:
                file = OpenFile(self._path, self._stream, self._name, self._encoding, self._columns)
                for item in _read(file):
                    self.guessed_encoding = file.guessed_encoding
                    if isinstance(item, TableReport):
                        tables.append(item)
                    else:
                        empty = False
                    if isinstance(item, ReadRecord) and item.line:
                        has_titles |= bool(item.document.title)
                        has_texts |= bool(item.document.text)
                    yield from _checked(item) if isinstance(item, ReadRecord) else [item]
            yield from _missing_columns(tables, self._columns)
            if empty:
                yield Fault(None, Message("The file holds no records."))
            elif has_texts and not (has_titles or tables):  # a table asks for its columns instead
                message = Message("No record has a title. Export the file again as RIS or CSV, with titles.")
                yield Fault(None, message, lost=False)
        except SearchAppError as error:
            yield Fault(None, error.message, columns=error.columns if isinstance(error, ColumnsError) else ())
        except (*DAMAGE, RuntimeError):
            yield Fault(None, Message("The file is damaged."))
        except OSError as error:
            yield Fault(None, unopened(error))
