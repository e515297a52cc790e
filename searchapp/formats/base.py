"""What every reader yields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from searchapp.errors import Message, SearchAppError
from searchapp.formats.columns import Choice
from searchapp.records import Document


class ReadRecord(NamedTuple):
    """A record, as yet with no id, and where it starts. A file that is one document has no `line`.

    `exported` is the row of one of our own exports, which also holds the user's mark and note.
    """

    line: int | None
    document: Document
    exported: dict[str, object] | None = None


class Fault(NamedTuple):
    """Something to tell the user. Unless a record is `lost` by it, it is only a notice."""

    line: int | None
    message: Message
    lost: bool = True
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """How a table was read. It comes before the table's entries and faults.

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


Item = ReadRecord | Fault | Table


class ColumnsError(SearchAppError):
    """A table whose title and text the user must point out among `columns`."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = [column[:80] for column in columns if column]
        super().__init__(
            "No column is named like a title or a text. Found: %(columns)s.",
            columns=", ".join(self.columns),
        )
