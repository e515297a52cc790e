"""`searchapp delete`, and the count that comes before any deletion."""

import sys
from pathlib import Path

import click

from searchapp import Collection, Deletion
from searchapp.cli.options import index_option, say, yes_option

_LISTED_IDS = 20


def outcome(deletion: Deletion, *, coming: bool = False) -> str:
    deleted, kept, restored = (
        ("to delete", "To keep", "To restore") if coming else ("deleted", "Kept", "Restored")
    )
    others = {
        f"{kept} for a mark, a note or a label": deletion.kept,
        f"{kept} for a later import": deletion.shared,
        restored: deletion.restored,
    }
    sentences = (f"{name}: {count:,}." for name, count in others.items() if count)
    return " ".join([f"Documents {deleted}: {deletion.deleted:,}.", *sentences])


def confirm(subject: str, deletion: Deletion) -> None:
    say(subject, err=True)
    click.confirm(f"{outcome(deletion, coming=True)} Go on?", abort=True, err=True)


@click.command()
@click.argument("ids", nargs=-1)
@click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="NAME",
    help="The records from this file, as `status` names it, but for the last copy of what is marked, noted "
    "or labelled. May be repeated.",
)
@yes_option
@index_option
def delete(ids: tuple[str, ...], sources: tuple[str, ...], yes: bool, folder: Path) -> None:
    """Remove the documents with these IDS. Their marks count again if they are imported again."""
    if not ids and not sources:
        raise click.UsageError("Give the ids of documents, or --source.")
    with Collection.open(folder) as collection:
        # A wrong name must stop it before anything goes.
        for id_ in ids:
            collection.get(id_)
        counted = {source: collection.delete_source(source, dry_run=True) for source in sources}
        if not yes and sys.stdin and sys.stdin.isatty():
            for source, deletion in counted.items():
                confirm(source, deletion)
        deleted = sum(collection.delete_source(source).deleted for source in counted)
        if left := {record.id for record in collection.duplicates.records(ids)}:
            deleted += collection.delete(left)
        kept = [id_ for source in counted for id_ in collection.ids_from(source)]
    say(outcome(Deletion(deleted, len(kept))))
    if kept:
        listed = " ".join(kept[:_LISTED_IDS]) + (" ..." if len(kept) > _LISTED_IDS else "")
        say(f"To delete those too, name them: {listed}")
