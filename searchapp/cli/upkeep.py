"""`searchapp status`, `rebuild`, `backup`, `restore` and `move`."""

from dataclasses import asdict
from pathlib import Path

import click

from searchapp import Collection
from searchapp.cli import options
from searchapp.cli.options import CollectionCommand, progress_bar, say_json, warn_of_embeddings

_LISTED = 8


def _explain_opensearch(collection: Collection) -> None:
    if nodes := ", ".join(collection.opensearch):
        click.echo(
            "The backup holds sessions, marks and settings, but no documents. Those belong to OpenSearch's "
            f"own snapshots: the indexes {collection.opensearch_prefix}-* at {nodes}."
        )


def _listing(counts: dict[str, int]) -> str:
    listed = [f"{value} ({count})" for value, count in list(counts.items())[:_LISTED]]
    more = [f"and {len(counts) - _LISTED} more"] if len(counts) > _LISTED else []
    return ", ".join(listed + more) or "none"


@click.command(cls=CollectionCommand)
@options.as_json
def status(as_json: bool, folder: Path) -> None:
    """Show what the collection holds, and its sessions."""
    with Collection.open(folder) as collection:
        figures, sessions = asdict(collection.status()), collection.sessions()
        options.warn_of_index(collection)
        warn_of_embeddings(collection)
    if as_json:
        say_json(figures)
        return
    nodes = figures.pop("cluster")
    named = {name.replace("_", " ").capitalize(): value for name, value in figures.items()}
    for name, value in (named | ({"OpenSearch": ", ".join(nodes)} if nodes else {})).items():
        shown = _listing(value) if isinstance(value, dict) else "none" if value is None else value
        click.echo(f"{name + ':':<18}{shown}")
    for session in sessions:
        counts = (
            "blind until compared"
            if session.blind
            else f"{session.relevant} relevant of {session.marked} marked"
        )
        click.echo(f"  {session.id}  {session.name}: {counts}")


@click.command(cls=CollectionCommand)
def rebuild(folder: Path) -> None:
    """Make the index afresh from the stored documents. Marks are kept."""
    with Collection.open(folder) as collection:
        with progress_bar() as progress:
            collection.rebuild(progress=progress)
        click.echo(f"Rebuilt the index of {len(collection)} documents.")
        warn_of_embeddings(collection)


@click.command(cls=CollectionCommand)
@click.argument("file", type=options.FILE)
def backup(file: Path, folder: Path) -> None:
    """Copy the documents, sessions and settings to FILE. A server may keep running.

    Documents on OpenSearch are left to its own snapshots.
    """
    with Collection.open(folder) as collection:
        collection.backup(file)
        click.echo(f"Wrote {file}.")
        _explain_opensearch(collection)


@click.command(cls=CollectionCommand)
@click.argument("file", type=options.FILE)
@click.option("--overwrite", is_flag=True, help="Replace the collection that the folder holds.")
def restore(file: Path, overwrite: bool, folder: Path) -> None:
    """Make a collection from the backup FILE."""
    with progress_bar() as progress:
        collection = Collection.restore(file, folder, overwrite=overwrite, progress=progress)
    with collection:
        documents = "" if collection.opensearch else f"{len(collection)} documents and "
        click.echo(f"Restored {documents}{len(collection.sessions())} sessions.")
        _explain_opensearch(collection)
        warn_of_embeddings(collection)


@click.command(cls=CollectionCommand)
@click.argument("destination", type=options.FOLDER)
@click.option("--opensearch", required=True, metavar="URL[,URL]", help="The OpenSearch nodes.")
@options.shards
def move(destination: Path, opensearch: str, shards: int, folder: Path) -> None:
    """Copy the documents to OpenSearch, and the sessions to the new folder DESTINATION.

    The old folder stays as it is. If this is interrupted, run it again.
    """
    with Collection.open(folder) as collection, progress_bar() as progress:
        moved = collection.move(destination, opensearch, shards=shards, progress=progress)
    with moved:
        click.echo(
            f"Moved {len(moved):,} documents and {len(moved.sessions())} sessions. "
            f"From now on use --index {destination}."
        )
