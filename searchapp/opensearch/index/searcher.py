"""One generation of the search index, and the requests that a snapshot makes of it."""

import re
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from cachetools import LRUCache
from more_itertools import chunked

from searchapp.opensearch.client import RESULT_WINDOW, Client
from searchapp.opensearch.dsl import Json, all_of, any_of, bounded, bucket_counts, one_of, only, row_of
from searchapp.opensearch.index.postings import TermRow
from searchapp.opensearch.index.query import best_passage, term_query
from searchapp.opensearch.ledger import Generation

CACHED_TERMS = 4_000_000  # of documents' rows, at ten bytes each
_FETCHED = 500
_SAMPLED_DOCUMENTS = 2000  # of each shard, for listing words
_LISTED_WORDS = 50


class Searcher:
    """Sees no document that came after its generation, although an import may be adding them."""

    def __init__(self, client: Client, generation: Generation) -> None:
        self._client, self._index = client, generation.name
        self._present = bounded("number", lte=generation.last_number)
        self._cache: LRUCache[int, TermRow] = LRUCache(CACHED_TERMS, _weight)
        self._caching = threading.Lock()

    def _confined(self, query: Json) -> Json:
        return {"bool": {"must": query, "filter": self._present}}

    def search(self, query: Json, **body: object) -> Json:
        return self._client.search(self._index, {"query": self._confined(query), **body})

    def scan(self, query: Json, order: Sequence[object], limit: int) -> Iterator[Json]:
        parts = only("number", "passage_count", "end") | {"track_scores": "_score" in order}
        return self._client.scan(self._index, self._confined(query), parts, order=order, limit=limit)

    def top(self, query: Json, count: int) -> list[Json]:
        """By score alone, which lets OpenSearch skip what cannot compete."""
        return self._hits(query, min(count, RESULT_WINDOW), "number", "passage_count")

    def _hits(self, query: Json, size: int, *fields: str) -> list[Json]:
        return list(map(row_of, self.search(query, size=size, **only(*fields))["hits"]["hits"]))

    def rows(self, numbers: Collection[int]) -> dict[int, TermRow]:
        """Whole documents. The latest are remembered, since each round asks for much the same."""
        with self._caching:
            rows = {number: self._cache[number] for number in numbers if number in self._cache}
        for chunk in chunked(set(numbers) - rows.keys(), _FETCHED):
            hits = self._hits(one_of("number", chunk), len(chunk), "number", "packed")
            fetched = {hit["number"]: TermRow.unpack(hit["packed"]) for hit in hits}
            with self._caching:
                self._cache.update(row for row in fetched.items() if _weight(row[1]) <= CACHED_TERMS)
            rows |= fetched
        return rows

    def passage_rows(self, hits: Sequence[Json], clauses: list[Json]) -> dict[int, TermRow]:
        """The passage of each hit that scores highest."""
        rows = self.rows([hit["number"] for hit in hits if hit["passage_count"] == 1])
        long = self.best_passages(hits, clauses, "packed")
        return rows | {number: TermRow.unpack(passage["packed"]) for number, passage in long.items()}

    def best_passages(self, hits: Sequence[Json], clauses: list[Json], *fields: str) -> dict[int, Json]:
        """These fields of the passage that scores highest, in each hit that has several."""
        inner = {"size": 1, "_source": False, "docvalue_fields": [f"passages.{name}" for name in fields]}
        nested = best_passage({"bool": {"filter": {"match_all": {}}, "should": clauses}}, inner_hits=inner)
        passages = {}
        for chunk in chunked((hit["number"] for hit in hits if hit["passage_count"] > 1), _FETCHED):
            query = {"bool": {"must": nested, "filter": one_of("number", chunk)}}
            for hit in self.search(query, size=len(chunk), _source=False)["hits"]["hits"]:
                passage = row_of(hit["inner_hits"]["passages"]["hits"]["hits"][0])
                passages[int(hit["_id"])] = {name: passage[f"passages.{name}"] for name in fields}
        return passages

    def frequencies(self, keys: Sequence[int]) -> list[int]:
        """How many passages have each term. It reads all their postings, so it is for rare terms."""
        if not keys:
            return []
        clauses = [term_query(key) for key in keys]
        each = {"nested": {"path": "passages"}, "aggs": {"each": {"filters": {"filters": clauses}}}}
        answer = self.search(all_of(best_passage(any_of(*clauses))), size=0, aggs={"passages": each})
        return [bucket["doc_count"] for bucket in answer["aggregations"]["passages"]["each"]["buckets"]]

    def expand(self, pattern: str) -> Counter[str]:
        """The commonest words that a wildcard stands for, among some of the documents that have any."""
        fitting = re.sub(r"[^\w*?]", r"\\\g<0>", pattern).replace("?", ".").replace("*", ".*")
        words = {"field": "words", "include": fitting, "size": _LISTED_WORDS, "execution_hint": "map"}
        sample = {"sampler": {"shard_size": _SAMPLED_DOCUMENTS}, "aggs": {"words": {"terms": words}}}
        answer = self.search({"wildcard": {"words": pattern}}, size=0, aggs={"sample": sample})
        return bucket_counts(answer["aggregations"]["sample"]["words"])

    def beginning_with(self, prefix: str) -> Counter[str]:
        return self.expand(f"{prefix}*") if prefix.isalnum() else Counter()

    def similar(self, word: str) -> Counter[str]:
        """The words within two edits that begin with the same letter."""
        near = {"field": "words", "size": 20, "suggest_mode": "always", "min_word_length": 3}
        suggest = {"near": {"text": word, "term": near}}
        entries = self.search({"match_none": {}}, size=0, suggest=suggest)["suggest"]["near"]
        return Counter({option["text"]: option["freq"] for entry in entries for option in entry["options"]})


def _weight(row: TermRow) -> int:
    return len(row.keys) + len(row.vector)
