"""Decide a document by its marked neighbours, when enough of them are close."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from searchapp.feedback.gaussians import Array, whiten
from searchapp.records import Verdict

NEIGHBOURS = 3
RADIUS_QUANTILE = 0.03
# Relevant documents are the rarer, so they vouch for a neighbour within only this share of the radius.
RELEVANT_REACH = 0.6
# How often a vote is right depends on the subject, so each session's own record decides whether it is shown.
RECENT_VOTES, RIGHT_AT_LEAST = 20, 18
_RADIUS_SAMPLE = 150


def squared_distances(points: Array, others: Array, shape: Array) -> Array:
    """From each point to each other one, under the covariance `shape`."""
    points, others = whiten(points, shape), whiten(others, shape)
    squares = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.maximum(squares - 2 * points @ others.T, 0)


def neighbour_radius(sample: Array, shape: Array) -> float:
    """The squared distance within which few pairs of random documents lie."""
    sample = sample[:_RADIUS_SAMPLE]
    pairs = squared_distances(sample, sample, shape)[np.triu_indices(len(sample), 1)]
    return float(np.quantile(pairs, RADIUS_QUANTILE)) if len(pairs) else 0


def verdict(distances: Array, relevant: NDArray[np.bool_], radius: float, k: int = NEIGHBOURS) -> Verdict:
    """What the `k` nearest marked documents say, if they agree and all lie within `radius`."""
    nearest = np.argsort(distances, kind="stable")[:k]
    if len(nearest) == k:
        if relevant[nearest].all() and distances[nearest[-1]] <= RELEVANT_REACH * radius:
            return Verdict.LIKELY_RELEVANT
        if not relevant[nearest].any() and distances[nearest[-1]] <= radius:
            return Verdict.LIKELY_IRRELEVANT
    return Verdict.UNDECIDED


def trusted_verdicts(outcomes: Iterable[tuple[Verdict, bool]]) -> set[Verdict]:
    """Those that have lately been right, given each earlier vote and whether its hit proved relevant."""
    right: dict[Verdict, list[bool]] = {Verdict.LIKELY_RELEVANT: [], Verdict.LIKELY_IRRELEVANT: []}
    for vote, relevant in outcomes:
        if vote in right:
            right[vote].append(relevant == (vote is Verdict.LIKELY_RELEVANT))
    return {vote for vote, own in right.items() if sum(own[-RECENT_VOTES:]) >= RIGHT_AT_LEAST}
