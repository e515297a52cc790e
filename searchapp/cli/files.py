"""`searchapp export` and `import-marks`."""

import secrets
from pathlib import Path

import click

from searchapp import Collection, SearchAppError
from searchapp.cli import options
from searchapp.cli.options import EXISTING, FILE, CollectionCommand, say
from searchapp.formats.writers import WRITERS, writer_for
from searchapp.importing import NoMarksError


def _session_id(collection: Collection, session: str) -> str:
    """A session may be given by its name, if no other has it."""
    summaries = collection.sessions()
    found = [s.id for s in summaries if s.id == session] or [s.id for s in summaries if s.name == session]
    if len(found) == 1:
        return found[0]
    known = ", ".join(f"{summary.id} ({' '.join(summary.name.split())})" for summary in summaries[:10])
    raise SearchAppError(
        "There is no single session %(name)r. Sessions: %(known)s.", name=session, known=known or "none"
    )


@click.command(cls=CollectionCommand)
@click.argument("session", required=False)
@click.option(
    "--output", required=True, type=FILE, help=f"A file whose name ends in one of {', '.join(WRITERS)}."
)
@click.option("--query", help="Export this search instead of a session. An empty one matches everything.")
@options.repeated("--category", help="With --query: only this category.")
@options.repeated("--year", help="With --query: only this year.")
@options.repeated("--source", help="With --query: only this file's records.")
def export(
    session: str | None, output: Path, query: str | None, folder: Path, **filters: tuple[str, ...]
) -> None:
    """Write every record with its mark, note, cluster, category and rank in SESSION (an id or a name)."""
    if (session is None) == (query is None) or (session and any(filters.values())):
        raise click.UsageError("Give either a session, or --query with any filters.")
    writer_for(output.suffix)
    # An export that fails must not destroy an earlier one.
    partial = output.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with Collection.open(folder) as collection, partial.open("wb") as file:
            if session is None:
                count = collection.export_search(query or "", filters, file, output.suffix)
            else:
                count = collection.export_session(_session_id(collection, session), file, output.suffix)
            options.warn_of_index(collection)
        partial.replace(output)
    except OSError as error:
        raise SearchAppError(
            "Cannot write %(path)s: %(cause)s.", path=output, cause=error.strerror
        ) from error
    finally:
        if partial.exists():
            partial.unlink()
    say(f"Records written to {output}: {count:,}.")


@click.command("import-marks", cls=CollectionCommand)
@click.argument("session")
@click.argument("file", type=EXISTING)
@click.option(
    "--all-relevant", is_flag=True, help="FILE lists known-relevant papers, as records, DOIs or titles."
)
def import_marks(session: str, file: Path, all_relevant: bool, folder: Path) -> None:
    """Bring the marks in FILE, exported by searchapp, ASReview or Rayyan, into SESSION (an id or a name)."""
    with Collection.open(folder) as collection:
        session_id = _session_id(collection, session)
        try:
            report = collection.import_marks(session_id, file, all_relevant=all_relevant)
        except NoMarksError as error:
            raise click.ClickException(f"{error} Add --all-relevant.") from None
    for problem in report.problems:
        say(problem, err=True)
    for item in report.disagreements:
        say(f"{item.id}  {item.title}: kept as {item.kept}, though the file says {item.given}.", err=True)
    say(
        f"{report.marked:,} marked ({report.relevant:,} relevant), {report.notes:,} with a note, "
        f"{report.kept - len(report.disagreements):,} already marked alike, "
        f"{len(report.disagreements):,} marked differently, "
        f"{report.unmatched:,} not found, {report.unjudged:,} without a mark."
    )
