"""An import's tables, and the form on which their columns are chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from searchapp import SearchAppError
from searchapp.formats.base import TableReport
from searchapp.formats.columns import Choice, Columns, unique_names
from searchapp.formats.fields import ROLES, role_of
from searchapp.importing import FileReport, ImportReport, Problem

_PROSE_BYTES = 100


def _beginnings(columns: Sequence[str]) -> list[str]:
    """A problem may have cut long names short."""
    return [column[:40] for column in columns]


@dataclass(frozen=True)
class ImportedTable:
    key: int
    file: FileReport
    table: TableReport

    @property
    def name(self) -> str:
        return f"{self.file.file} › {self.table.name}" if self.table.name else self.file.file

    @property
    def doubts(self) -> list[Problem]:
        """The problems that a choice of columns may solve."""
        return [p for p in self.file.problems if _beginnings(p.columns) == _beginnings(self.table.columns)]

    @property
    def unread_text(self) -> str | None:
        """A column of long text with no role. A database's are only addresses, references and the like."""
        table = self.table
        if table.choice or not table.roles.keys().isdisjoint(("doi", "journal", "pmid")):
            return None
        for name, *cells in zip(table.columns, *table.sample, strict=False):
            prose = any(
                len(cell.encode(errors="ignore")) > _PROSE_BYTES and "://" not in cell for cell in cells
            )
            if prose and name not in table.roles.values() and not role_of(name):
                return str(name)
        return None

    def _columns(self, *, header: bool) -> list[str]:
        """What the columns are called if the table is read so."""
        table = self.table
        if header == table.header:
            return table.columns
        if header and table.sample:
            return unique_names(table.sample[0])
        return [str(number) for number in range(1, len(table.columns) + 1)]

    def choice_in(self, form: Mapping[str, str]) -> Choice:
        """The form gives each role a column's number, which holds with a header or without, or else none."""
        table, header = self.table, "no_header" not in form
        names = {"": ""} | {str(n): name for n, name in enumerate(self._columns(header=header), 1)}
        if any(form.get(role, "") not in names for role in ROLES):
            raise SearchAppError("The table does not have these columns.")
        roles = {role: names[form[role]] for role in ROLES if role in form}
        if not Columns().suffice({role: name for role, name in roles.items() if name}):
            raise SearchAppError("Choose a column for the title or the text.")
        # A role that still goes by the usual names keeps its further columns, such as a second for keywords.
        usual = table.roles.items() if header and table.header else ()
        chosen = table.choice.roles if table.choice else {}
        return Choice({r: name for r, name in roles.items() if r in chosen or (r, name) not in usual}, header)


def tables_of(report: ImportReport) -> list[ImportedTable]:
    return [
        ImportedTable(file.key, file, table) for file in report.files if file.key for table in file.tables
    ]
