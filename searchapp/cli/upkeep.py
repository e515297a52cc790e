"""`searchapp status`, `rebuild`, `backup`, `restore` and `move`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from searchapp.cli.options import index_option, progress_bar, shards_option, warn_of_meaning
from searchapp.collection import Collection
from searchapp.store.sqlite.settings import OPENSEARCH

_LISTED = 8


def _explain_cluster(collection: Collection) -> None:
    if cluster := collection._store.settings.get(OPENSEARCH):
        click.echo(
            "The backup holds sessions, marks and settings, but no documents. Those belong to the cluster's "
            f"own snapshots: the indexes {cluster['name']}-* at {', '.join(collection.opensearch)}."
        )


def _listing(counts: dict[str, int]) -> str:
    listed = [f"{value} ({count})" for value, count in list(counts.items())[:_LISTED]]
    return (
        ", ".join(listed + ([f"and {len(counts) - _LISTED} more"] if len(counts) > _LISTED else [])) or "none"
    )


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@index_option
def status(as_json: bool, folder: Path) -> None:
    """Show what the collection holds, and its sessions."""
    with Collection.open(folder) as collection:
        figures, sessions = asdict(collection.status()), collection.sessions()
        warn_of_meaning(collection)
    if as_json:
        click.echo(json.dumps(figures, ensure_ascii=False, indent=2))
        return
    if cluster := figures.pop("cluster"):
        figures["cluster"] = ", ".join(cluster)
    for name, value in figures.items():
        shown = _listing(value) if isinstance(value, dict) else "none" if value is None else value
        click.echo(f"{name.replace('_', ' ').capitalize() + ':':<18}{shown}")
    for session in sessions:
        click.echo(f"  {session.id}  {session.name}: {session.relevant} relevant of {session.marked} marked")


@click.command()
@index_option
def rebuild(folder: Path) -> None:
    """Make the index afresh from the stored documents. Marks are kept."""
    with Collection.open(folder) as collection:
        with progress_bar() as progress:
            collection.rebuild(progress=progress)
        click.echo(f"Rebuilt the index of {len(collection)} documents.")
        warn_of_meaning(collection)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@index_option
def backup(file: Path, folder: Path) -> None:
    """Copy the documents, sessions and settings to FILE. A server may keep running.

    Documents on a cluster are left to the cluster's own snapshots.
    """
    with Collection.open(folder) as collection:
        collection.backup(file)
        click.echo(f"Wrote {file}.")
        _explain_cluster(collection)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace the collection that the folder holds.")
@index_option
def restore(file: Path, overwrite: bool, folder: Path) -> None:
    """Make a collection from the backup FILE."""
    with progress_bar() as progress:
        collection = Collection.restore(file, folder, overwrite=overwrite, progress=progress)
    with collection:
        documents = "" if collection.opensearch else f"{len(collection)} documents and "
        click.echo(f"Restored {documents}{len(collection.sessions())} sessions.")
        _explain_cluster(collection)
        warn_of_meaning(collection)


@click.command()
@click.argument("destination", type=click.Path(file_okay=False, path_type=Path))
@click.option("--opensearch", required=True, metavar="URL[,URL]", help="The cluster's nodes.")
@shards_option
@index_option
def move(destination: Path, opensearch: str, shards: int, folder: Path) -> None:
    """Copy the documents to a cluster, and the sessions to the new folder DESTINATION.

    The old folder stays as it is. If this is interrupted, run it again.
    """
    with Collection.open(folder) as collection, progress_bar() as progress:
        moved = collection.move(destination, opensearch, shards=shards, progress=progress)
    with moved:
        click.echo(
            f"Moved {len(moved):,} documents and {len(moved.sessions())} sessions. "
            f"From now on use --index {destination}."
        )
