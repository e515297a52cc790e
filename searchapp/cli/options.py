"""What the commands share: the collection's folder and a progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars

from searchapp.records import Progress

index_option = click.option(
    "--index",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="index",
    envvar="SEARCHAPP_INDEX",
    help="The collection's folder.  [default: $SEARCHAPP_INDEX, else ./index]",
)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for the current stage, on standard error, which goes when the work is done."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    with Bars(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as bars:
        current: dict[str, TaskID] = {}

        def report(stage: str, done: int, total: int) -> None:
            if stage not in current:
                while current:
                    bars.remove_task(current.popitem()[1])
                current[stage] = bars.add_task(stage, total=total or None)
            bars.update(current[stage], completed=done, total=total or None)

        yield report
