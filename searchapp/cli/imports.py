"""`searchapp index` and `imports`, and their reports with the commands that follow from each."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

from searchapp import Collection, SearchAppError
from searchapp.cli import options
from searchapp.cli.options import command_line, progress_bar, say, say_json, warn_of_embeddings
from searchapp.cli.records import confirm, outcome
from searchapp.formats.columns import Columns
from searchapp.formats.encoding import check_encoding, decode
from searchapp.importing import COUNTS, FileReport, ImportReport, ImportState
from searchapp.text.analyzer import SEGMENTERS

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
    follow_up = partial(command_line, "imports", str(report.id))
    asked = [table_options(f.file, t.name) for f in report.files for t in f.tables if t.needs_choice]
    choice = ["--column", "title=NAME", "--column", "text=NAME"]
    steps = [f"To choose columns: {follow_up(*table, *choice)}" for table in asked[:_LISTED_TABLES]]
    for file in report.guessed[:_LISTED_TABLES]:
        steps.append(f"If {file.file} is garbled as {file.encoding}, index it again with --encoding.")
    if report.missing:
        steps.append(f"Missing records were kept. To remove them: {follow_up('--remove-missing')}")
    if report.added or report.updated or report.removed:
        steps.append(f"To undo import {report.id}: {follow_up('--undo')}")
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


_column_option = options.repeated(
    "--column",
    "choices",
    metavar="ROLE=NAME",
    help="A table's column for title, text, label, year... With no NAME, it has none.",
)


def _columns(choices: Sequence[str]) -> dict[str, str]:
    if not all("=" in choice for choice in choices):
        raise click.UsageError("--column takes ROLE=NAME, such as title=Heading.")
    return {role.strip().lower(): name for role, name in (choice.split("=", 1) for choice in choices)}


@click.command(cls=options.CollectionCommand)
@options.paths("paths")
@click.option("--encoding", help="The files' encoding, such as gb18030.  [default: detected]")
@_column_option
@click.option(
    "--remove-missing",
    is_flag=True,
    help="Remove whatever is gone from these files and folders, however much.",
)
@click.option(
    "--segmenter", type=click.Choice(SEGMENTERS), help="What splits Chinese into words, from now on."
)
@click.option(
    "--dictionary", type=options.EXISTING_FILE, help="Chinese words to keep whole from now on, one a line."
)
@click.option(
    "--opensearch",
    metavar="URL[,URL]",
    help="Keep a new collection's documents on these OpenSearch nodes, from now on.",
)
@options.shards
def index(
    paths: tuple[Path, ...],
    encoding: str | None,
    choices: tuple[str, ...],
    remove_missing: bool,
    segmenter: str | None,
    dictionary: Path | None,
    opensearch: str | None,
    shards: int,
    folder: Path,
) -> None:
    """Add files, folders and archives. Indexing a folder again picks up what changed."""
    columns = Columns(_columns(choices)).chosen
    if not paths and opensearch is None:
        raise click.UsageError("Missing argument 'PATHS...'.")
    if shards != 1 and opensearch is None:
        raise click.UsageError("--shards needs --opensearch.")
    if encoding:
        check_encoding(encoding)
    words = decode(dictionary.read_bytes()).splitlines() if dictionary else None
    with (
        Collection.open(folder, create=True, opensearch=opensearch, shards=shards) as collection,
        progress_bar() as progress,
    ):
        if segmenter or dictionary:
            collection.configure(segmenter=segmenter, dictionary=words)
        report = collection.add_files(
            paths, encoding=encoding, columns=columns, remove_missing=remove_missing, progress=progress
        )
        total = len(collection)
        offer = next(collection.splits.offers_after(report.id), None)
        warn_of_embeddings(collection)
    failed = report.rejected and not (report.added or report.updated or report.unchanged or report.removed)
    if failed and len(report.problems) == 1:
        say(" ".join([f"Error: {report.problems[0]}", *next_steps(report)]), err=True)
        raise SystemExit(1)
    say_files(report)
    for step in next_steps(report):
        say(step)
    if offer:
        say(f"{offer.title} can be split at its {offer.by}. To list all that can: {command_line('split')}")
    say(f"In all: {counts(report)}. Records in the collection: {total:,}.")
    if failed:
        raise SystemExit(1)


def _table(report: ImportReport, file: str | None, sheet: str | None) -> tuple[int, str]:
    """The only one of these names. Where none is given, the only one that needs a choice will do."""
    tables = [(f.key, f.file, table) for f in report.files if f.key for table in f.tables]
    named = [(key, t) for key, name, t in tables if file in (None, name) and sheet in (None, t.name)]
    if len(named) > 1 and sheet is None:
        named = [(key, table) for key, table in named if table.needs_choice]
    if len(named) != 1:
        known = "; ".join(options.quoted(table_options(name, table.name)) for _, name, table in tables[:10])
        raise SearchAppError("Name one table of this import: %(known)s.", known=known or "it has none")
    return named[0][0], named[0][1].name


@click.command(cls=options.CollectionCommand)
@click.argument("number", type=int, required=False)
@click.option("--undo", is_flag=True, help="Delete what it added, and restore what it changed or removed.")
@click.option("--remove-missing", is_flag=True, help="Remove what it found gone from its files and folders.")
@_column_option
@click.option("--file", metavar="NAME", help="With --column: the table's file, as the report names it.")
@click.option("--sheet", metavar="NAME", help="With --column: the table's sheet.")
@click.option("--no-header", is_flag=True, help="With --column: every row is a record; columns are 1, 2...")
@options.yes
@options.as_json
def imports(
    number: int | None,
    undo: bool,
    remove_missing: bool,
    choices: tuple[str, ...],
    file: str | None,
    sheet: str | None,
    no_header: bool,
    yes: bool,
    as_json: bool,
    folder: Path,
) -> None:
    """List the imports. Given a NUMBER, print that one's report, undo it, or choose a table's columns."""
    if (changes := undo + remove_missing + bool(choices)) > 1 or (changes and number is None):
        raise click.UsageError("Give an import's number, and one of --undo, --remove-missing and --column.")
    if (file or sheet or no_header) and not choices:
        raise click.UsageError("--file, --sheet and --no-header need --column.")
    columns = _columns(choices)

    def show(value: Any, in_words: Callable[[Any], None]) -> None:
        (say_json if as_json else in_words)(value)

    with Collection.open(folder) as collection:
        history = collection.imports
        if number is None:
            show(history.list(), say_imports)
        elif undo or remove_missing:
            delete = history.undo if undo else history.remove_missing
            if not yes:
                confirm(heading(history.report(number)), delete(number, dry_run=True))
            show(delete(number), lambda deletion: say(outcome(deletion)))
        else:
            report = history.report(number)
            if columns:
                key, table = _table(report, file, sheet)
                header = False if no_header else None
                with progress_bar() as progress:
                    report = history.choose_columns(key, table, columns, header=header, progress=progress)
            show(report, say_report)
