"""`python -m benchmarks.quality`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks.quality import (
    ablation,
    categories,
    classification,
    duplicates,
    learned_metric,
    ranking,
    stopping,
    subtopics,
    topics,
)
from benchmarks.quality.datasets import REVIEWS, SEARCHES, TUNED, DataSet, folders
from benchmarks.quality.report import comparison
from searchapp import SearchAppError
from searchapp.evaluation.markdown import Table

_DATA = click.option(
    "--data",
    type=click.Path(path_type=Path),
    default="data",
    show_default=True,
    help="The folder that holds the data sets.",
)
_SETS = click.argument("sets", nargs=-1)
_EMBED = click.option("--embed", is_flag=True, help="Give the product pretrained vectors.")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SearchAppError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands)
def main() -> None:
    """Measure the product beside its peers. Name SETS to use only those, or sets of your own."""


def _read(data: Path, names: Sequence[str]) -> Iterator[DataSet]:
    for folder in folders(data, names):
        click.echo(f"Measuring {folder.name}", err=True)
        yield DataSet.read(folder)


def _print(*tables: Table) -> None:
    click.echo("\n\n".join(map(str, tables)))


def _compare(task: ranking.Task, sets: Iterable[DataSet], embed: bool) -> None:
    results = {}
    for data in sets:
        with data.indexed(embed=embed) as collection:
            results[data.name] = task.measure(data, collection)
    _print(*comparison(results, TUNED))


@main.command()
@_SETS
@_DATA
@_EMBED
def find(sets: Sequence[str], data: Path, embed: bool) -> None:
    """Type a query, and mark five pages of ten."""
    _compare(ranking.FIND, _read(data, sets or SEARCHES), embed)


@main.command()
@_SETS
@_DATA
@_EMBED
def cover(sets: Sequence[str], data: Path, embed: bool) -> None:
    """Look for three topics at once."""
    _compare(ranking.COVER, _read(data, sets or [n for n in SEARCHES if n != "capretrieval_zh"]), embed)


@main.command()
@_SETS
@_DATA
@_EMBED
def screen(sets: Sequence[str], data: Path, embed: bool) -> None:
    """Screen whole literature reviews."""
    _compare(ranking.SCREEN, _read(data, sets or REVIEWS), embed)


@main.command()
@_SETS
@_DATA
@click.option("--hard", is_flag=True, help="Use bilingual and random collections in place of the reviews.")
@click.option("--seed", default=0, help="Draws other such collections.")
@click.option("--starts", type=click.IntRange(1), default=stopping.STARTS, help="Of each review.")
@click.option("--target", type=click.FloatRange(0.5, 0.99), default=stopping.TARGET, help="The recall.")
def stop(sets: Sequence[str], data: Path, hard: bool, seed: int, starts: int, target: float) -> None:
    """Screen until told to stop."""
    if hard:
        newsgroups, abstracts, npl = _read(data, ["20newsgroups", "csldcp", "npl"])
        _print(stopping.on_hard_collections(newsgroups, abstracts, npl, seed, target))
    else:
        _print(*stopping.on_reviews(_read(data, sets or REVIEWS), starts, target))


@main.command()
@_SETS
@_DATA
@click.option("--reviews", is_flag=True, help="Use the reviews in place of the searches.")
def forecast(sets: Sequence[str], data: Path, reviews: bool) -> None:
    """Forecast the next hundred, after 40, 60 and 100 read."""
    _print(stopping.forecasts(_read(data, sets or (REVIEWS if reviews else SEARCHES))))


@main.command()
@_SETS
@_DATA
def classify(sets: Sequence[str], data: Path) -> None:
    """Train on one part of a set, and test on the other."""
    results = {each.name: classification.classify(each) for each in _read(data, sets or classification.SETS)}
    _print(*comparison(results, classification.SETS))


@main.command()
@_SETS
@_DATA
@click.option("--examples", type=click.IntRange(1), default=8, help="Of each class.")
def classify_few(sets: Sequence[str], data: Path, examples: int) -> None:
    """Train on a few examples of many classes. SET:COLUMN takes the classes from that column."""
    results = {}
    for name, _, column in (each.partition(":") for each in sets or categories.MANY_CLASSES):
        [whole] = _read(data, [name])
        few = categories.few_examples(whole, column or "label", examples)
        results[few.name] = classification.classify(few)
    _print(*comparison(results, [name for name in results if name.startswith(categories.TUNED)]))


@main.command()
@_SETS
@_DATA
def off_topic(sets: Sequence[str], data: Path) -> None:
    """Categorise collections in which whole classes have no labels, or foreign documents are mixed in."""
    english, chinese = _read(data, categories.STRANGERS)
    _print(categories.off_topic(_read(data, sets or categories.SETS), english, chinese))


@main.command()
@_SETS
@_DATA
def first_category(sets: Sequence[str], data: Path) -> None:
    """Make a category of a search's best results, and confirm the least certain."""
    _print(categories.first_category(_read(data, sets or ["20newsgroups", "sogou_3k", "csldcp"])))


@main.command()
@_SETS
@_DATA
def classify_embedded(sets: Sequence[str], data: Path) -> None:
    """Classify with and without pretrained vectors."""
    _print(classification.embedding_gains(folders(data, sets or ["csl_titles", "20newsgroups", "csldcp"])))


@main.command("duplicates")
@_DATA
@click.option("--without", metavar="COLUMN[,COLUMN]", default="", help="Leave these columns out.")
@click.option("--restyled", is_flag=True, help="Make the duplicates by rewriting records.")
def find_duplicates(data: Path, without: str, restyled: bool) -> None:
    """Import records whose duplicates are known."""
    (folder,) = folders(data, ["duplicates"])
    _print(duplicates.table(folder, without.split(","), restyle=restyled))


@main.command()
@_SETS
@_DATA
def clusters(sets: Sequence[str], data: Path) -> None:
    """Compare a session's clusters, reasons and verdicts with the known classes."""
    _print(*subtopics.tables(_read(data, sets or subtopics.SETS)))


@main.command("topics")
@_SETS
@_DATA
@click.option("--documents", type=click.IntRange(100), default=6000, show_default=True, help="Of each set.")
def find_topics(sets: Sequence[str], data: Path, documents: int) -> None:
    """Find topics without labels, and compare them with the known classes."""
    _print(*topics.tables(_read(data, sets or topics.SETS), documents))


@main.command("ablation")
@_SETS
@_DATA
@_EMBED
def take_out(sets: Sequence[str], data: Path, embed: bool) -> None:
    """Take out each part of the ranker in turn."""
    _print(ablation.ablation(_read(data, sets or ablation.SETS), embed=embed))


@main.command("learned-metric")
@_SETS
@_DATA
def learn_metric(sets: Sequence[str], data: Path) -> None:
    """Search in a metric that was learned from labels."""
    _print(learned_metric.table(folders(data, sets or ["csldcp", "sogou_3k", "csl"])))


if __name__ == "__main__":
    main()
