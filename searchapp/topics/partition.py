"""Divide documents into groups: k-means on dense vectors that were averaged over a graph of neighbours.

Averaging makes a document that shares rare words with a group a part of it, however short it is. This is the
graph filtering of Zhang et al., “Attributed graph clustering via adaptive graph convolution” (2019).
"""

from operator import itemgetter

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints, unit
from searchapp.topics.sample import Sample

MOST_TOPICS, MOST_SUBTOPICS, MOST_GROUPS = 16, 6, 8

NEIGHBOURS = 12
ROUNDS = 4
DENSE_SHARE = 0.15  # of the likeness of two documents, beside that of their terms
# A term that more of the documents have, and more than so many, costs much to compare and says little.
_COMMON_SHARE, _COMMON = 0.01, 25
_BLOCK_ROWS = 250
_STARTS, _TRIALS = 3, 4
_APART, _SETTLED = 1e-3, 1e-4

SAME_SUBJECT = 0.5  # the cosine of two groups' centres, at the least


def count_topics(size: int) -> int:
    return min(round(0.9 * size**0.5), MOST_TOPICS)


def count_subtopics(size: int) -> int:
    return min(round((size / 16) ** 0.5), MOST_SUBTOPICS)


def count_groups(size: int) -> int:
    """Of a search's results."""
    return min(round(size**0.5 / 2), MOST_GROUPS)


def _centred(vectors: Floats) -> Floats:
    return unit(vectors - vectors.mean(axis=0))


def neighbour_graph(sample: Sample) -> sparse.csr_array:
    """Links each document to itself and to those most like it, both ways."""
    size, vectors = len(sample), _centred(sample.vectors)
    # Fewer in a small sample, or they would reach into other groups.
    count = min(NEIGHBOURS, size // (2 * count_topics(size))) + 1
    rows = sample.rows[:, np.flatnonzero(sample.frequency <= max(_COMMON_SHARE * size, _COMMON))]
    holders, nearest = rows.T.tocsr(), []
    for block in sliced(range(size), _BLOCK_ROWS):
        likeness = DENSE_SHARE * vectors[block] @ vectors.T
        likeness += (rows[block.start : block.stop] @ holders).toarray()
        nearest.append(np.argpartition(likeness, -count)[:, -count:].ravel())
    layout = np.concatenate(nearest), np.arange(size + 1) * count
    graph = sparse.csr_array((np.ones(size * count, np.float32), *layout), (size, size))
    return graph + graph.T


def _seeds(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """By greedy k-means++, and fewer if no point is far from them."""
    seeds = [random.integers(len(points))]
    distances = 1 - points @ points[seeds[0]]
    while len(seeds) < count and (chances := np.where(distances > _APART, distances, 0.0)).any():
        trials = np.searchsorted(bounds := chances.cumsum(), bounds[-1] * (1 - random.random(_TRIALS)))
        outcomes = np.minimum(distances, 1 - points[trials] @ points.T)
        best = outcomes.sum(axis=1).argmin()
        seeds, distances = [*seeds, trials[best]], outcomes[best]
    return points[seeds]


def _settled(points: Floats, centres: Floats) -> tuple[float, Ints]:
    """Spherical k-means: how like their centres the points are on average, and the group of each.

    Importing that of SciPy or scikit-learn takes longer than running this.
    """
    fit = -np.inf
    while True:
        likeness = centres @ points.T
        best = likeness.max(axis=0)
        fit, before = float(best.mean()), fit
        if fit - before < _SETTLED:
            return fit, likeness.argmax(axis=0)
        centres = unit((likeness == best).astype(np.float32) @ points)


def partition(graph: sparse.csr_array, vectors: Floats, count: int, starts: int = _STARTS) -> list[Ints]:
    """The members of `count` groups, or of fewer if the documents are too much alike."""
    points, random = _centred(vectors), np.random.default_rng(0)
    for _ in range(ROUNDS):
        points = unit(graph @ points)
    _, groups = max(
        (_settled(points, _seeds(points, count, random)) for _ in range(starts)), key=itemgetter(0)
    )
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]


def novel(groups: list[Ints], kept: list[Ints], is_free: NDArray[np.bool_], vectors: Floats) -> list[Ints]:
    """The free members of each group that is mostly free, not tiny, and not just more of a `kept` group.

    It is more of the same if it is close to that, and closer than to any other of the `groups`.
    """
    vectors = _centred(vectors)
    centres = unit(np.array([vectors[members].sum(axis=0) for members in groups + kept]))
    found, fewest = [], len(vectors) / len(groups) / 4 if kept else 0
    for place, members in enumerate(groups):
        free = members[is_free[members]]
        of_groups, of_kept = np.split(centres @ unit(vectors[free].sum(axis=0)), [len(groups)])
        is_known = of_kept.max(initial=0) > np.delete(of_groups, place).max(initial=SAME_SUBJECT)
        if len(free) > max(len(members) / 2, fewest) and not is_known:
            found.append(free)
    return found
