"""`searchapp evaluate stopping`."""

from pathlib import Path

import click

from searchapp.cli.options import index_option, progress_bar

_SHARE = click.FloatRange(0.5, 0.999)


@click.command()
@click.argument("reviews", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--query", help="The query to start from, in place of a folder's topic.txt.")
@click.option("--target", type=_SHARE, default=0.95, show_default=True, help="The recall to reach.")
@click.option("--confidence", type=_SHARE, default=0.95, show_default=True, help="That the test demands.")
@click.option(
    "--starts",
    type=click.IntRange(1, 1000),
    default=20,
    show_default=True,
    help="Random starts of each review.",
)
@click.option(
    "--page-size",
    type=click.IntRange(1, 1000),
    default=50,
    show_default=True,
    help="Smaller pages take longer.",
)
@index_option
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
    from searchapp import Collection
    from searchapp.evaluation.corpus import Corpus
    from searchapp.evaluation.stopping import simulate, table
    from searchapp.evaluation.topics import review_query, review_topics

    with progress_bar() as progress:
        sets = [(Corpus.read(path, progress), review_query(path)) for path in reviews]
        if not reviews:
            with Collection.open(folder) as collection:
                sets = [(Corpus.of(collection), "")]
        # Every review is checked before the first is screened.
        plans = [(c, *review_topics(c, own if query is None else query, starts)) for c, own in sets]
        results = [(c.name, simulate(c, t, page_size, target, confidence, progress)) for c, t, _ in plans]
    click.echo(table(results, page_size, target, confidence))
    for corpus, _, notes in plans:
        for note in (*corpus.problems, *notes):
            click.echo(f"{corpus.name}: {note}", err=True)
