"""`searchapp evaluate` and its experiments."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from searchapp.cli.options import EXISTING, EXISTING_FILE, FOLDER, CollectionCommand, paths, progress_bar
from searchapp.errors import SearchAppError, cannot_write

_COUNT, _SHARE = click.IntRange(1, 1000), click.FloatRange(0.5, 0.999)
_TABLES = ("selectors", "classifiers", "confidence")
_REWARDS = ("purity", "information-gain")
_option = partial(click.option, show_default=True)


@click.group()
def evaluate() -> None:
    """Measure the product on data whose answers are known."""


@evaluate.command(cls=CollectionCommand, short_help="Simulate a user, beside no feedback and Rocchio.")
@click.argument("data", required=False, type=EXISTING)
@_option("--queries", type=EXISTING_FILE, help="JSON Lines, TREC topics, or lines of an id and a query.")
@_option("--qrels", type=EXISTING_FILE, help="Relevance judgements, as TREC or BEIR writes them.")
@_option("--query", help="The query that a labelled review starts from.")
@_option("--rounds", type=_COUNT, default=5, help="Pages that the user reads.")
@_option("--page-size", type=_COUNT, default=10, help="Results on each.")
@_option("--starts", type=_COUNT, default=3, help="Random starts of a review or class.")
@_option("--limit", type=click.IntRange(1), help="Simulate only this many searches, the first.")
@_option("--output", type=FOLDER, default="evaluation", help="The folder for the run files and the plot.")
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
    from searchapp.evaluation import users
    from searchapp.evaluation.corpus import Corpus
    from searchapp.evaluation.feedback import simulate

    if data:
        found = users.judgement_files(data)
        queries, qrels = queries or found[0], qrels or found[1]
    if bool(queries) != bool(qrels):
        raise SearchAppError("Queries and judgements go together. Give both --queries and --qrels.")
    if queries and query:
        raise SearchAppError("--query is for a labelled review. Judged queries come from --queries.")
    with progress_bar() as progress:
        corpus = Corpus.read(data, progress) if data else Corpus.of_collection(folder)
        if queries and qrels:
            searches, notes = users.judged_topics(corpus, queries, qrels)
        else:
            query = users.review_query(data) if query is None and data else query
            searches, notes = users.labelled_topics(corpus, (query or "").strip(), starts)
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


@evaluate.command(cls=CollectionCommand, short_help="Check both stopping rules on a labelled review.")
@paths("reviews")
@_option("--query", help="The query to start from, in place of a folder's topic.txt.")
@_option("--target", type=_SHARE, default=0.95, help="The recall to reach.")
@_option("--confidence", type=_SHARE, default=0.95, help="That the test demands.")
@_option("--starts", type=_COUNT, default=20, help="Random starts of each review.")
@_option("--page-size", type=_COUNT, default=50, help="Smaller pages take longer.")
def stopping(
    reviews: tuple[Path, ...],
    query: str | None,
    target: float,
    confidence: float,
    starts: int,
    page_size: int,
    folder: Path,
) -> None:
    """Screen labelled REVIEWS, or else the collection, until told to stop. Report true recall and work saved.

    A review is a file of records with their decisions, or a folder with docs.jsonl and perhaps topic.txt.
    """
    from searchapp.evaluation.corpus import Corpus
    from searchapp.evaluation.stopping import simulate, table
    from searchapp.evaluation.users import review_query, review_topics

    with progress_bar() as progress:
        sets = [(Corpus.read(path, progress), review_query(path)) for path in reviews]
        if not reviews:
            sets = [(Corpus.of_collection(folder), "")]
        # Every review is checked before the first is screened.
        plans = [(c, *review_topics(c, own if query is None else query, starts)) for c, own in sets]
        results = [(c.name, simulate(c, t, page_size, target, confidence, progress)) for c, t, _ in plans]
    click.echo(table(results, page_size, target, confidence))
    for corpus, _, notes in plans:
        for note in (*corpus.problems, *notes):
            click.echo(f"{corpus.name}: {note}", err=True)


@evaluate.command(cls=CollectionCommand, short_help="Compare feature selectors and classifiers.")
@paths("sets")
@click.option(
    "--table", "tables", type=click.Choice(_TABLES), multiple=True, default=_TABLES, help="Print only this."
)
def classifiers(sets: tuple[Path, ...], tables: tuple[str, ...], folder: Path) -> None:
    """Compare feature selectors and classifiers on SETS, or else on the collection's labelled documents.

    A set is a JSON Lines file with `text`, `label` and perhaps `title` and `split`, or a folder with one
    named docs.jsonl or docs.jsonl.gz. On a .tar.gz of web pages named CLASS/SITE/PAGE, it compares structure
    weights on and off instead, leaving out one site at a time.
    """
    from searchapp.evaluation.classifiers import compare
    from searchapp.evaluation.labelled import labelled_in, read_labelled
    from searchapp.text.analyzer import Analyzer

    labelled, analyzer = [read_labelled(path) for path in sets], Analyzer()
    if not sets:
        labelled, analyzer = labelled_in(folder)
    with progress_bar() as progress:
        results = list(compare(labelled, tables, analyzer, progress))
    click.echo("\n\n".join(map(str, results)))


@evaluate.command(cls=CollectionCommand, short_help="Learn attribute weights by adaptive clustering.")
@paths("tables", required=True)
@_option("--folds", type=click.IntRange(2, 100), default=10, help="Of the cross-validation.")
@_option("--steps", type=click.IntRange(1, 100_000), default=200, help="Weightings a search tries.")
@_option("--reward", type=click.Choice(_REWARDS), default="purity", help="What makes a clustering good.")
def clustering(tables: tuple[Path, ...], folds: int, steps: int, reward: str, folder: Path) -> None:
    """Learn attribute weights by adaptive clustering, and test 1-NN and the nearest centroid with them.

    Each of TABLES is a CSV file with a header, columns of numbers and the class last, or a folder that holds
    one as data.csv. The collection is not read.
    """
    from searchapp.evaluation.clustering import compare
    from searchapp.evaluation.labelled import read_table

    sets = [read_table(path) for path in tables]
    with progress_bar() as progress:
        results = compare(sets, folds, steps, reward, progress)
    click.echo("\n\n".join(map(str, results)))
