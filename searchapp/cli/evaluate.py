"""`searchapp evaluate` and its experiments."""

import click

from searchapp.cli import LazyGroup


@click.group(
    cls=LazyGroup,
    table={
        "feedback": ("evaluate_feedback", "Simulate a user, beside no feedback and Rocchio."),
        "stopping": ("evaluate_stopping", "Check the stopping rule on a labelled review."),
        "classifiers": ("evaluate_classification", "Compare feature selectors and classifiers."),
        "clustering": ("evaluate_classification", "Learn attribute weights by adaptive clustering."),
    },
)
def evaluate() -> None:
    """Measure the product on data whose answers are known."""
