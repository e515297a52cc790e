"""`searchapp evaluate feedback`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from searchapp.cli.options import index_option, progress_bar
from searchapp.errors import SearchAppError, cannot_write

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("data", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--queries", type=_FILE, help="JSON Lines, TREC topics, or lines of an id and a query.")
@click.option("--qrels", type=_FILE, help="Relevance judgements, as TREC or BEIR writes them.")
@click.option("--query", help="The query that a labelled review starts from.")
@click.option(
    "--rounds", type=click.IntRange(1, 1000), default=5, show_default=True, help="Pages that the user reads."
)
@click.option(
    "--page-size", type=click.IntRange(1, 1000), default=10, show_default=True, help="Results on each."
)
@click.option(
    "--starts",
    type=click.IntRange(1, 1000),
    default=3,
    show_default=True,
    help="Random starts of a review or class.",
)
@click.option("--limit", type=click.IntRange(1), help="Simulate only this many searches, the first.")
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="evaluation",
    show_default=True,
    help="The folder for the run files and the plot.",
)
@index_option
def feedback(
    data: Path | None,
    queries: Path | None,
    qrels: Path | None,
    query: str | None,
    rounds: int,
    page_size: int,
    starts: int,
    limit: int | None,
    output: Path,
    folder: Path,
) -> None:
    """Simulate a user who marks every result, beside no feedback and Rocchio.

    It searches a throwaway copy of DATA, or else of the collection. DATA is a test collection's folder, such
    as BEIR's, or any file that `searchapp index` reads. The answers come from queries and qrels, or else
    from a review's decisions, or else from class labels.
    """
    from searchapp import Collection
    from searchapp.evaluation import topics
    from searchapp.evaluation.corpus import Corpus
    from searchapp.evaluation.feedback import simulate

    if data:
        found = topics.judgement_files(data)
        queries, qrels = queries or found[0], qrels or found[1]
    if bool(queries) != bool(qrels):
        raise SearchAppError("Queries and judgements go together. Give both --queries and --qrels.")
    if queries and query:
        raise SearchAppError("--query is for a labelled review. Judged queries come from --queries.")
    with progress_bar() as progress:
        if data:
            corpus = Corpus.read(data, progress)
        else:
            with Collection.open(folder) as collection:
                corpus = Corpus.of(collection)
        if queries and qrels:
            searches, notes = topics.judged_topics(corpus, queries, qrels)
        else:
            query = topics.review_query(data) if query is None and data else query
            searches, notes = topics.labelled_topics(corpus, (query or "").strip(), starts)
        with _writing(output):  # now, and not after minutes of work
            output.mkdir(parents=True, exist_ok=True)
        experiment = simulate(corpus, searches[:limit], page_size, rounds, progress)
    heading = f"{corpus.name}: {len(corpus.documents):,} documents. Searches: {len(experiment.topics):,}."
    click.echo("\n\n".join([heading, *map(str, experiment.tables())]))
    with _writing(output):
        experiment.write(output)
    click.echo("\n".join([*corpus.problems, *notes, f"Wrote the runs and the plot to {output}."]), err=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error
