"""`searchapp index` and `imports`."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from searchapp.cli.deleting import confirm, outcome
from searchapp.cli.options import index_option, progress_bar, say, shards_option, warn_of_meaning, yes_option
from searchapp.cli.reports import (
    counts,
    heading,
    next_steps,
    say_files,
    say_imports,
    say_report,
    table_options,
)
from searchapp.collection import Collection
from searchapp.errors import SearchAppError
from searchapp.formats.columns import Columns
from searchapp.formats.decoding import check_encoding, decode
from searchapp.importing import ImportReport
from searchapp.text.analyzer import SEGMENTERS

_column_option = click.option(
    "--column",
    "choices",
    multiple=True,
    metavar="ROLE=NAME",
    help="A table's column for title, text, label, year... With no NAME, it has none. May be repeated.",
)


def _columns(choices: Sequence[str]) -> dict[str, str]:
    if not all("=" in choice for choice in choices):
        raise click.UsageError("--column takes ROLE=NAME, such as title=Heading.")
    return {role.strip().lower(): name for role, name in (choice.split("=", 1) for choice in choices)}


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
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
    "--dictionary",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Chinese words to keep whole from now on, one a line.",
)
@click.option(
    "--opensearch",
    metavar="URL[,URL]",
    help="Keep a new collection's documents on this cluster, from now on.",
)
@shards_option
@index_option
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
        warn_of_meaning(collection)
    failed = report.rejected and not (report.added or report.updated or report.unchanged or report.removed)
    if failed and len(report.problems) == 1:
        say(" ".join([f"Error: {report.problems[0]}", *next_steps(report)]), err=True)
        raise SystemExit(1)
    say_files(report)
    for step in next_steps(report):
        say(step)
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
        known = "; ".join(shlex.join(table_options(name, table.name)) for _, name, table in tables[:10])
        raise SearchAppError("Name one table of this import: %(known)s.", known=known or "it has none")
    return named[0][0], named[0][1].name


@click.command()
@click.argument("number", type=int, required=False)
@click.option("--undo", is_flag=True, help="Delete what it added, and restore what it changed or removed.")
@click.option("--remove-missing", is_flag=True, help="Remove what it found gone from its files and folders.")
@_column_option
@click.option("--file", metavar="NAME", help="With --column: the table's file, as the report names it.")
@click.option("--sheet", metavar="NAME", help="With --column: the table's sheet.")
@click.option("--no-header", is_flag=True, help="With --column: every row is a record; columns are 1, 2...")
@yes_option
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@index_option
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
        if as_json:
            click.echo(json.dumps(value, ensure_ascii=False, indent=2, default=asdict))
        else:
            in_words(value)

    with Collection.open(folder) as collection:
        if number is None:
            show(collection.imports.list(), say_imports)
        elif undo or remove_missing:
            delete = collection.imports.undo if undo else collection.imports.remove_missing
            if not yes:
                confirm(heading(collection.imports.report(number)), delete(number, dry_run=True))
            show(delete(number), lambda deletion: say(outcome(deletion)))
        else:
            report = collection.imports.report(number)
            if columns:
                with progress_bar() as progress:
                    report = collection.imports.choose_columns(
                        *_table(report, file, sheet),
                        columns,
                        header=False if no_header else None,
                        progress=progress,
                    )
            show(report, say_report)
