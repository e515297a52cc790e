"""Rank a query's matches: by BM25 and by their embeddings together."""

import numpy as np

from searchapp.feedback import signals
from searchapp.retrieval.local.facets import Mask
from searchapp.retrieval.local.matrix import Matrix
from searchapp.scoring import cross_language
from searchapp.scoring.arrays import Floats, top_k
from searchapp.text.terms import TermCounts, kinds

# A passage without the query's words matches if it is this alike, and among the most alike.
MIN_COSINE = 0.35
MAX_MATCHES = 100


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / max(float(values.std()), 1e-6)


def hybrid_search(
    matrix: Matrix, query: TermCounts, bm25: Floats, likeness: Floats, allowed: Mask
) -> tuple[Mask, Floats]:
    """The allowed documents that match by `likeness`, which is each passage's cosine with the query; and
    scores for every passage, blended as on a session's first page.
    """
    close = allowed[matrix.numbers] & (likeness >= MIN_COSINE)
    closest, matches = top_k(np.where(close, likeness, -np.inf), MAX_MATCHES), np.zeros_like(allowed)
    matches[matrix.numbers[closest]] = True
    likeness = _standardised(likeness)
    scores = signals.query.weight * _standardised(bm25) + signals.query_embedding.weight * likeness
    rows = np.union1d(closest, top_k(likeness, MAX_MATCHES))
    chinese = cross_language.in_chinese(query.counts, kinds(query.keys))[0]
    foreign = cross_language.in_chinese(matrix.counts(rows), matrix.kinds) != chinese
    scores[rows] = cross_language.transfer_scores(scores[rows], likeness[rows], foreign.astype(np.float32))
    return matches, scores - scores.min()
