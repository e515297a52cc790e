"""What an import did, and how that is stored."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Self

from searchapp.errors import Message
from searchapp.formats.base import Fault, TableReport
from searchapp.formats.columns import Choice
from searchapp.store.sqlite.imports import COUNTS, Counts, Reading, Summary

PROBLEMS_PER_FILE = 1000


@dataclass(frozen=True)
class Problem:
    """`columns` are those of a table, when the user may choose among them."""

    file: str
    line: int | None
    message: Message
    columns: Sequence[str] = ()

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.message}"


@dataclass(kw_only=True)
class FileReport(Counts):
    """`file` is the name of the source, and `key` its number. `tables` are as they were last read."""

    problems: list[Problem] = field(default_factory=list)
    file: str = ""
    key: int | None = None
    tables: list[TableReport] = field(default_factory=list)

    def note(self, fault: Fault) -> None:
        self.rejected += fault.lost
        if len(self.problems) < PROBLEMS_PER_FILE or fault.line is None:
            self.problems.append(Problem(self.file, fault.line, fault.message, fault.columns))
        elif len(self.problems) == PROBLEMS_PER_FILE:
            message = Message("Further problems in this file are counted, but not listed.")
            self.problems.append(Problem(self.file, fault.line, message))

    def stored(self, position: int) -> Reading:
        problems = [[p.line, p.message.template, p.message.values, p.columns] for p in self.problems]
        return Reading(position, self.key, self.file, problems, [getattr(self, name) for name in COUNTS])

    @classmethod
    def of(cls, reading: Reading, tables: list[TableReport]) -> Self:
        problems = [
            Problem(reading.source, line, Message(template, **values), columns)
            for line, template, values, columns in reading.problems
        ]
        return cls(*reading.counts, problems=problems, file=reading.source, key=reading.file, tables=tables)


@dataclass
class ImportReport(Summary):
    """A list of imports leaves out their `problems` and `files`."""

    problems: list[Problem] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)


def stored_tables(tables: Sequence[TableReport]) -> str:
    """Each as a list of its fields in their order, which `tables_in` relies on."""
    return json.dumps(list(map(astuple, tables)))


def tables_in(stored: str) -> list[TableReport]:
    return [
        TableReport(name, columns, roles, header, sample, needs_choice, choice and Choice(*choice))
        for name, columns, roles, header, sample, needs_choice, choice in json.loads(stored or "[]")
    ]
