"""Scan the whole collection for the passages that suit a round's probes."""

from collections.abc import Sequence

import numpy as np

from searchapp.retrieval.local.facets import Mask
from searchapp.retrieval.local.matrix import Matrix
from searchapp.retrieval.local.vectors import PassageVectors
from searchapp.scoring.arrays import Ints
from searchapp.scoring.features import Probe

EXACT_ROWS = 30_000  # in more than these, a rough scan makes a short list for the exact scores
SHORT_LIST = 4  # times a probe's depth


def proposed_rows(matrix: Matrix, vectors: PassageVectors, probes: Sequence[Probe], allowed: Mask) -> Ints:
    """Passages of the allowed documents, in the order of those."""
    is_open = allowed.take(matrix.numbers)
    if np.count_nonzero(is_open) > sum(probe.depth for probe in probes):
        rows = np.unique(np.concatenate(_scan(matrix, vectors, probes, np.flatnonzero(~is_open))))
    else:
        rows = np.flatnonzero(is_open)
    return rows[np.argsort(matrix.numbers[rows], kind="stable")]


def _scan(matrix: Matrix, vectors: PassageVectors, probes: Sequence[Probe], closed: Ints) -> list[Ints]:
    roughly = matrix.size > EXACT_ROWS
    directions = np.array([probe.direction for probe in probes], np.float32)
    chosen = []
    for probe, scores in zip(probes, vectors.closeness(directions, roughly=roughly), strict=True):
        scores += (by_terms := matrix.weighted_sum(probe.columns, probe.weights))
        scores[closed] = -np.inf
        rows = matrix.best_passages(scores, probe.depth * (SHORT_LIST if roughly else 1))
        if roughly:
            exact = by_terms[rows] + vectors.of_rows(rows) @ probe.direction
            rows = matrix.best_passages(exact, probe.depth, rows)
        chosen.append(rows)
    return chosen
