"""Term weights: BM25 for matching words, TF-IDF for comparing documents."""

import numpy as np
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints, with_values
from searchapp.text.terms import Keys, Kind, TermCounts, kinds, plain

K1 = 1.2
B = 0.6

# By `Kind`: word, stop word, character, pair of characters, pair of words, pair with a stop word;
# word of a title, whole keyword, search-only term.
QUERY_WEIGHTS = np.array([1, 0.01, 1, 0.05, 0.05, 0.05, 0, 0, 0.5], np.float32)
MODEL_WEIGHTS = np.array([1, 0.7, 0.7, 0.7, 0.7, 0.5, 1, 1, 0], np.float32)

HEADINGS_SHARE = 0.25  # of a row's squared length


def idf(document_frequency: Ints, size: int) -> Floats:
    return np.log1p((size - document_frequency + 0.5) / (document_frequency + 0.5)).astype(np.float32)


def query_weights(query: TermCounts) -> Floats:
    return query.counts.data * QUERY_WEIGHTS[kinds(query.keys)]


def saturation(counts: sparse.csr_array, relative_lengths: Floats) -> Floats:
    """BM25's term-frequency factor, between 0 and 1, for each stored count."""
    damping = np.repeat((K1 * (1 - B + B * relative_lengths)).astype(np.float32), np.diff(counts.indptr))
    damping += counts.data
    return np.divide(counts.data, damping, out=damping)


def _damped(counts: sparse.csr_array, weights: Floats) -> Floats:
    values = np.log(counts.data, dtype=np.float32)
    values += 1
    values *= weights
    return values


def _lengths(counts: sparse.csr_array, squares: Floats) -> Floats:
    return np.sqrt(with_values(counts, squares).sum(axis=1))


def sublinear(counts: sparse.csr_array, weights: Floats) -> tuple[Floats, Floats]:
    """Each stored count as (1 + log count) times its weight, in unit rows; and the rows' lengths before."""
    values = _damped(counts, weights)
    lengths = _lengths(counts, values * values)
    values /= np.repeat(np.maximum(lengths, 1e-12), np.diff(counts.indptr))
    return values, lengths


def by_fields(counts: sparse.csr_array, weights: Floats, headings: Ints) -> tuple[Floats, Floats]:
    """Like `sublinear`, but the title and keywords have a fixed share of a row, however long its text is.

    `headings` are their places among the stored counts. The lengths are those of the text.
    """
    values, rows = _damped(counts, weights), np.searchsorted(counts.indptr, headings, "right") - 1
    apart, values[headings] = values[headings], 0
    lengths = _lengths(counts, values * values)
    heading_lengths = np.sqrt(np.bincount(rows, apart * apart, len(lengths)))
    scales = np.sqrt(1 - HEADINGS_SHARE * (heading_lengths > 0)) / np.maximum(lengths, 1e-12)
    values *= np.repeat(scales.astype(np.float32), np.diff(counts.indptr))
    values[headings] = apart * HEADINGS_SHARE**0.5 / np.maximum(heading_lengths[rows], 1e-12)
    return values, lengths


def tf_idf(counts: sparse.csr_array, term_weights: Floats) -> sparse.csr_array:
    return with_values(counts, sublinear(counts, term_weights[counts.indices])[0])


def text_lengths(counts: sparse.csr_array, keys: Keys) -> Floats:
    """A row's length for BM25: its words and Chinese characters."""
    return counts @ np.isin(kinds(plain(keys)), [Kind.WORD, Kind.CHARACTER]).astype(np.float32)
