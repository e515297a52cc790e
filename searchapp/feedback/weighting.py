"""Term weights: BM25 for matching words, TF-IDF for comparing documents."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.text.terms import TermCounts, kinds

Floats = NDArray[np.float32]
Ints = NDArray[np.integer]

K1 = 1.2
B = 0.6
_STRIDE = 16

# By `Kind`: word, stop word, character, pair of characters, pair of words, pair with a stop word.
QUERY_WEIGHTS = np.array([1, 0.01, 1, 0.05, 0.05, 0.05], np.float32)
MODEL_WEIGHTS = np.array([1, 0.7, 0.7, 0.7, 0.7, 0.5], np.float32)


def idf(document_frequency: Ints, size: int) -> Floats:
    return np.log1p((size - document_frequency + 0.5) / (document_frequency + 0.5)).astype(np.float32)


def query_weights(query: TermCounts) -> Floats:
    return query.counts.data * QUERY_WEIGHTS[kinds(query.keys)]


def saturation(counts: sparse.csr_array, relative_lengths: Floats) -> Floats:
    """BM25's term-frequency factor, between 0 and 1, for each stored count."""
    damping = np.repeat((K1 * (1 - B + B * relative_lengths)).astype(np.float32), np.diff(counts.indptr))
    damping += counts.data
    return np.divide(counts.data, damping, out=damping)


def with_values(matrix: sparse.csr_array, values: NDArray[np.generic]) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def sublinear(counts: sparse.csr_array, weights: Floats) -> tuple[Floats, Floats]:
    """Each stored count as (1 + log count) times its weight, in unit rows; and the rows' lengths before."""
    values = np.log(counts.data, dtype=np.float32)
    values += 1
    values *= weights
    lengths = np.sqrt(with_values(counts, values * values).sum(axis=1))
    values /= np.repeat(np.maximum(lengths, 1e-12), np.diff(counts.indptr))
    return values, lengths


def tf_idf(counts: sparse.csr_array, term_weights: Floats) -> sparse.csr_array:
    return with_values(counts, sublinear(counts, term_weights[counts.indices])[0])


def unit(vectors: Floats) -> Floats:
    """Each row scaled to unit length. A row of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def best(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The places of the highest finite scores, highest first. Ties keep their order."""
    if count and len(scores) > 4 * _STRIDE * count:
        places = _contenders(scores, count)
        return places[_best(scores[places], count)]
    return _best(scores, count)


def _contenders(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """Places that include those of the highest `count`, which do at least as well as a sample's highest."""
    return np.flatnonzero(scores >= np.partition(scores[::_STRIDE], -count)[-count])


def _best(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    floor = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    above = np.flatnonzero(scores > floor)
    if floor > -np.inf:
        above = np.concatenate([above, np.flatnonzero(scores == floor)[: count - len(above)]])
    return above[np.argsort(-scores[above], kind="stable")][:count]
