"""A snapshot on OpenSearch. It proposes candidates by their terms, and the same ranker scores them."""

import secrets
from collections.abc import Iterable, Sequence

import numpy as np

from searchapp.errors import Message
from searchapp.opensearch.client import Json, all_of, any_of, one_of
from searchapp.opensearch.index.counts import Counts
from searchapp.opensearch.index.features import OpenSearchFeatures
from searchapp.opensearch.index.postings import TermRow
from searchapp.opensearch.index.query import QueryBuilder, best_passage, scoring
from searchapp.opensearch.index.searcher import Searcher
from searchapp.opensearch.index.statistics import Statistics
from searchapp.opensearch.ledger import Generation
from searchapp.opensearch.store.store import OpenSearchStore
from searchapp.records import Filters, Span
from searchapp.retrieval.base import Candidates, Facets, Found, Results, Scope, Snapshot
from searchapp.retrieval.spelling import completions, respelled
from searchapp.scoring.arrays import Floats, top_k
from searchapp.scoring.features import Probe
from searchapp.scoring.weights import idf, query_weights
from searchapp.text.query import Query
from searchapp.text.terms import Keys

DIRECTION_TERMS = 60  # that stand in for a probe's direction in the dense space
_VERBATIM_LENGTH = 100  # a longer one could use up the clauses
_BEHIND = Message("Some documents are not indexed yet. If their import was interrupted, run it again.")


def _random() -> Json:
    return {"function_score": {"random_score": {"seed": secrets.randbits(31), "field": "number"}}}


class OpenSearchSnapshot(Snapshot):
    """Holds statistics, a table of columns and a cache, each of bounded size."""

    features: OpenSearchFeatures

    def __init__(self, store: OpenSearchStore, generation: Generation, statistics: Statistics) -> None:
        self.generation, self.statistics, self.analyzer = generation, statistics, statistics.analyzer
        self.last_number, self.passages = generation.last_number, generation.passages
        self.is_categorised, self.is_behind = generation.is_categorised, False
        self._searcher = Searcher(store.client, generation)
        self._counts = Counts(self._searcher, self.analyzer)
        self.features = OpenSearchFeatures(store, self._searcher, statistics, self.passages)

    def _query(self, scope: Scope) -> Json:
        return QueryBuilder(self.analyzer).scope(scope)

    def shown(self, numbers: Iterable[int]) -> set[int]:
        return set(self._searcher.rows(set(numbers)))

    def count(self, scope: Scope) -> int:
        return self._counts.total(scope)

    def listed(self, scope: Scope, limit: int) -> list[int]:
        return [hit["number"] for hit in self._searcher.scan(self._query(scope), ["number"], limit)]

    def draw(self, scope: Scope, size: int) -> list[int]:
        query = {"bool": {"must": _random(), "filter": self._query(scope)}}
        return [hit["number"] for hit in self._searcher.top(query, size)]

    def facets(self, scope: Scope) -> Facets:
        facets = self._counts.facets(scope)
        return facets if self.is_categorised else facets | {"category": {}}

    def complete(self, typed: str, limit: int) -> list[str]:
        return completions(self._searcher.beginning_with, typed, limit)

    def respell(self, text: str) -> str | None:
        return respelled(self.features.frequency_of, self._searcher.similar, text)

    def search(self, query: Query, filters: Filters, count: int, *, newest_first: bool = False) -> Results:
        scope, builder = Scope(query.tree, filters), QueryBuilder(self.analyzer)
        terms, frequency = self.features.query_terms(query)
        weights = query_weights(terms) * idf(frequency, max(self.passages, 1))
        clauses = scoring(terms.keys, weights)
        ranking = [best_passage(any_of(*clauses))]
        if query.verbatim and len(query.verbatim.text) <= _VERBATIM_LENGTH:
            bonus = float(weights.sum())  # more than any passage can score
            ranking.append({"constant_score": {"filter": builder.match(query.verbatim), "boost": bonus}})
        ranked = {"bool": {"filter": builder.scope(scope), "should": ranking}}
        order = [*([{"year": {"order": "desc", "missing": 0}}] if newest_first else []), "_score", "number"]
        hits = list(self._searcher.scan(ranked, order, count))
        long = self._searcher.best_passages(hits, clauses, "start", "end")
        spans = {number: (passage["start"], passage["end"]) for number, passage in long.items()}
        found = [Found(h["number"], h["score"], spans.get(h["number"], (0, h["end"]))) for h in hits]
        return Results(found, self.count(scope), self.facets(scope), [_BEHIND] if self.is_behind else [])

    def propose(self, probes: Sequence[Probe], scope: Scope) -> Candidates:
        allowed, found = self._query(scope), dict[tuple[int, Span], TermRow]()
        for probe in probes:
            clauses = scoring(*self._as_terms(probe))
            hits = self._searcher.top(
                {"bool": {"must": best_passage(any_of(*clauses)), "filter": allowed}}, probe.depth
            )
            if missing := probe.depth - len(hits):  # documents that have none of the terms
                others = all_of(allowed, but=[one_of("number", [hit["number"] for hit in hits])])
                hits += self._searcher.scan(others, ["number"], missing)
            for number, row in self._searcher.passage_rows(hits, clauses).items():
                found[number, row.span] = row
        numbers, rows = [number for number, _ in sorted(found)], [found[place] for place in sorted(found)]
        spans = np.array([row.span for row in rows], np.int32).reshape(-1, 2)
        return Candidates(self.features.columns.features(numbers, rows, lasting=False), spans)

    def _as_terms(self, probe: Probe) -> tuple[Keys, Floats]:
        """OpenSearch has no negative weights. Those count when the candidates are ranked."""
        pull = self.statistics.as_terms(probe.direction)
        strongest = top_k(pull, DIRECTION_TERMS)
        both = self.features.vocabulary.keys[probe.columns], self.statistics.space.keys[strongest]
        keys, places = np.unique(np.concatenate(both), return_inverse=True)
        weights = np.bincount(places, np.concatenate([probe.weights, pull[strongest]]), len(keys))
        return keys, weights.astype(np.float32)
