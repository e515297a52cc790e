"""Decide a document by its marked neighbours, when enough of them are close."""

import numpy as np
from numpy.typing import NDArray

from searchapp.feedback.gaussians import Array, whiten
from searchapp.records import Verdict

NEIGHBOURS = 3


def squared_distances(points: Array, others: Array, shape: Array) -> Array:
    """From each point to each other one, under the covariance `shape`."""
    points, others = whiten(points, shape), whiten(others, shape)
    squares = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.maximum(squares - 2 * points @ others.T, 0)  # type: ignore[no-any-return]


def verdict(distances: Array, relevant: NDArray[np.bool_], radius: float, k: int = NEIGHBOURS) -> Verdict:
    """The majority of the `k` nearest marked documents if all lie within `radius`, and else undecided."""
    nearest = np.argsort(distances, kind="stable")[:k]
    if len(nearest) < k or distances[nearest[-1]] > radius:
        return Verdict.UNDECIDED
    return Verdict.LIKELY_RELEVANT if relevant[nearest].mean() > 0.5 else Verdict.LIKELY_IRRELEVANT
