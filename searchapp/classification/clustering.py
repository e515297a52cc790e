"""k-means under a weighted Manhattan distance, and how well its clusters agree with known classes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr

from searchapp.classification.base import Floats, Ints

_MAX_ROUNDS = 20


class Clustering(NamedTuple):
    centres: Floats
    members: Ints

    def table(self, classes: Ints) -> Ints:
        """How many of each class, by column, are in each cluster, by row."""
        width = classes.max() + 1
        return np.bincount(self.members * width + classes, minlength=len(self.centres) * width).reshape(
            -1, width
        )


def nearest(points: Floats, others: Floats, weights: Floats) -> Ints:
    """For each point, the nearest of the others by Σ w |x - z|."""
    return cdist(points * weights, others * weights, "cityblock").argmin(axis=1)  # type: ignore[no-any-return]


def k_means(points: Floats, centres: Floats, weights: Floats) -> Clustering:
    """Means do not minimise this distance, so the rounds may cycle, and are capped."""
    members = nearest(points, centres, weights)
    for _ in range(_MAX_ROUNDS):
        belongs = np.eye(len(centres))[members].T
        sizes = belongs.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, belongs @ points / np.maximum(sizes, 1), centres)
        members, previous = nearest(points, centres, weights), members
        if np.array_equal(members, previous):
            break
    return Clustering(centres, members)


def purity(table: Ints) -> float:
    """The share of points that are of their cluster's majority class."""
    return float(table.max(axis=1).sum() / table.sum())


def information_gain(table: Ints) -> float:
    """H(class) - H(class | cluster), in bits."""
    joint = table / table.sum()
    return float(
        (entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum() - entr(joint).sum()) / np.log(2)
    )


REWARDS: dict[str, Callable[[Ints], float]] = {"purity": purity, "information-gain": information_gain}
