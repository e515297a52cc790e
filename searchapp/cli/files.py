"""`searchapp export`, `import-marks` and `attach`."""

import secrets
from pathlib import Path

import click

from searchapp import Collection, Mark, SearchAppError
from searchapp.cli import options
from searchapp.cli.options import EXISTING, FILE, CollectionCommand, say
from searchapp.exporting import UNMARKED
from searchapp.formats.writers import WRITERS, writer_for
from searchapp.importing import NoMarksError


def id_of_session(collection: Collection, session: str) -> str:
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
@click.option("--finds", is_flag=True, help="Only what is marked relevant or highly relevant.")
@options.repeated("--mark", "marks", type=click.Choice([*map(str, Mark), UNMARKED]), help="Only this mark.")
@options.repeated("--cluster", "clusters", help="Only this cluster, by its name or its id.")
@options.repeated("--category", help="Only this category.")
@options.repeated("--year", help="Only this year.")
@options.repeated("--source", help="Only this file's records.")
@click.option(
    "--duplicates/--no-duplicates",
    default=None,
    help="Whether to write the duplicate copies too. By default only an export of everything has them.",
)
@click.option("--own", is_flag=True, help="This reader's own marks, and not the agreed ones.")
def export(
    session: str | None,
    output: Path,
    query: str | None,
    finds: bool,
    marks: tuple[str, ...],
    clusters: tuple[str, ...],
    duplicates: bool | None,
    own: bool,
    folder: Path,
    **facets: tuple[str, ...],
) -> None:
    """Write the records of SESSION (an id or a name), with their marks, reasons, notes and clusters."""
    marks += (Mark.HIGHLY_RELEVANT, Mark.RELEVANT) if finds else ()
    filters = {name: values for name, values in facets.items() if values}
    if (session is None) == (query is None) or (session is None and (marks or clusters or duplicates or own)):
        raise click.UsageError("Give either a session, or --query with any filters.")
    writer_for(output.suffix)
    # An export that fails must not destroy an earlier one.
    partial = output.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with Collection.open(folder) as collection, partial.open("wb") as file:
            if session is None:
                count = collection.export_search(query or "", filters, file, output.suffix)
            else:
                session_id = id_of_session(collection, session)
                named = {c.label: c.id for c in collection.session(session_id).clusters}
                count = collection.export_session(
                    session_id,
                    file,
                    output.suffix,
                    marks=marks or None,
                    clusters=[named.get(cluster, cluster) for cluster in clusters] or None,
                    filters=filters,
                    duplicates=duplicates,
                    own=own,
                )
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
        session_id = id_of_session(collection, session)
        try:
            report = collection.import_marks(session_id, file, all_relevant=all_relevant)
        except NoMarksError as error:
            raise click.ClickException(f"{error} Add --all-relevant.") from None
        blind = collection.session(session_id).summary().blind
    for problem in report.problems:
        say(problem, err=True)
    if blind:
        say(f"The marks were imported, and stay hidden until you compare. Not found: {report.unmatched:,}.")
        return
    for item in report.disagreements:
        say(f"{item.id}  {item.title}: kept as {item.kept}, though the file says {item.given}.", err=True)
    say(
        f"{report.marked:,} marked ({report.relevant:,} relevant), {report.notes:,} with a note, "
        f"{report.kept - len(report.disagreements):,} already marked alike, "
        f"{len(report.disagreements):,} marked differently, "
        f"{report.unmatched:,} not found, {report.unjudged:,} without a mark."
    )


@click.command(cls=CollectionCommand)
@click.argument("session")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def attach(session: str, paths: tuple[Path, ...], folder: Path) -> None:
    """Match the PDFs in PATHS to what SESSION (an id or a name) has included, in its full-text stage."""
    with Collection.open(folder) as collection:
        given = collection.session(id_of_session(collection, session))
        stage = given if given.state.stage else collection.next_stage(given.id)
        report = collection.stage(stage).add_pdfs(paths)
    for name, problem in report.problems:
        say(f"{name}: {problem}", err=True)
    say(
        f"{len(report.attached):,} attached, {len(report.waiting):,} waiting to be checked on the Full texts "
        f"page, {len(report.known):,} attached already, {len(report.problems):,} not usable."
    )
