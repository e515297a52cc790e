"""All that reads the Whoosh shards. If one proves unreadable when it is asked, a new index answers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from searchapp.retrieval.local.facets import FacetTable, Mask
from searchapp.retrieval.local.matcher import LocalMatcher
from searchapp.retrieval.local.matrix import Matrix
from searchapp.retrieval.local.whoosh_index import Shard, UnreadableIndexError
from searchapp.retrieval.query_terms import scoring_terms
from searchapp.text.analyzer import Analyzer, is_chinese
from searchapp.text.query import Node, Query
from searchapp.text.terms import TermCounts, word_key

# A word worth suggesting is in one of a few shards spread over the collection.
_SHARDS = 4
_SCANNED_WORDS = 2000

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Lookup:
    matrix: Matrix
    facet_table: FacetTable
    analyzer: Analyzer
    rebuilt: Callable[[], "Lookup"]

    def match(self, node: Node) -> Mask:
        shown, found = self.facet_table.shown, self._ask(lambda lookup: lookup.matcher().match(node))
        # A new index may know more documents, or fewer.
        return shown & np.pad(found[: len(shown)], (0, max(len(shown) - len(found), 0)))

    def query_terms(self, query: Query) -> TermCounts:
        # One matcher, so that all the wildcards share its limit on work.
        return self._ask(lambda lookup: scoring_terms(self.analyzer, query, lookup.matcher().expand))

    def beginning_with(self, prefix: str) -> Counter[str]:
        words = self._in_some_shards(lambda shard: shard.expand(prefix, _SCANNED_WORDS))
        if is_chinese(prefix):  # Whoosh lists these words, and the matrix counts them
            counts = self.matrix.frequency_of(list(map(word_key, words))).tolist()
            return +Counter(dict(zip(words, counts, strict=True)))
        return words

    def similar(self, word: str) -> Counter[str]:
        return self._in_some_shards(lambda shard: shard.similar(word, edits=2))

    def _in_some_shards(self, find: Callable[[Shard], Counter[str]]) -> Counter[str]:
        def summed(shards: list[Shard]) -> Counter[str]:
            return sum(map(find, shards[:: max(len(shards) // _SHARDS, 1)]), Counter[str]())

        return self._ask(lambda lookup: summed(lookup.matrix.shards))

    def _ask(self, question: Callable[["Lookup"], _Answer]) -> _Answer:
        try:
            return question(self)
        except UnreadableIndexError:
            return question(self.rebuilt())

    def matcher(self) -> LocalMatcher:
        return LocalMatcher(self.matrix, self.facet_table, self.analyzer)
