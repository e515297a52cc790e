"""Documents and queries as features: rows of the matrix, with their vectors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from searchapp.retrieval.base import (
    SAMPLED_DOCUMENTS,
    FeatureSource,
    sample_key,
)
from searchapp.retrieval.local.lookup import Lookup
from searchapp.retrieval.local.vectors import PassageVectors
from searchapp.scoring.arrays import Ints, locate, top_k, unit
from searchapp.scoring.features import Features, Vocabulary
from searchapp.store import Store
from searchapp.text.query import Query
from searchapp.text.terms import Keys, TermCounts, one_row


class LocalFeatures(FeatureSource):
    def __init__(self, store: Store, lookup: Lookup, vectors: PassageVectors) -> None:
        super().__init__(store, lookup.analyzer)
        self._lookup, self.vectors = lookup, vectors
        self._matrix = matrix = lookup.matrix
        self.vocabulary = Vocabulary(matrix.keys, matrix.kinds, matrix.frequency, matrix.idf, matrix.size)
        self.embedding_dims = vectors.embedding_dims

    @cached_property
    def sample(self) -> Features:
        numbers = np.flatnonzero(self._lookup.facet_table.shown)
        numbers = numbers[top_k(sample_key(numbers).astype(float), SAMPLED_DOCUMENTS)]
        rows, counts = self._matrix.rows_of(numbers)
        rows = rows[np.cumsum(counts) - 1 - numbers % np.maximum(counts, 1)] if counts.all() else rows
        return self.of_passages(rows)

    def of_passages(self, rows: Ints) -> Features:
        matrix = self._matrix
        lengths = matrix.lengths[rows] / matrix.mean_length
        return Features(matrix.numbers[rows], matrix.counts(rows), lengths, self.vectors.of_rows(rows))

    def of_documents(self, numbers: Sequence[int]) -> Features:
        rows, counts = self._matrix.rows_of(np.array(numbers, np.intp))
        passages = self.of_passages(rows)
        if (counts == 1).all():
            return passages
        parts = (np.ones(len(rows), np.float32), np.arange(len(rows)), np.cumsum([0, *counts]))
        summing = sparse.csr_array(parts, shape=(len(numbers), len(rows)))
        vectors = unit(summing @ passages.vectors)
        return Features(np.array(numbers), summing @ passages.counts, summing @ passages.lengths, vectors)

    def of_queries(self, queries: Sequence[Query]) -> Features:
        keys = self._matrix.keys
        counts = [sparse.csr_array((0, len(keys)), dtype=np.float32)]
        vectors = np.zeros((len(queries), self.vectors.dimensions), np.float32)
        for place, terms in enumerate(map(self._lookup.query_terms, queries)):
            columns, known = locate(keys, terms.keys)
            counts.append(one_row(terms.counts.data[known], columns, len(keys)))
            vectors[place] = self.vectors.of_query(terms, queries[place].wanted_text)
        ones = np.ones(len(queries), np.float32)
        return Features(np.zeros(len(queries), np.intp), sparse.vstack(counts, format="csr"), ones, vectors)

    def _columns(self, keys: Keys) -> Ints:
        return locate(self._matrix.keys, keys)[0]

    def _term_counts(self, numbers: Sequence[int]) -> TermCounts:
        indexed = [number if number < len(self._matrix.row_counts) else 0 for number in numbers]
        return TermCounts(self._matrix.keys, self.of_documents(indexed).counts.astype(np.float32))
