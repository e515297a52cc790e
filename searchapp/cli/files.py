"""`searchapp index`, `export`, `import-marks`, `duplicates` and `delete`."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

import click

from searchapp.cli.options import index_option, progress_bar, shards_option, warn_of_meaning
from searchapp.collection import Collection
from searchapp.errors import SearchAppError
from searchapp.formats.columns import Columns
from searchapp.formats.decoding import check_encoding, decode
from searchapp.formats.writers import writer_for
from searchapp.importing import FileReport, ImportReport
from searchapp.importing.marks import NoMarksError
from searchapp.store.imports import COUNTS
from searchapp.text.analyzer import SEGMENTERS

_LISTED_FILES = 100
_EXISTING = click.Path(exists=True, path_type=Path)
_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _say(line: object, *, err: bool = False) -> None:
    """Control characters become spaces, so that a file cannot drive the terminal."""
    click.echo(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(line)), err=err)


def _counts(report: FileReport | ImportReport) -> str:
    counts = {name: f"{count:,} {name}" for name in COUNTS if (count := getattr(report, name))}
    if counts.pop("duplicates", None):
        counts["added"] += f" ({report.duplicates:,} of them duplicates)"
    return ", ".join(counts.values()) or "nothing changed"


def _columns(choices: Sequence[str]) -> dict[str, str]:
    if not all("=" in choice for choice in choices):
        raise click.UsageError("--column takes ROLE=NAME, such as title=Heading.")
    return {role.strip().lower(): name for role, name in (choice.split("=", 1) for choice in choices)}


@click.command()
@click.argument("paths", nargs=-1, type=_EXISTING)
@click.option("--encoding", help="The files' encoding, such as gb18030.  [default: detected]")
@click.option(
    "--column",
    "choices",
    multiple=True,
    metavar="ROLE=NAME",
    help="A table's column for title, text, label, year... May be repeated.",
)
@click.option(
    "--segmenter", type=click.Choice(SEGMENTERS), help="What splits Chinese into words, from now on."
)
@click.option(
    "--dictionary", type=_EXISTING_FILE, help="Chinese words to keep whole from now on, one a line."
)
@click.option(
    "--opensearch",
    metavar="URL[,URL]",
    help="Keep a new collection's documents on this cluster, from now on.",
)
@shards_option
@index_option
def index(
    paths: tuple[Path, ...],
    encoding: str | None,
    choices: tuple[str, ...],
    segmenter: str | None,
    dictionary: Path | None,
    opensearch: str | None,
    shards: int,
    folder: Path,
) -> None:
    """Add files, folders and archives. Indexing a folder again picks up what changed."""
    columns = Columns(_columns(choices)).chosen
    if not paths and opensearch is None:
        raise click.UsageError("Missing argument 'PATHS...'.")
    if shards != 1 and opensearch is None:
        raise click.UsageError("--shards needs --opensearch.")
    if encoding:
        check_encoding(encoding)
    words = decode(dictionary.read_bytes()).splitlines() if dictionary else None
    with (
        Collection.open(folder, create=True, opensearch=opensearch, shards=shards) as collection,
        progress_bar() as progress,
    ):
        if segmenter or dictionary:
            collection.configure(segmenter=segmenter, dictionary=words)
        report = collection.add_files(paths, encoding=encoding, columns=columns, progress=progress)
        total = len(collection)
        warn_of_meaning(collection)
    failed = report.rejected and not (report.added or report.updated or report.unchanged or report.removed)
    if failed and len(report.problems) == 1:
        _say(f"Error: {report.problems[0]}", err=True)
        raise SystemExit(1)
    # Among many files, those that simply gave one document go without saying.
    for file in report.files:
        if len(report.files) <= _LISTED_FILES or file.added + file.updated + file.removed > 1:
            _say(f"{file.file}: {_counts(file)}")
    for problem in report.problems:
        _say(problem, err=True)
    _say(f"In all: {_counts(report)}. Records in the collection: {total:,}.")
    if failed:
        raise SystemExit(1)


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


@click.command()
@click.argument("session", required=False)
@click.option(
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .csv, .xlsx, .ris or .jsonl file.",
)
@click.option("--query", help="Export this search instead of a session. An empty one matches everything.")
@click.option("--category", multiple=True, help="With --query: only this category. May be repeated.")
@click.option("--year", multiple=True, help="With --query: only this year. May be repeated.")
@click.option("--source", multiple=True, help="With --query: only this file's records. May be repeated.")
@index_option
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
        partial.replace(output)
    except OSError as error:
        raise SearchAppError(
            "Cannot write %(path)s: %(cause)s.", path=output, cause=error.strerror
        ) from error
    finally:
        if partial.exists():
            partial.unlink()
    _say(f"Records written to {output}: {count:,}.")


@click.command("import-marks")
@click.argument("session")
@click.argument("file", type=_EXISTING)
@click.option(
    "--all-relevant", is_flag=True, help="FILE lists known-relevant papers, as records, DOIs or titles."
)
@index_option
def import_marks(session: str, file: Path, all_relevant: bool, folder: Path) -> None:
    """Bring the marks in FILE, exported by searchapp, ASReview or Rayyan, into SESSION (an id or a name)."""
    with Collection.open(folder) as collection:
        try:
            report = collection.import_marks(
                _session_id(collection, session), file, all_relevant=all_relevant
            )
        except NoMarksError as error:
            raise click.ClickException(f"{error} Add --all-relevant.") from None
    for problem in report.problems:
        _say(problem, err=True)
    for item in report.disagreements:
        _say(f"{item.id}  {item.title}: kept as {item.kept}, though the file says {item.given}.", err=True)
    _say(
        f"{report.marked:,} marked ({report.relevant:,} relevant), {report.notes:,} with a note, "
        f"{report.kept - len(report.disagreements):,} already marked alike, "
        f"{len(report.disagreements):,} marked differently, "
        f"{report.unmatched:,} not found, {report.unjudged:,} without a mark."
    )


@click.command()
@click.option(
    "--separate",
    "ids",
    multiple=True,
    metavar="ID",
    help="Show this record on its own from now on. May be repeated.",
)
@index_option
def duplicates(ids: tuple[str, ...], folder: Path) -> None:
    """List each record that has duplicates, with those hidden behind it."""
    with Collection.open(folder) as collection:
        for document_id in ids:
            collection.separate(document_id)
            _say(f"Separated {document_id}.")
        if ids:
            return
        groups = list(map(collection.duplicates.records, collection.duplicates.groups()))
    for group in groups:
        for place, record in enumerate(group):
            title = (record.title or record.text)[:80]
            _say(f"{'  ' if place else ''}{record.id}  {title}  [{record.metadata.get('source', '')}]")
    _say(f"Groups of duplicates: {len(groups):,}.")


@click.command()
@click.argument("ids", nargs=-1)
@click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="NAME",
    help="Every record from this file, as `status` names it. May be repeated.",
)
@index_option
def delete(ids: tuple[str, ...], sources: tuple[str, ...], folder: Path) -> None:
    """Remove the documents with these IDS. Their marks count again if they are imported again."""
    if not ids and not sources:
        raise click.UsageError("Give the ids of documents, or --source.")
    with Collection.open(folder) as collection:
        held = [
            (document.id, name)
            for document in (collection.documents() if sources else ())
            if (name := document.metadata.get("source")) in sources
        ]
        for source in sources:
            if all(source != name for _, name in held):
                raise SearchAppError("No document comes from %(name)s.", name=source)
        count = collection.delete([*ids, *(id_ for id_, _ in held)])
    _say(f"Documents deleted: {count:,}.")
