"""Documents and queries as features, in a table of columns of fixed size, however many terms there are."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from searchapp.opensearch.index.postings import TermRow, all_counts, all_keys
from searchapp.opensearch.index.query import MAX_SCORED_TERMS
from searchapp.opensearch.index.searcher import Searcher
from searchapp.opensearch.index.statistics import Statistics
from searchapp.retrieval.base import SAMPLED_DOCUMENTS, FeatureSource
from searchapp.retrieval.query_terms import scoring_terms
from searchapp.scoring.arrays import Ints, locate
from searchapp.scoring.features import Features, Vocabulary
from searchapp.scoring.weights import idf
from searchapp.store import Store
from searchapp.text.query import Query
from searchapp.text.terms import Keys, Kind, TermCounts, kinds, plain, with_search_only

SPARE = 1_000_000
_SHARED = 16_381  # a prime, since some keys are code points


class ColumnTable:
    """First come the terms that the sample counted, then spare columns, then some that each kind shares.

    A rarer term gets a spare column when it is met in something that models learn from. In a candidate it
    counts only towards a length, so a shared column does as well.
    """

    def __init__(self, statistics: Statistics, passages: int) -> None:
        self._counted, self._dimensions = statistics.keys, statistics.space.axes.shape[1]
        self._first_shared = len(statistics.keys) + SPARE
        keys = np.concatenate([statistics.keys, np.zeros(SPARE + len(Kind) * _SHARED, np.int64)])
        own_kinds = kinds(keys).astype(np.int8)
        own_kinds[self._first_shared :] = np.repeat(list(Kind), _SHARED)
        # A term is rarer in the rest of the collection than in the sample that brought it to notice.
        sampled = np.pad(statistics.frequency, (0, len(keys) - len(statistics.keys)), constant_values=1)
        rest = max(passages / max(statistics.size, 1) - 1, 0)
        frequency = np.rint(sampled + (sampled - 0.5) * rest).clip(max=max(passages, 1)).astype(np.int32)
        self.vocabulary = Vocabulary(keys, own_kinds, frequency, idf(frequency, max(passages, 1)), passages)
        self._met: tuple[Keys, Ints] = np.zeros(0, np.int64), np.zeros(0, np.int32)
        self._adding = threading.Lock()

    @property
    def is_full(self) -> bool:
        return len(self._met[0]) >= SPARE

    def is_counted(self, keys: Keys) -> np.ndarray:
        return locate(self._counted, keys)[1]

    def of(self, keys: Keys, *, lasting: bool) -> Ints:
        """With `lasting`, each has a column of its own while there is room."""
        columns = (self._first_shared + kinds(keys) * _SHARED + keys % _SHARED).astype(np.int32)
        places, counted = locate(self._counted, keys)
        columns[counted] = places
        rare = np.flatnonzero(~counted)
        met, their_columns = self._add(keys[rare]) if lasting else self._met
        places, known = locate(met, keys[rare])
        columns[rare[known]] = their_columns[places]
        return columns

    def features(self, numbers: Sequence[int], rows: Sequence[TermRow], *, lasting: bool) -> Features:
        counts = all_counts(rows, self.of(all_keys(rows), lasting=lasting), len(self.vocabulary.keys))
        counts.sum_duplicates()
        lengths = np.array([row.length for row in rows], np.float32)
        vectors = np.array([row.vector for row in rows], np.float32).reshape(-1, self._dimensions)
        return Features(np.array(numbers, np.intp), counts, lengths, vectors)

    def _add(self, keys: Keys) -> tuple[Keys, Ints]:
        with self._adding:
            met, columns = self._met
            new = np.unique(keys[~locate(met, keys)[1]])[: SPARE - len(met)]
            if len(new):
                given, places = len(self._counted) + len(met) + np.arange(len(new)), np.searchsorted(met, new)
                self.vocabulary.keys[given], self.vocabulary.kinds[given] = new, kinds(new)
                # A search-only term is as common as its plain one.
                originals, counted = locate(self._counted, plain(new))
                for figures in (self.vocabulary.frequency, self.vocabulary.idf):
                    figures[given[counted]] = figures[originals]
                self._met = np.insert(met, places, new), np.insert(columns, places, given)
            return self._met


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
        any_passage = {"function_score": {"random_score": {"seed": 0, "field": "passages.end"}}}
        rows = self._searcher.passage_rows(hits, [any_passage])
        numbers = [hit["number"] for hit in hits if hit["number"] in rows]
        return self.columns.features(numbers, [rows[number] for number in numbers], lasting=True)

    def of_documents(self, numbers: Sequence[int]) -> Features:
        return self.columns.features(numbers, self._rows(numbers), lasting=True)

    def of_queries(self, queries: Sequence[Query]) -> Features:
        counted = [with_search_only(self.query_terms(query)[0]) for query in queries]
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
        keys, columns = np.unique(plain(all_keys(rows)), return_inverse=True)
        counts = all_counts(rows, columns.astype(np.int32), len(keys))
        counts.sum_duplicates()
        return TermCounts(keys, counts)
