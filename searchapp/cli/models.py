"""`searchapp train` and `embed`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.cells import cell_len

from searchapp import Collection
from searchapp.classifiers.settings import (
    AGGREGATES,
    CLASSIFIERS,
    SELECTED_FEATURES,
    SELECTORS,
    TrainingSettings,
)
from searchapp.cli.options import CollectionCommand, Command, progress_bar, warn_of_embeddings

if TYPE_CHECKING:
    from searchapp.categories import TrainingReport

_WORDS_SHOWN = 4
_LABEL_WIDTH = 40


def _setting(name: str, kind: Any, description: str) -> Callable[[Command], Command]:
    default = getattr(TrainingSettings, name.replace("-", "_"))
    return click.option(f"--{name}", type=kind, default=default, show_default=True, help=description)


@click.command(cls=CollectionCommand)
@_setting(
    "classifier", click.Choice(CLASSIFIERS), "An SVM, or nearest neighbours, plain or under a learned metric."
)
@_setting(
    "selector", click.Choice(SELECTORS), "How to choose terms.  [default: all terms for an SVM, else ig]"
)
@_setting(
    "aggregate", click.Choice(AGGREGATES), "How chi, chi-tf and mi combine their scores for each class."
)
@_setting("features", int, f"How many terms the selector keeps.  [default: {SELECTED_FEATURES}]")
@_setting("min-df", int, "Drop terms that are in fewer documents.")
@_setting("max-df", float, "Drop terms that are in a larger share of the documents.")
@_setting("cost", float, "What an SVM pays for a document inside its margin.")
@_setting("degree", int, "Of the polynomial kernel.")
@_setting("gamma", float, "The scale of the polynomial, rbf and sigmoid kernels.")
@_setting("neighbours", int, "How many neighbours vote.")
@_setting("targets", int, "How many classmates a learned metric brings near each document.")
@_setting("dimensions", int, "Of the space in which neighbours are found.")
@_setting(
    "min-confidence",
    float,
    "Leave the less certain uncategorised.  [default: 0.5 to 0.8, by cross-validation]",
)
@click.option(
    "--feedback-metric/--no-feedback-metric",
    default=TrainingSettings.feedback_metric,
    show_default=True,
    help="Let feedback's clusters live in a space that is learned from the labels.",
)
@click.option("--clear", is_flag=True, help="Remove the classifier and its predictions instead. Labels stay.")
def train(folder: Path, clear: bool, **settings: Any) -> None:
    """Learn the categories from the labelled documents, report how well, and categorise the rest."""
    if clear:
        if TrainingSettings(**settings) != TrainingSettings():
            raise click.UsageError("--clear takes no settings for training.")
        with Collection.open(folder) as collection:
            collection.categories.clear()
        click.echo("The classifier was cleared. Your labels are kept.")
        return
    with Collection.open(folder) as collection, progress_bar() as progress:
        report = collection.train(progress=progress, **settings)
    for line in _described(report):  # a label must not drive the terminal
        click.echo("".join(c if c.isprintable() else " " for c in line))


def _described(report: "TrainingReport") -> list[str]:
    name, categories = report.settings.classifier, len(report.classes)
    lines = [f"Trained {name} on {report.documents:,} documents in {categories} categories.", ""]
    lines += [*_table(report), ""]
    if report.folds:
        quality = f"macro-F1 {report.macro_f1:.3f}, accuracy {report.accuracy:.3f}"
        lines.append(f"{report.folds}-fold cross-validation: {quality}.")
    if report.coverage and report.folds:
        sure, right = report.coverage, report.covered_accuracy
        lines.append(f"It was sure enough of {sure:.0%}, and right about {right:.0%} of those.")
    elif report.folds:
        lines.append("It was sure of none, so expect many to stay uncategorised. More labels will help.")
    return [*lines, *report.notes]


def _table(report: "TrainingReport") -> list[str]:
    rows = [["category", "documents", "precision", "recall", "F1", "telling words"]]
    for row in report.classes:
        figures = ("–" if value is None else f"{value:.3f}" for value in (row.precision, row.recall, row.f1))
        rows.append([row.label, str(row.support), *figures, ", ".join(row.words[:_WORDS_SHOWN])])
    width = min(max(cell_len(row[0]) for row in rows), _LABEL_WIDTH)
    layout = "{}  {:>9}  {:>9}  {:>6}  {:>5}  {}"
    return [layout.format(label + " " * (width - cell_len(label)), *rest) for label, *rest in rows]


@click.command(cls=CollectionCommand)
@click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    help="A sentence-transformers model.  [default: the one last named, else by the collection's languages]",
)
@click.option("--off", is_flag=True, help="Go back to words alone. The vectors are kept for next time.")
def embed(model: str | None, off: bool, folder: Path) -> None:
    """Search by meaning as well as words, and across languages. Ctrl-C stops it, and it resumes."""
    if off and model is not None:
        raise click.UsageError("Give --model or --off, not both.")
    with Collection.open(folder) as collection:
        if off:
            collection.semantic.stop_using()
            collection.categories.catch_up()
            click.echo("The collection is searched by words alone.")
            return
        try:
            with progress_bar() as progress:
                report = collection.embed(model, progress=progress)
        except KeyboardInterrupt:
            click.echo("Stopped. `searchapp embed` resumes from here.", err=True)
            raise SystemExit(130) from None
        if report.embedded:
            rate = report.embedded / report.seconds
            click.echo(f"Embedded {report.embedded:,} new passages, at {rate:,.0f} a second.")
        click.echo(f"All {report.passages:,} passages are embedded with {report.model}.")
        warn_of_embeddings(collection)
