"""Rank a query's matches: by BM25 and, in an embedded collection, by meaning too."""

from typing import NamedTuple

import numpy as np

from searchapp.feedback import signals
from searchapp.retrieval.local.matrix import Matrix
from searchapp.scoring import cross_language
from searchapp.scoring.arrays import Floats, Ints, top_k

# A passage without the query's words matches if it is this alike, and among the most alike.
MEANING_COSINE = 0.35
MEANING_MATCHES = 100


class Alike(NamedTuple):
    """`likeness` is each passage's cosine with the query, and `rows` are those that match by it."""

    likeness: Floats
    rows: Ints

    @classmethod
    def among(cls, likeness: Floats, allowed: np.ndarray) -> "Alike":
        close = np.where(allowed & (likeness >= MEANING_COSINE), likeness, -np.inf)
        return cls(likeness, top_k(close, MEANING_MATCHES))


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / max(float(values.std()), 1e-6)


def with_meaning(matrix: Matrix, bm25: Floats, alike: Alike, *, chinese: bool) -> Floats:
    """Scores for every passage, blended as on a session's first page. `chinese` is the query's language."""
    likeness = _standardised(alike.likeness)
    scores = signals.query.weight * _standardised(bm25) + signals.query_embedding.weight * likeness
    rows = np.union1d(alike.rows, top_k(likeness, MEANING_MATCHES))
    foreign = cross_language.in_chinese(matrix.counts(rows), matrix.kinds) != chinese
    scores[rows] = cross_language.transfer_scores(scores[rows], likeness[rows], foreign.astype(np.float32))
    return scores - scores.min()
