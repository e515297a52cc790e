"""Rank a query's matches: by BM25 and by their embeddings together."""

import numpy as np

from searchapp.feedback import signals
from searchapp.retrieval.local.facets import Mask
from searchapp.retrieval.local.matrix import Matrix
from searchapp.scoring import cross_language
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.text.terms import TermCounts, kinds

# A passage without the query's words matches if it is this alike, and among the most alike.
MIN_COSINE = 0.35
MAX_MATCHES = 100


def closest_rows(likeness: Floats, allowed: Mask) -> Ints:
    """The passages that match by `likeness`, which is each one's cosine with the query."""
    return top_k(np.where(allowed & (likeness >= MIN_COSINE), likeness, -np.inf), MAX_MATCHES)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / max(float(values.std()), 1e-6)


def blended(matrix: Matrix, query: TermCounts, bm25: Floats, likeness: Floats, closest: Ints) -> Floats:
    """Scores for every passage, blended as on a session's first page."""
    likeness = _standardised(likeness)
    scores = signals.query.weight * _standardised(bm25) + signals.query_embedding.weight * likeness
    rows = np.union1d(closest, top_k(likeness, MAX_MATCHES))
    chinese = cross_language.in_chinese(query.counts, kinds(query.keys))[0]
    foreign = cross_language.in_chinese(matrix.counts(rows), matrix.kinds) != chinese
    scores[rows] = cross_language.transfer_scores(scores[rows], likeness[rows], foreign.astype(np.float32))
    return scores - scores.min()
