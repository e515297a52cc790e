"""What every reader is given, and what it yields."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from more_itertools import spy

from searchapp.errors import Message, SearchAppError
from searchapp.formats import limits
from searchapp.formats.columns import Choice, Columns
from searchapp.formats.encoding import detect, not_text, text_lines
from searchapp.formats.fields import storable
from searchapp.records import Document

_HEAD_LINES, _START_CHARACTERS = 80, 20_000
_MAGIC_BYTES = 16_000  # a message may have this many of headers
_ZIP, _OLD_OFFICE = b"PK\3\4", b"\xd0\xcf\x11\xe0"


class OpenFile:
    """A file for the sniffs to look into, and then for one reader to read.

    It is decoded only on demand. `guessed_encoding` is then set if the detection was unsure.
    """

    def __init__(
        self, path: Path, stream: BinaryIO, name: str, encoding: str | None, columns: Columns
    ) -> None:
        self.path, self.stream, self.columns, self._encoding = path, stream, columns, encoding
        self.stem, self.suffix = PurePosixPath(name).stem, PurePosixPath(name).suffix.lower()
        self.size, self.magic = path.stat().st_size, stream.read(_MAGIC_BYTES)
        self.is_old_office = self.magic.startswith(_OLD_OFFICE)  # or a new file with a password
        self.is_package = self.is_old_office or self.magic.startswith(_ZIP)
        self.guessed_encoding: str | None = None
        stream.seek(0)

    @cached_property
    def _decoded(self) -> tuple[list[str], Iterator[str]]:
        if self.is_package:
            raise not_text()
        encoding, is_sure = (self._encoding, True) if self._encoding else detect(self.stream)
        self.guessed_encoding = None if is_sure else encoding
        return spy(text_lines(self.stream, encoding), _HEAD_LINES)

    @property
    def head(self) -> list[str]:
        """The first lines."""
        return self._decoded[0]

    @cached_property
    def start(self) -> str:
        """The first characters."""
        return "".join(self.head)[:_START_CHARACTERS]

    def lines(self) -> Iterator[str]:
        """All of them, once."""
        return self._decoded[1]

    def text(self) -> str:
        return storable("".join(self.lines())).replace("\r\n", "\n").replace("\r", "\n")

    def prose(self) -> str:
        """The text, if it is short enough to be one document."""
        limits.check_length(self.size // 4)  # no encoding spends more than four bytes on a character
        limits.check_length(len(text := self.text()))
        return text


class Claim(IntEnum):
    """How strong a format's reason is for taking a file to be its own. Weakest first."""

    NONE = auto()
    LAST_RESORT = auto()  # any text is plain text
    SUFFIX = auto()  # people save exports under any name, so content outweighs most suffixes
    HINT = auto()  # something that a cell or a note could quote, such as a BibTeX entry
    LIKELY = auto()  # a table's suffix, or its header
    TAGS = auto()  # line after line is tagged
    VERY_LIKELY = auto()  # a table's suffix and its header, or a suffix that tagged records never have
    SIGNATURE = auto()  # it opens as only this format does
    CERTAIN = auto()  # a suffix that is given on purpose: a Markdown file may open with HTML


class ReadRecord(NamedTuple):
    """A record, as yet with no id, and where it starts. A file that is one document has no `line`.

    `exported` is the row of one of our own exports, which also holds the user's mark and note.
    """

    line: int | None
    document: Document
    exported: dict[str, object] | None = None

    @property
    def cells(self) -> Mapping[str, object]:
        """What the file gives under each name, where a mark or an id may be."""
        return self.exported or self.document.metadata


class Fault(NamedTuple):
    """Something to tell the user. Unless a record is `lost` by it, it is only a notice."""

    line: int | None
    message: Message
    lost: bool = True
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class TableReport:
    """How a table was read. It comes before the table's records and faults.

    `name` is the sheet's, or "" for a file that is one table. `roles` is empty if it could not be read.
    `needs_choice` says that it was left out, or that a doubt is worth asking about. `choice` is the one that
    applied to it.
    """

    name: str
    columns: list[str]
    roles: dict[str, str]
    header: bool
    sample: list[list[str]]
    needs_choice: bool
    choice: Choice | None


Item = ReadRecord | Fault | TableReport


class ColumnsError(SearchAppError):
    """A table whose title and text the user must point out among `columns`."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = [column[:80] for column in columns if column]
        found = ", ".join(self.columns)
        super().__init__("No column is named like a title or a text. Found: %(columns)s.", columns=found)
