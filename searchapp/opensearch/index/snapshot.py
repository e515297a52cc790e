"""A snapshot on OpenSearch. It proposes candidates by their terms, and the same ranker scores them."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from more_itertools import chunked

from searchapp.opensearch.dsl import Json, all_of, any_of, one_of
from searchapp.opensearch.index.facets import MOST_BUCKETS, counting, counts_in, filter_queries
from searchapp.opensearch.index.features import OpenSearchFeatures
from searchapp.opensearch.index.postings import TermRow
from searchapp.opensearch.index.query import QueryBuilder, best_passage, scoring
from searchapp.opensearch.index.searcher import Searcher
from searchapp.opensearch.index.statistics import Statistics
from searchapp.opensearch.ledger import Generation
from searchapp.opensearch.store import OpenSearchStore
from searchapp.records import Filters, Span
from searchapp.retrieval.base import (
    BUILT_IN,
    UNCOUNTED,
    Candidates,
    Counted,
    FacetCounts,
    Found,
    Results,
    Scope,
    Snapshot,
    in_facet_order,
)
from searchapp.retrieval.columns import MOST_VALUES
from searchapp.retrieval.spelling import Speller
from searchapp.scoring.arrays import Floats, top_k
from searchapp.scoring.features import Probe
from searchapp.scoring.weights import idf, query_weights
from searchapp.text.fields import ColumnFields
from searchapp.text.query import Query
from searchapp.text.terms import Keys

DIRECTION_TERMS = 60  # that stand in for a probe's direction in the dense space
_VERBATIM_LENGTH = 100  # a longer one could use up the clauses

_REMEMBERED = 64


class OpenSearchSnapshot(Snapshot):
    """Holds statistics, a table of columns and a cache, each of bounded size.

    Counting reads every match. Each round of a session asks for the same scope without its marked documents,
    so the scope is counted once, and the marked ones are taken off.
    """

    features: OpenSearchFeatures

    def __init__(self, store: OpenSearchStore, generation: Generation, statistics: Statistics) -> None:
        self.generation, self.statistics, self.analyzer = generation, statistics, statistics.analyzer
        self.last_number, self.passages = generation.last_number, generation.passages
        self.is_categorised = generation.is_categorised
        self._searcher = searcher = Searcher(store.client, generation)
        self._remembered = lru_cache(_REMEMBERED)(lambda request: searcher.search(**json.loads(request)))
        self.columns = dict(generation.columns)
        self.fields = ColumnFields(self.columns, lambda n: self._values(Scope(), [n], MOST_VALUES)[n])
        self.features = OpenSearchFeatures(store, searcher, statistics, self.passages)
        self.speller = Speller(searcher.beginning_with, searcher.similar, self.features.frequency_of)

    def _query(self, scope: Scope) -> Json:
        return QueryBuilder(self.analyzer).scope(scope)

    def shown(self, numbers: Iterable[int]) -> set[int]:
        return set(self._searcher.rows(set(numbers)))

    def count(self, scope: Scope) -> int:
        if scope.without:
            whole, left_out = _split(scope)
            return max(self.count(whole) - self.count(left_out), 0)
        return self._ask(scope, self._query(scope), track_total_hits=True)["hits"]["total"]["value"]

    def facets(self, scope: Scope, counted: Counted = BUILT_IN) -> FacetCounts:
        whole, left_out = _split(scope)
        counts = self._values(whole, *counted)
        if scope.without:
            for name, less in self._values(left_out, counted.names, MOST_VALUES).items():
                counts[name] -= less
        if "category" in counts and not self.is_categorised:
            counts["category"].clear()
        return {
            name: in_facet_order(name, own.items()) for name, own in counts.items() if own or name != "topic"
        }

    def _values(self, scope: Scope, names: Sequence[str], size: int) -> dict[str, Counter[str]]:
        filters, query = filter_queries(scope.filters), QueryBuilder(self.analyzer).unfiltered(scope)
        counts: dict[str, Counter[str]] = {}
        for chunk in chunked(names, MOST_BUCKETS // size):
            aggregations = {
                str(place): {
                    "filter": all_of(*(own for other, own in filters.items() if other != name)),
                    "aggs": {"values": counting(name, size)},
                }
                for place, name in enumerate(chunk)
            }
            answers = self._ask(scope, query, aggs=aggregations)["aggregations"]
            counts |= {name: counts_in(name, answers[str(n)]["values"]) for n, name in enumerate(chunk)}
        return counts

    def _ask(self, scope: Scope, query: Json, **options: object) -> Json:
        if scope.among is not None:  # quick, and seldom asked twice
            return self._searcher.search(query, size=0, **options)
        return self._remembered(json.dumps({"query": query, "size": 0, **options}))

    def listed(self, scope: Scope, limit: int) -> list[int]:
        return [hit["number"] for hit in self._searcher.scan(self._query(scope), ["number"], limit)]

    def draw(self, scope: Scope, size: int, seed: int | None = None) -> list[int]:
        seed = secrets.randbits(31) if seed is None else seed
        random = {"function_score": {"random_score": {"seed": seed, "field": "number"}}}
        query = {"bool": {"must": random, "filter": self._query(scope)}}
        return [hit["number"] for hit in self._searcher.top(query, size)]

    def search(
        self,
        query: Query,
        filters: Filters,
        count: int,
        *,
        newest_first: bool = False,
        counted: Counted = UNCOUNTED,
    ) -> Results:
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
        return Results(found, self.count(scope), self.facets(scope, counted))

    def propose(self, probes: Sequence[Probe], scope: Scope) -> Candidates:
        allowed, found = self._query(scope), dict[tuple[int, Span], TermRow]()
        for probe in probes:
            clauses = scoring(*self._as_terms(probe))
            query = {"bool": {"must": best_passage(any_of(*clauses)), "filter": allowed}}
            hits = self._searcher.top(query, probe.depth)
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


def _split(scope: Scope) -> tuple[Scope, Scope]:
    """The scope with nothing left out, and what it leaves out."""
    whole = replace(scope, without=())
    return whole, replace(whole, among={n for n in scope.without if scope.among is None or n in scope.among})
