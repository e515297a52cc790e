"""`searchapp export`, `report`, `import-marks` and `attach`."""

import secrets
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path

import click
from more_itertools import map_reduce

from searchapp import Collection, Mark, SearchAppError, Session
from searchapp.cli import options
from searchapp.cli.options import EXISTING, FILE, CollectionCommand, say
from searchapp.errors import writing_to
from searchapp.exporting import UNMARKED
from searchapp.formats.writers import WRITERS, writer_for
from searchapp.importing import NoMarksError
from searchapp.records import Filters

_stage_option = click.option(
    "--stage", type=click.IntRange(1), help="A later stage of SESSION: 2 for its full texts."
)


def id_of_session(collection: Collection, session: str, stage: int | None = None) -> str:
    """A session may be given by its name, if no other has it but its own later stages."""
    summaries = collection.sessions()
    found = [s.id for s in summaries if s.id == session] or [s.id for s in summaries if s.name == session]
    later = {later.id for id_ in found if (later := collection.session(id_).later_stage)}
    if len(found := [id_ for id_ in found if id_ not in later]) != 1:
        known = ", ".join(f"{summary.id} ({' '.join(summary.name.split())})" for summary in summaries[:10])
        raise SearchAppError(
            "There is no single session %(name)r. Sessions: %(known)s.", name=session, known=known or "none"
        )
    chosen: Session | None = collection.session(found[0])
    while chosen and stage and chosen.state.stage_number != stage:
        chosen = chosen.later_stage
    if not chosen:
        raise SearchAppError("%(name)r has no stage %(stage)d.", name=session, stage=stage)
    return chosen.id


def _filters(pairs: Sequence[str], facets: Mapping[str, Sequence[str]]) -> Filters:
    if not all("=" in pair for pair in pairs):
        raise click.UsageError("--filter takes NAME=VALUE, such as journal=Sleep.")
    named = ([name, value] for name, values in facets.items() for value in values)
    return dict(map_reduce([*named, *(pair.split("=", 1) for pair in pairs)], itemgetter(0), itemgetter(1)))


@click.command(cls=CollectionCommand)
@click.argument("session", required=False)
@click.option(
    "--output", required=True, type=FILE, help=f"A file whose name ends in one of {', '.join(WRITERS)}."
)
@click.option("--query", help="Export this search instead of a session. An empty one matches everything.")
@_stage_option
@click.option("--finds", is_flag=True, help="Only what is marked relevant or highly relevant.")
@options.repeated("--mark", "marks", type=click.Choice([*map(str, Mark), UNMARKED]), help="Only this mark.")
@options.repeated("--cluster", "clusters", help="Only this cluster, by its name or its id.")
@options.repeated("--category", help="Only this category.")
@options.repeated("--year", help="Only this year.")
@options.repeated("--source", help="Only this file's records.")
@options.repeated("--filter", "pairs", metavar="NAME=VALUE", help="Only this value of any facet.")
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
    stage: int | None,
    finds: bool,
    marks: tuple[str, ...],
    clusters: tuple[str, ...],
    pairs: tuple[str, ...],
    duplicates: bool | None,
    own: bool,
    folder: Path,
    **facets: tuple[str, ...],
) -> None:
    """Write the records of SESSION (an id or a name), with their marks, reasons, notes and clusters."""
    marks += (Mark.HIGHLY_RELEVANT, Mark.RELEVANT) if finds else ()
    filters = _filters(pairs, facets)
    if (session is None) == (query is None) or (
        session is None and any([stage, marks, clusters, duplicates, own])
    ):
        raise click.UsageError("Give either a session, or --query with any filters.")
    writer_for(output.suffix)
    # An export that fails must not destroy an earlier one.
    partial = output.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with Collection.open(folder) as collection, partial.open("wb") as file:
            if session is None:
                count = collection.export_search(query or "", filters, file, output.suffix)
            else:
                session_id = id_of_session(collection, session, stage)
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


@click.command(cls=CollectionCommand)
@click.argument("session")
@_stage_option
@click.option("--diagram", type=FILE, help="Write the PRISMA 2020 flow diagram to this SVG file.")
def report(session: str, stage: int | None, diagram: Path | None, folder: Path) -> None:
    """Print the methods paragraph of the review, up to SESSION (an id or a name)."""
    with Collection.open(folder) as collection:
        made = collection.review(id_of_session(collection, session, stage)).report()
        options.warn_of_index(collection)
    if diagram:
        with writing_to(diagram):
            diagram.write_text(made.diagram(), "utf-8")
    say(" ".join(made.methods))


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
