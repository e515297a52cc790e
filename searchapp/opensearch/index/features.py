"""Documents and queries as features, from the rows that OpenSearch keeps for each document."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from searchapp.opensearch.index.columns import ColumnTable
from searchapp.opensearch.index.postings import TermRow, all_counts, all_keys
from searchapp.opensearch.index.query import MAX_SCORED_TERMS
from searchapp.opensearch.index.searcher import Searcher
from searchapp.opensearch.index.statistics import Statistics
from searchapp.retrieval.base import SAMPLED_DOCUMENTS, FeatureSource
from searchapp.retrieval.query_terms import scoring_terms
from searchapp.scoring.arrays import Ints
from searchapp.scoring.features import Features
from searchapp.store import Store
from searchapp.text.query import Query
from searchapp.text.terms import Keys, TermCounts


class OpenSearchFeatures(FeatureSource):
    def __init__(self, store: Store, searcher: Searcher, statistics: Statistics, passages: int) -> None:
        super().__init__(store, statistics.analyzer)
        self._searcher, self._space = searcher, statistics.space
        self.columns = ColumnTable(statistics, passages)
        self.vocabulary = self.columns.vocabulary
        self.query_terms = lru_cache(maxsize=256)(self._count_query)
        self._absent = TermRow.empty(statistics.space.axes.shape[1])

    @cached_property
    def sample(self) -> Features:
        hits = list(self._searcher.scan({"match_all": {}}, [{"lot": "desc"}], SAMPLED_DOCUMENTS))
        rows = self._searcher.passage_rows(
            hits, [{"function_score": {"random_score": {"seed": 0, "field": "passages.end"}}}]
        )
        numbers = [hit["number"] for hit in hits if hit["number"] in rows]
        return self.columns.features(numbers, [rows[number] for number in numbers], lasting=True)

    def of_documents(self, numbers: Sequence[int]) -> Features:
        return self.columns.features(numbers, self._rows(numbers), lasting=True)

    def of_queries(self, queries: Sequence[Query]) -> Features:
        counted = [self.query_terms(query)[0] for query in queries]
        rows = [TermRow((0, 0), 1, t.keys, t.counts.toarray()[0], self._space.project(t)[0]) for t in counted]
        return self.columns.features([0] * len(rows), rows, lasting=True)

    def _count_query(self, query: Query) -> tuple[TermCounts, Ints]:
        """Those of its terms that some passage has, and how many do."""
        terms = scoring_terms(self._analyzer, query, self._searcher.expand)
        frequency = self.frequency_of(terms.keys)
        present = np.flatnonzero(frequency)
        return TermCounts(terms.keys[present], terms.counts[:, present]), frequency[present]

    def frequency_of(self, terms: Sequence[int] | Keys) -> Ints:
        """The sample speaks for common terms, and OpenSearch counts the rare ones."""
        keys = np.array(terms, np.int64)
        frequency = self.vocabulary.frequency[self.columns.of(keys, lasting=False)]
        rare = np.flatnonzero(~self.columns.is_counted(keys))[:MAX_SCORED_TERMS]
        frequency[rare] = self._searcher.frequencies(keys[rare].tolist())
        return frequency

    def _rows(self, numbers: Sequence[int]) -> list[TermRow]:
        found = self._searcher.rows(numbers)
        return [found.get(number, self._absent) for number in numbers]

    def _columns(self, keys: Keys) -> Ints:
        return self.columns.of(keys, lasting=True)

    def _term_counts(self, numbers: Sequence[int]) -> TermCounts:
        rows = self._rows(numbers)
        keys, columns = np.unique(all_keys(rows), return_inverse=True)
        return TermCounts(keys, all_counts(rows, columns.astype(np.int32), len(keys)))
