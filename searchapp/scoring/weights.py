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
MODEL_WEIGHTS = np.array([1, 0.7, 0.7, 0.7, 0.7, 0.5, 1, 1, 1], np.float32)

HEADINGS_SHARE = 0.25  # of a row's squared length
_FIELD_OF_KIND = np.array([0, 0, 0, 0, 0, 0, 1, 1, 2])  # text, headings, names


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


def by_fields(counts: sparse.csr_array, weights: Floats, kinds: Ints) -> tuple[Floats, Floats]:
    """Each stored count as (1 + log count) times its weight; and the length that each row's text had.

    A row has unit length, of which the title and keywords have a fixed share, however long its text is.
    Search-only terms are scaled like the text, and add nothing to the length.
    """
    values, size = _damped(counts, weights), 3 * counts.shape[0]
    fields = np.repeat(np.arange(0, size, 3), np.diff(counts.indptr))
    fields += _FIELD_OF_KIND.take(kinds)
    text, headings, names = np.sqrt(np.bincount(fields, values * values, size)).reshape(-1, 3).T
    text_share = 1 - HEADINGS_SHARE * (headings > 0)
    shares = np.column_stack([text_share, 1 - text_share, text_share])
    lengths = np.column_stack([text, headings, np.maximum(text, names)])
    values *= (np.sqrt(shares) / np.maximum(lengths, 1e-12)).astype(np.float32).take(fields)
    return values, text.astype(np.float32)


def sublinear(counts: sparse.csr_array, weights: Floats) -> tuple[Floats, Floats]:
    """Each stored count as (1 + log count) times its weight, in unit rows; and the rows' lengths before."""
    values = _damped(counts, weights)
    lengths = np.sqrt(with_values(counts, values * values).sum(axis=1))
    values /= np.repeat(np.maximum(lengths, 1e-12), np.diff(counts.indptr))
    return values, lengths


def tf_idf(counts: sparse.csr_array, term_weights: Floats) -> sparse.csr_array:
    return with_values(counts, sublinear(counts, term_weights[counts.indices])[0])


def text_lengths(counts: sparse.csr_array, keys: Keys) -> Floats:
    """A row's length for BM25: its words and Chinese characters."""
    return counts @ np.isin(kinds(plain(keys)), [Kind.WORD, Kind.CHARACTER]).astype(np.float32)
