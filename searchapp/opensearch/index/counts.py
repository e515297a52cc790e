"""Totals and facet counts.

Counting reads every match. Each round of a session asks for the same scope without its marked documents,
so the scope is counted once, and the marked ones are taken off.
"""

import json
from collections import Counter
from dataclasses import replace
from functools import lru_cache

from searchapp.opensearch.client import Json, all_of, bucket_counts
from searchapp.opensearch.index.query import QueryBuilder, filter_queries
from searchapp.opensearch.index.searcher import Searcher
from searchapp.records import FACETS
from searchapp.retrieval.base import Facets, Scope, in_facet_order
from searchapp.text.analyzer import Analyzer

FACET_VALUES = 1000
_MOST_VALUES = 20_000  # of each of the three facets, within OpenSearch's 65,535 buckets
_REMEMBERED = 64


def _split(scope: Scope) -> tuple[Scope, Scope]:
    """The scope with nothing left out, and what it leaves out."""
    whole = replace(scope, without=())
    return whole, replace(whole, among={n for n in scope.without if scope.among is None or n in scope.among})


class Counts:
    def __init__(self, searcher: Searcher, analyzer: Analyzer) -> None:
        self._searcher, self._analyzer = searcher, analyzer
        self._remembered = lru_cache(_REMEMBERED)(lambda request: searcher.search(**json.loads(request)))

    def _ask(self, scope: Scope, query: Json, **options: object) -> Json:
        if scope.among is not None:  # quick, and seldom asked twice
            return self._searcher.search(query, size=0, **options)
        return self._remembered(json.dumps({"query": query, "size": 0, **options}))

    def total(self, scope: Scope) -> int:
        if scope.without:
            whole, left_out = _split(scope)
            return max(self.total(whole) - self.total(left_out), 0)
        answer = self._ask(scope, QueryBuilder(self._analyzer).scope(scope), track_total_hits=True)
        return answer["hits"]["total"]["value"]

    def facets(self, scope: Scope) -> Facets:
        """The commonest values of each."""
        whole, left_out = _split(scope)
        counts = self._values(whole, FACET_VALUES)
        if scope.without:
            counts = {
                name: counts[name] - less for name, less in self._values(left_out, _MOST_VALUES).items()
            }
        return {name: in_facet_order(name, counts[name].items()) for name in FACETS}

    def _values(self, scope: Scope, size: int) -> dict[str, Counter[str]]:
        filters = filter_queries(scope.filters)
        aggregations = {
            name: {
                "filter": all_of(*(query for other, query in filters.items() if other != name)),
                "aggs": {"values": {"terms": {"field": name, "size": size}}},
            }
            for name in FACETS
        }
        answer = self._ask(scope, QueryBuilder(self._analyzer).unfiltered(scope), aggs=aggregations)
        return {name: bucket_counts(answer["aggregations"][name]["values"]) for name in FACETS}
