"""Imports as the terminal shows them, with the commands that follow from each."""

from collections.abc import Sequence
from datetime import datetime

from searchapp.cli.options import command_line, say
from searchapp.importing import FileReport, ImportReport
from searchapp.store.sqlite.imports import COUNTS, ImportState

_LISTED_FILES = 100
_LISTED_TABLES = 10


def counts(report: FileReport | ImportReport) -> str:
    said = {name: f"{count:,} {name}" for name in COUNTS if (count := getattr(report, name))}
    if said.pop("duplicates", None):
        said["added"] += f" ({report.duplicates:,} of them duplicates)"
    return ", ".join(said.values()) or "nothing changed"


def heading(report: ImportReport) -> str:
    time = f"{datetime.fromtimestamp(report.time):%Y-%m-%d %H:%M}" if report.time else "by an earlier version"
    paths = ", ".join(report.paths[:3]) + (f" and {len(report.paths) - 3:,} more" if report.paths[3:] else "")
    state = "" if report.state is ImportState.DONE else f"  [{report.state}]"
    return f"Import {report.id}  {time}  {paths}: {counts(report)}{state}"


def table_options(file: str, sheet: str) -> list[str]:
    return ["--file", file, *(["--sheet", sheet] if sheet else [])]


def say_imports(reports: Sequence[ImportReport]) -> None:
    for line in list(map(heading, reports)) or ["There are no imports."]:
        say(line)


def say_files(report: ImportReport) -> None:
    """Among many files, those that simply gave one document go without saying."""
    for file in report.files:
        if len(report.files) <= _LISTED_FILES or file.added + file.updated + file.removed + file.missing > 1:
            say(f"{file.file}: {counts(file)}")
    for problem in report.problems:
        say(problem, err=True)


def next_steps(report: ImportReport) -> list[str]:
    command = ["imports", str(report.id)]
    asked = [
        table_options(f.file, table.name) for f in report.files for table in f.tables if table.needs_choice
    ]
    choice = ["--column", "title=NAME", "--column", "text=NAME"]
    steps = [
        f"To choose columns: {command_line(*command, *table, *choice)}" for table in asked[:_LISTED_TABLES]
    ]
    if report.missing:
        steps.append(
            f"Missing records were kept. To remove them: {command_line(*command, '--remove-missing')}"
        )
    if report.added or report.updated or report.removed:
        steps.append(f"To undo import {report.id}: {command_line(*command, '--undo')}")
    return steps


def say_report(report: ImportReport) -> None:
    say(heading(report))
    say_files(report)
    tables = [(file.file, table) for file in report.files for table in file.tables]
    for name, table in tables[:_LISTED_FILES]:
        roles = ", ".join(f"{role}={column}" for role, column in table.roles.items())
        say(f"Columns of {name}{table.name and f', sheet {table.name}'}: {roles or 'none chosen'}")
    for step in () if report.state is ImportState.UNDONE else next_steps(report):
        say(step)
