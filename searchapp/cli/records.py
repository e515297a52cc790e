"""`searchapp delete` and `duplicates`, and the count that comes before any deletion."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from searchapp import Collection, Decision, Deletion
from searchapp.cli import options
from searchapp.cli.options import CollectionCommand, command_line, say

_LISTED_IDS = 20

Pairs = tuple[tuple[str, str], ...]


def outcome(deletion: Deletion, *, coming: bool = False) -> str:
    verbs = ("to delete", "To keep", "To restore") if coming else ("deleted", "Kept", "Restored")
    deleted, kept, restored = verbs
    others = {
        f"{kept} for a mark, a note, a label or a PDF": deletion.kept,
        f"{kept} for a later import": deletion.shared,
        restored: deletion.restored,
    }
    sentences = (f"{name}: {count:,}." for name, count in others.items() if count)
    return " ".join([f"Documents {deleted}: {deletion.deleted:,}.", *sentences])


def confirm(subject: str, deletion: Deletion) -> None:
    say(subject, err=True)
    click.confirm(f"{outcome(deletion, coming=True)} Go on?", abort=True, err=True)


@click.command(cls=CollectionCommand)
@click.argument("ids", nargs=-1)
@options.repeated(
    "--source",
    "sources",
    metavar="NAME",
    help="The records from this file, as `status` names it, but for the last copy of what is marked, noted, "
    "labelled or has a PDF.",
)
@options.yes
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


def _say_records(collection: Collection, ids: Sequence[str], *, indent_first: bool = False) -> None:
    for place, record in enumerate(collection.duplicates.records(ids)):
        title, source = (record.title or record.text)[:80], record.metadata.get("source", "")
        say(f"{'  ' if place or indent_first else ''}{record.id}  {title}  [{source}]")


def _say_done(what: str, decision: Decision) -> None:
    say(f"{what}. To undo it: {command_line('duplicates', '--undo', str(decision.id))}")


@click.command(cls=CollectionCommand)
@click.option("--possible", is_flag=True, help="List the pairs that may be one work.")
@click.option("--decisions", is_flag=True, help="List what has been joined or kept apart, the latest first.")
@options.repeated("--join", nargs=2, metavar="ID ID", help="These are one work.")
@options.repeated("--keep-apart", nargs=2, metavar="ID ID", help="These are different works.")
@options.repeated("--separate", metavar="ID", help="Show this record on its own from now on.")
@options.repeated("--undo", type=int, metavar="NUMBER", help="Take back a decision.")
def duplicates(
    possible: bool,
    decisions: bool,
    join: Pairs,
    keep_apart: Pairs,
    separate: tuple[str, ...],
    undo: tuple[int, ...],
    folder: Path,
) -> None:
    """List each record that has duplicates, with those hidden behind it, or decide which are one work."""
    with Collection.open(folder) as collection:
        found = collection.duplicates
        for number in undo:
            found.undo(number)
            say(f"Undid decision {number}.")
        for first, second in join:
            _say_done(f"Joined {first} and {second}", found.join(first, second))
        for first, second in keep_apart:
            _say_done(f"Kept {first} and {second} apart", found.keep_apart(first, second))
        for id_ in separate:
            _say_done(f"Separated {id_}", found.separate(id_))
        for decision in found.decisions() if decisions else ():
            say(f"Decision {decision.id}: {'same work' if decision.joined else 'different works'}")
            _say_records(collection, decision.records, indent_first=True)
        if possible or not (decisions or undo or join or keep_apart or separate):
            listed: Sequence[Sequence[str]] = found.possible() if possible else found.groups()
            for ids in listed:
                _say_records(collection, ids)
            say(f"{'Possible duplicates' if possible else 'Groups of duplicates'}: {len(listed):,}.")
