"""`searchapp status`, `rebuild`, `backup` and `restore`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from searchapp.cli.options import index_option, progress_bar
from searchapp.collection import Collection

_LISTED = 8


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
    if as_json:
        click.echo(json.dumps(figures, ensure_ascii=False, indent=2))
        return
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


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@index_option
def backup(file: Path, folder: Path) -> None:
    """Copy the documents, sessions and settings to FILE. A server may keep running."""
    with Collection.open(folder) as collection:
        collection.backup(file)
    click.echo(f"Wrote {file}.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace the collection that the folder holds.")
@index_option
def restore(file: Path, overwrite: bool, folder: Path) -> None:
    """Make a collection from the backup FILE."""
    with progress_bar() as progress:
        collection = Collection.restore(file, folder, overwrite=overwrite, progress=progress)
    with collection:
        click.echo(f"Restored {len(collection)} documents and {len(collection.sessions())} sessions.")
