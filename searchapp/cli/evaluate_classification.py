"""`searchapp evaluate classifiers` and `searchapp evaluate clustering`."""

from pathlib import Path

import click

from searchapp.cli.options import index_option, progress_bar

_EXISTING = click.Path(exists=True, path_type=Path)
_TABLES = ("selectors", "classifiers", "confidence")


@click.command()
@click.argument("sets", nargs=-1, type=_EXISTING)
@click.option(
    "--table", "tables", type=click.Choice(_TABLES), multiple=True, default=_TABLES, help="Print only this."
)
@index_option
def classifiers(sets: tuple[Path, ...], tables: tuple[str, ...], folder: Path) -> None:
    """Compare feature selectors and classifiers on SETS, or else on the collection's labelled documents.

    A set is a JSON Lines file with `text`, `label` and perhaps `title` and `split`, or a folder with one
    named docs.jsonl or docs.jsonl.gz. On a .tar.gz of web pages named CLASS/SITE/PAGE, it compares structure
    weights on and off instead, leaving out one site at a time.
    """
    from searchapp import Collection
    from searchapp.evaluation.classifiers import compare
    from searchapp.evaluation.labelled import LabelledSet, read_labelled
    from searchapp.text.analyzer import Analyzer

    labelled, analyzer = [read_labelled(path) for path in sets], Analyzer()
    if not sets:
        with Collection.open(folder) as collection:
            documents = collection._store.documents
            labelled = [LabelledSet.of(collection.folder.name, documents.find(documents.labels()).values())]
            analyzer = collection._index.analyzer()
    with progress_bar() as progress:
        results = list(compare(labelled, tables, analyzer, progress))
    click.echo("\n\n".join(map(str, results)))


@click.command()
@click.argument("tables", nargs=-1, required=True, type=_EXISTING)
@click.option(
    "--folds", type=click.IntRange(2, 100), default=10, show_default=True, help="Of the cross-validation."
)
@click.option(
    "--steps",
    type=click.IntRange(1, 100_000),
    default=200,
    show_default=True,
    help="Weightings a search tries.",
)
@click.option(
    "--reward",
    type=click.Choice(["purity", "information-gain"]),
    default="purity",
    show_default=True,
    help="What makes a clustering good.",
)
@index_option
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
