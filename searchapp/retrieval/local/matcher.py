"""Decide which documents match a query tree.

Whoosh answers words, fields and wildcards. The matrix answers Chinese, which matches inside words,
and words too common for Whoosh to list quickly. A phrase's candidates are confirmed against the text.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import or_
from typing import TypeVar

import numpy as np

from searchapp.retrieval import query_terms
from searchapp.retrieval.local.columns import Columns, Mask
from searchapp.retrieval.local.facets import FacetTable
from searchapp.retrieval.local.matrix import Matrix
from searchapp.retrieval.local.whoosh_index import Shard, Spread, UnreadableIndexError
from searchapp.retrieval.query_terms import scoring_terms, too_broad
from searchapp.scoring.arrays import Ints
from searchapp.text.analyzer import Analyzer, is_chinese, runs
from searchapp.text.folding import fold
from searchapp.text.numerals import spellings
from searchapp.text.patterns import Pattern, phrase_pattern, wildcard_pattern
from searchapp.text.query import (
    And,
    ColumnValue,
    FacetValue,
    Node,
    Not,
    Or,
    Phrase,
    Query,
    Trait,
    Wildcard,
    Words,
    Years,
)
from searchapp.text.terms import TermCounts, word_key

# Work is counted in postings searched by Whoosh, each some 2.5 microseconds, and not by the clock, so that
# a query is answered or refused alike on every machine.
WORK_LIMIT = 250_000
WHOOSH_SHARE = 20_000  # what a query may spend in Whoosh on words that the matrix could answer
_LOOKUP_COST = 55  # of finding one word in one shard
_SEEK_COST = 140  # of finding a prefix in a shard's list of words
_LISTING_COST = 12  # of passing one word in that list
_POSTING_COST = 0.7  # of one read straight from its list
_TEXT_COST, _BYTE_COST = 1.2, 1 / 700  # of confirming a pattern against a document
_ARRAY_COST = 1 / 2000  # of an element in a pass by NumPy

# A word worth suggesting is in one of a few shards spread over the collection.
_SHARDS = 4
_SCANNED_WORDS = 2000

_Answer = TypeVar("_Answer")


def _reading_cost(documents: int, size: int) -> float:
    return _TEXT_COST * documents + _BYTE_COST * size


class LocalMatcher:
    """Answers one query. Masks are indexed by document number."""

    def __init__(self, matrix: Matrix, facet_table: FacetTable, columns: Columns, analyzer: Analyzer) -> None:
        self._matrix, self._facet_table, self._columns, self._analyzer = (
            matrix,
            facet_table,
            columns,
            analyzer,
        )
        self._spent = 0.0
        # However large the collection, any one phrase can be answered.
        everything = (_reading_cost(len(s.numbers), int(s.text_starts[-1])) for s in matrix.segments)
        self._limit = max(WORK_LIMIT, WHOOSH_SHARE + sum(everything))
        self._expansions: dict[str, dict[Shard, dict[str, Spread]]] = {}

    def match(self, node: Node) -> Mask:
        return self._mask(node, self._facet_table.shown.copy())

    def expand(self, pattern: str) -> Counter[str]:
        """The indexed words that a wildcard stands for, with their document frequencies."""
        words: Counter[str] = Counter()
        for own in self._expansion(pattern).values():
            words.update({word: spread.documents for word, spread in own.items()})
        return words

    def _expansion(self, pattern: str) -> dict[Shard, dict[str, Spread]]:
        if pattern not in self._expansions:
            prefix, fitting, words = re.split(r"[*?]", pattern)[0], wildcard_pattern(pattern), {}
            for shard in self._matrix.shards:
                listed = shard.spellings(prefix, int(self._limit / _LISTING_COST))
                self._spend(_SEEK_COST + _LISTING_COST * len(listed))
                words[shard] = {w: spread for w, spread in listed.items() if fitting.search(w) == (0, len(w))}
            self._expansions[pattern] = words
        return self._expansions[pattern]

    def _mask(self, node: Node, among: Mask) -> Mask:
        """Those `among` the documents that match. No work is spent on one whose fate is already decided."""
        if not among.any():
            return among
        match node:
            case And(parts):
                return reduce(lambda kept, part: self._mask(part, kept), dict.fromkeys(parts), among)
            case Or(parts):
                found = np.zeros_like(among)
                for part in query_terms.alternatives(parts):
                    found = found | self._mask(part, among & ~found)
                return found
            case Not(part):
                return among & ~self._mask(part, among)
            case Words(text):
                return self._any_word(text, among)
            case Phrase(text, field):
                return reduce(
                    or_, (self._phrase(form, field, among) for form in query_terms.phrase_forms(text))
                )
            case Wildcard(pattern, field):
                return self._wildcard(pattern, field, among)
            case Years(first, last):
                return among & self._where("year", lambda year: first <= int(year) <= last)
            case Trait():
                return among & self._gather(segment.having(node) for segment in self._matrix.segments)
            case ColumnValue(column, values):
                return among & self._columns.having(column, values, folded=True)
            case FacetValue("source", value):
                return among & self._where("source", lambda source: value in fold(source))
            case FacetValue(facet, value):
                return among & self._where(facet, lambda category: value == fold(category))

    def _where(self, facet: str, accepts: Callable[[str], bool]) -> Mask:
        values = self._facet_table.values_of(facet)
        self._spend(len(values) / 2 + 2 * _ARRAY_COST * len(self._facet_table.shown))
        return self._facet_table.where(facet, accepts)

    def _any_word(self, text: str, among: Mask) -> Mask:
        keys, phrases = query_terms.any_word(self._analyzer, text)
        mask = self._matrix.with_any(keys) & among
        for word in chain.from_iterable(map(spellings, phrases)):
            candidates = self._with_all(query_terms.phrase_keys(word)) & among & ~mask
            mask |= self._confirmed(candidates, phrase_pattern(word), None)
        return mask

    def _phrase(self, text: str, field: str | None, among: Mask) -> Mask:
        words, keys = [run.word for run in runs(text)], query_terms.phrase_keys(text)
        spelled = [word for word in words if not is_chinese(word)]
        mask = among
        if spelled:
            cost = _LOOKUP_COST * len(self._matrix.shards) * len(spelled) * (1 if field else 6)
            cost += 0 if field else int(self._matrix.frequency_of(list(map(word_key, spelled))).sum())
            if (field and field != "text") or self._spent + cost <= WHOOSH_SHARE:
                self._spend(cost)
                listed = self._from_whoosh(lambda shard: shard.with_words(spelled, field))
                mask = among & listed
                self._spend(int(np.count_nonzero(listed)))
                if len(words) == 1:
                    return mask
        if field != "url":  # addresses are not in the matrix
            mask = mask & self._with_all(keys)
        if field or len(keys) > 1:
            mask = self._confirmed(mask, phrase_pattern(text), field)
        return mask

    def _wildcard(self, pattern: str, field: str | None, among: Mask) -> Mask:
        if is_chinese(pattern):
            candidates = among & self._with_all(query_terms.character_keys(pattern))
            return self._confirmed(candidates, wildcard_pattern(pattern), field)
        words = self._expansion(pattern)
        counts = [spread.documents for own in words.values() for spread in own.values()]
        lookups = sum(count > 2 for count in counts) + 2 * len(counts) * bool(field)
        self._spend(_LOOKUP_COST * lookups + _POSTING_COST * sum(counts))
        return among & self._from_whoosh(lambda shard: shard.with_spellings(words[shard], field))

    def _gather(self, found: Iterable[Ints]) -> Mask:
        """One mask from a choice of each segment's documents."""
        mask = np.zeros(len(self._facet_table.shown), bool)
        for documents, chosen in zip(self._matrix.documents, found, strict=True):
            mask[documents[chosen]] = True
        return mask

    def _with_all(self, keys: Sequence[int]) -> Mask:
        self._spend(_ARRAY_COST * len(keys) * self._matrix.size)
        return reduce(np.logical_and, (self._matrix.with_any([key]) for key in set(keys)))

    def _from_whoosh(self, ask: Callable[[Shard], list[int]]) -> Mask:
        return self._gather(
            np.array([start + n for start, shard in segment.shards for n in ask(shard)], int)
            for segment in self._matrix.segments
        )

    def _confirmed(self, candidates: Mask, pattern: Pattern, field: str | None) -> Mask:
        if not candidates.any():
            return candidates
        to_read = []
        for segment, documents in zip(self._matrix.segments, self._matrix.documents, strict=True):
            chosen = np.flatnonzero(candidates.take(documents))
            size = int((segment.text_starts[chosen + 1] - segment.text_starts[chosen]).sum())
            self._spend(_reading_cost(len(chosen), size) + 2 * _ARRAY_COST * len(segment.numbers))
            to_read.append((segment, chosen))
        # All is paid for first, so that a query that is too broad is refused before any text is read.
        return self._gather(segment.confirm(chosen, pattern, field) for segment, chosen in to_read)

    def _spend(self, work: float) -> None:
        self._spent += work
        if self._spent > self._limit:
            raise too_broad()


@dataclass(frozen=True)
class Lookup:
    """All that reads the Whoosh shards. If one proves unreadable when it is asked, a new index answers."""

    matrix: Matrix
    facet_table: FacetTable
    columns: Columns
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
        return LocalMatcher(self.matrix, self.facet_table, self.columns, self.analyzer)
