"""What the commands share: options, warnings and a progress bar."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars

from searchapp.records import Progress

if TYPE_CHECKING:
    from searchapp import Collection

Command = Callable[..., None]


def _from_home(typed: str) -> str:
    """The shells of Windows leave `~` and `*.ris` to the program. A file of that very name comes first."""
    return typed if os.path.lexists(typed) else os.path.expanduser(typed)  # noqa: PTH111 - it never raises


def _expanded(typed: str) -> list[str]:
    if os.path.lexists(path := _from_home(typed)):
        return [path]
    return sorted(glob(path, recursive=True)) or [path]  # noqa: PTH207 - the pattern may be absolute


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(_from_home(value), param, ctx)


EXISTING = _Path(exists=True, path_type=Path)
EXISTING_FILE = _Path(exists=True, dir_okay=False, path_type=Path)
FILE, FOLDER = _Path(dir_okay=False, path_type=Path), _Path(file_okay=False, path_type=Path)

_index = click.option(
    "--index",
    "folder",
    type=FOLDER,
    default="index",
    envvar="SEARCHAPP_INDEX",
    help="The collection's folder.  [default: $SEARCHAPP_INDEX, else ./index]",
)

shards = click.option(
    "--shards",
    type=int,
    default=1,
    help="With --opensearch: one for every 3 million short documents.  [default: 1]",
)

as_json = click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
yes = click.option("--yes", is_flag=True, help="Delete without asking.")


class CollectionCommand(click.Command):
    """After its own options it takes `--index`, which gives its function a `folder`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _index(self)


def paths(name: str, **settings: Any) -> Callable[[Command], Command]:
    """An argument of any number of files and folders that exist."""

    def found(context: click.Context, parameter: click.Parameter, typed: Iterable[str]) -> tuple[Path, ...]:
        return tuple(EXISTING.convert(path, parameter, context) for word in typed for path in _expanded(word))

    return click.argument(name, nargs=-1, type=click.Path(readable=False), callback=found, **settings)


def repeated(*names: str, help: str, **settings: Any) -> Callable[[Command], Command]:
    return click.option(*names, multiple=True, help=f"{help} May be repeated.", **settings)


def harmless(text: str) -> str:
    """Control characters become spaces, so that a file cannot drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def say(line: object, *, err: bool = False) -> None:
    click.echo(harmless(str(line)), err=err)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, default=asdict))


def quoted(words: Iterable[str]) -> str:
    """In double quotes where every shell reads those alike, since `cmd.exe` knows no others."""

    def quote(word: str) -> str:
        if re.fullmatch(r"[\w./:=-]+", word):
            return word
        return shlex.quote(word) if re.search(r'["“”„$`!]|\\(\\|$)', word) else f'"{word}"'

    return " ".join(map(quote, words))


def command_line(*arguments: str) -> str:
    """A command for the user to copy, on the collection that the running one was given."""
    context = click.get_current_context()
    named = context.get_parameter_source("folder") is click.core.ParameterSource.COMMANDLINE
    index = ["--index", str(context.params["folder"])] if named else []
    return quoted(["searchapp", *arguments, *index])


def warn_of_index(collection: "Collection") -> None:
    for warning in collection.index_warnings():
        click.echo(warning, err=True)


def warn_of_embeddings(collection: "Collection") -> None:
    """Say what is amiss with them, such as passages that still wait."""
    for note in status.notes if (status := collection.embedding_status()) else ():
        click.echo(note, err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for the current stage, on standard error, which goes when the work is done."""
    console = Console(stderr=True)
    stage_name = TextColumn("{task.description}", markup=False)
    columns = stage_name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    hidden = not console.is_terminal
    with Bars(*columns, console=console, transient=True, disable=hidden, redirect_stdout=False) as bars:
        current: dict[str, TaskID] = {}

        def report(stage: str, done: int, total: int) -> None:
            if stage not in current:
                while current:
                    bars.remove_task(current.popitem()[1])
                current[stage] = bars.add_task(stage, total=total or None)
            bars.update(current[stage], completed=done, total=total or None)

        yield report
