"""`searchapp split`."""

from pathlib import Path

import click

from searchapp import Collection
from searchapp.cli.options import CollectionCommand, command_line, progress_bar, say
from searchapp.cli.records import outcome
from searchapp.formats.outline import WAYS


@click.command(cls=CollectionCommand)
@click.argument("ids", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Every document that is evidently a statute or a book.")
@click.option("--by", type=click.Choice(WAYS), help="Where to cut, if the document has both.")
@click.option(
    "--undo", is_flag=True, help="Make them whole again. Parts that are marked, noted or labelled stay."
)
def split(ids: tuple[str, ...], every: bool, by: str | None, undo: bool, folder: Path) -> None:
    """Split the documents with these IDS at their articles or headings, or list those that suit it."""
    if undo and not ids:
        raise click.UsageError("--undo needs the ids of documents.")
    with Collection.open(folder) as collection:
        splits = collection.splits
        if undo:
            for id_ in ids:
                say(outcome(splits.undo(id_)))
        elif ids or every:
            chosen = dict.fromkeys([*ids, *(offer.id for offer in (splits.offers() if every else ()))])
            with progress_bar() as progress:
                parts = splits.split(list(chosen), by, progress=progress)
            say(f"Documents split: {len(chosen):,}. Parts: {parts:,}.")
        else:
            for offer in (offers := list(splits.offers())):
                say(f"{offer.id}  {offer.title}  [{len(offer.headings):,} {offer.by}]")
            say(
                f"To split them all: {command_line('split', '--all')}"
                if offers
                else "No document evidently suits it."
            )
