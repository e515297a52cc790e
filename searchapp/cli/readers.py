"""`searchapp second-reading`, `start-reading` and `compare`."""

from dataclasses import asdict
from pathlib import Path

import click

from searchapp import Collection
from searchapp.cli import options
from searchapp.cli.files import id_of_session
from searchapp.cli.options import FILE, CollectionCommand, say, say_json


@click.command("second-reading", cls=CollectionCommand)
@click.argument("session")
@click.option("--name", required=True, help="The second reader's name.")
@click.option("--share", type=float, help="Cover only this share of what SESSION has marked, from 0 to 1.")
@click.option("--output", type=FILE, help="Also write the reading to this new file, for another laptop.")
def second_reading(session: str, name: str, share: float | None, output: Path | None, folder: Path) -> None:
    """Start a blind second reading of SESSION (an id or a name)."""
    if output and output.exists():
        raise click.UsageError(f"{output} exists already.")
    with Collection.open(folder) as collection:
        second = collection.second_reading(id_of_session(collection, session), name, share=share)
        say(f"The second reading is the session {second.id}.")
        if output:
            with output.open("xb") as file:
                collection.export_reading(second.id, file)


@click.command("start-reading", cls=CollectionCommand)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def start_reading(file: Path, folder: Path) -> None:
    """Make a session from FILE, a reading that the first reader has sent."""
    with Collection.open(folder, create=True) as collection:
        session = collection.start_reading(file)
        say(f"The reading is the session {session.id}. Records to read: {session.count_unread(''):,}.")


@click.command(cls=CollectionCommand)
@click.argument("first")
@click.argument("second")
@options.as_json
def compare(first: str, second: str, as_json: bool, folder: Path) -> None:
    """Compare two readings, each given by its id or name. This ends their blindness."""
    with Collection.open(folder) as collection:
        summary = collection.compare(
            id_of_session(collection, first), id_of_session(collection, second)
        ).summary()
        if as_json:
            say_json(asdict(summary))
            return
        agreement = "none" if summary.agreement is None else f"{summary.agreement:.0%}"
        kappa = "undefined" if summary.kappa is None else f"{summary.kappa:.2f}"
        say(f"Decided by both: {summary.both:,}. Agreement: {agreement}. Cohen's kappa: {kappa}.")
        say(f"Only the first: {len(summary.only_first):,}. Only the second: {len(summary.only_second):,}.")
        say(f"Resolved: {len(summary.resolved):,}. Conflicts: {len(summary.conflicts):,}.")
        for work in summary.conflicts:
            say(f"  {work}  {collection.get(work).title}")
