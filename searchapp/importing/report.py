"""What an import did."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from searchapp.errors import Message
from searchapp.formats.entries import Fault

COUNTS = ("added", "updated", "unchanged", "duplicates", "removed", "rejected")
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


@dataclass
class _Tally:
    """`duplicates` are those of the added records that are shown behind another.

    A file that cannot be read at all counts as one `rejected`.
    """

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    duplicates: int = 0
    removed: int = 0
    rejected: int = 0
    problems: list[Problem] = field(default_factory=list)


@dataclass
class FileReport(_Tally):
    file: str = ""

    def note(self, fault: Fault) -> None:
        self.rejected += fault.lost
        if len(self.problems) < PROBLEMS_PER_FILE or fault.line is None:
            self.problems.append(Problem(self.file, fault.line, fault.message, fault.columns))
        elif len(self.problems) == PROBLEMS_PER_FILE:
            message = Message("Further problems in this file are counted, but not listed.")
            self.problems.append(Problem(self.file, fault.line, message))


@dataclass
class ImportReport(_Tally):
    files: list[FileReport] = field(default_factory=list)

    @classmethod
    def of(cls, files: list[FileReport]) -> "ImportReport":
        report = cls(problems=[problem for file in files for problem in file.problems], files=files)
        for name in COUNTS:
            setattr(report, name, sum(getattr(file, name) for file in files))
        return report
