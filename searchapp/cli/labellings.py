"""`searchapp label`."""

from pathlib import Path

import click

from searchapp import Collection, Labelling
from searchapp.cli import options
from searchapp.cli.options import CollectionCommand, command_line, progress_bar, say


def _outcome(made: Labelling) -> str:
    kept = f" Left as you had them: {made.kept:,}." if made.kept else ""
    return f"Labelled “{made.label}”: {made.labelled:,}.{kept}"


@click.command(cls=CollectionCommand)
@click.argument("name", required=False)
@click.option("--query", default="", help="Label the matches of this query.")
@options.repeated("--topic", metavar="ID", help="Label this topic's documents.")
@click.option("--limit", type=int, help="Only so many of the matches, best first.")
@click.option("--session", metavar="ID", help="Label what this session found.")
@click.option("--cluster", metavar="ID", help="With --session: only this cluster.")
@click.option("--undo", type=int, metavar="NUMBER", help="Take a labelling back.")
def label(
    name: str | None,
    query: str,
    topic: tuple[str, ...],
    limit: int | None,
    session: str | None,
    cluster: str | None,
    undo: int | None,
    folder: Path,
) -> None:
    """Make the category NAME of a search, a topic or a session, and train. Or list the labellings."""
    is_search = bool(query or topic) or limit is not None
    if is_search + bool(session) != bool(name) or (name and undo is not None) or (cluster and not session):
        raise click.UsageError(
            "Give a NAME with either --query and --topic, or --session. --undo stands alone."
        )
    with Collection.open(folder) as collection:
        if name:
            if session:
                made = collection.category_from_session(name, session, cluster)
            else:
                filters = {"topic": [collection.topic(id_).id for id_ in topic]}
                made = collection.category_from_search(name, query, filters, limit=limit)
            say(f"{_outcome(made)} To undo it: {command_line('label', '--undo', str(made.id))}")
        elif undo is not None:
            with progress_bar() as progress:
                undone = collection.labellings.undo(undo, progress=progress)
            say(f"The labelling “{undone.label}” is undone.")
        else:
            lines = [f"{made.id:>4}  {_outcome(made)}" for made in collection.labellings.list()]
            for line in lines or ["There are no labellings."]:
                say(line)
