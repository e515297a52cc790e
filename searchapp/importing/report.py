"""What an import did, and how that is stored."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Self

from searchapp.errors import Message
from searchapp.formats.base import Fault, TableReport
from searchapp.formats.columns import Choice
from searchapp.store.sqlite.imports import COUNTS, Counts, Reading, Summary
from searchapp.store.sqlite.register import SourceFile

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
    """`file` is the name of the source, and `key` its number. `tables` are as they were last read.

    `encoding` is set if the user named one, or if the detection was unsure.
    """

    problems: list[Problem] = field(default_factory=list)
    file: str = ""
    key: int | None = None
    tables: list[TableReport] = field(default_factory=list)
    encoding: str | None = None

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
    def of(cls, reading: Reading, file: SourceFile | None) -> Self:
        problems = [
            Problem(reading.source, line, Message(template, **values), columns)
            for line, template, values, columns in reading.problems
        ]
        report = cls(*reading.counts, problems=problems, file=reading.source, key=reading.file)
        if file:
            report.tables, report.encoding = tables_in(file.tables), file.encoding
        return report


@dataclass
class ImportReport(Summary):
    """A list of imports leaves out their `problems` and `files`."""

    problems: list[Problem] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)

    @property
    def guessed(self) -> list[FileReport]:
        """The files whose encoding may be wrong."""
        read = (file for file in self.files if file.added or file.updated or file.unchanged or file.tables)
        return [file for file in read if file.encoding and not self.options.get("encoding")]


def stored_tables(tables: Sequence[TableReport]) -> str:
    """Each as a list of its fields in their order, which `tables_in` relies on."""
    return json.dumps(list(map(astuple, tables)))


def tables_in(stored: str) -> list[TableReport]:
    return [
        TableReport(name, columns, roles, header, sample, needs_choice, choice and Choice(*choice))
        for name, columns, roles, header, sample, needs_choice, choice in json.loads(stored or "[]")
    ]
