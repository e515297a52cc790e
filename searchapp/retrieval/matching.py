"""Decide which documents match a query tree.

Whoosh answers words, fields and wildcards. The matrix answers Chinese, which matches inside words,
and words too common for Whoosh to list quickly. A phrase's candidates are confirmed against the text.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from searchapp.errors import SearchAppError
from searchapp.feedback.weighting import Ints
from searchapp.retrieval.catalogue import Catalogue, Mask
from searchapp.retrieval.lexicon import Shard
from searchapp.retrieval.matrix import Matrix
from searchapp.text.analyzer import Analyzer, is_chinese, runs
from searchapp.text.folding import fold
from searchapp.text.patterns import phrase_pattern, wildcard_pattern
from searchapp.text.query import And, FacetValue, Node, Not, Or, Phrase, Wildcard, Words, Years
from searchapp.text.terms import character_key, compounds, pair_key, word_key

# Work is counted in postings read from Whoosh, each some 2.5 microseconds, and not by the clock, so that
# a query is answered or refused alike on every machine.
WORK_LIMIT = 250_000
WHOOSH_SHARE = 20_000  # what a query may spend in Whoosh on words that the matrix could answer
_LOOKUP_COST = 40
_CONFIRM_COST = 1.5


def _character_keys(run: str) -> list[int]:
    return [character_key(run[n : n + 2]) for n in range(max(len(run) - 1, 1))]


class Matcher:
    """Answers one query. Masks are indexed by document number."""

    def __init__(self, matrix: Matrix, catalogue: Catalogue, analyzer: Analyzer) -> None:
        self._matrix, self._catalogue, self._analyzer = matrix, catalogue, analyzer
        self._shards = [shard for segment in matrix.segments for _, shard in segment.shards]
        self._spent = 0.0
        self._limit = max(WORK_LIMIT, 1.5 * matrix.size)
        self._expansions: dict[str, Counter[str]] = {}

    def match(self, node: Node) -> Mask:
        return self._mask(node) & self._catalogue.shown

    def expand(self, pattern: str) -> Counter[str]:
        """The indexed words that a wildcard stands for, with their document frequencies."""
        if pattern not in self._expansions:
            prefix, fitting = re.split(r"[*?]", pattern)[0], wildcard_pattern(pattern)
            words: Counter[str] = Counter()
            for shard in self._shards:
                words += (listed := shard.expand(prefix, int(self._limit)))
                self._spend(_LOOKUP_COST + 10 * len(listed))
            self._expansions[pattern] = Counter({w: n for w, n in words.items() if fitting.fullmatch(w)})
        return self._expansions[pattern]

    def _mask(self, node: Node) -> Mask:
        match node:
            case And(parts):
                return reduce(np.logical_and, map(self._mask, dict.fromkeys(parts)), self._catalogue.shown)
            case Or(parts):
                loose = self._any_word([part.text for part in parts if isinstance(part, Words)])
                others = (part for part in dict.fromkeys(parts) if not isinstance(part, Words))
                return reduce(np.logical_or, map(self._mask, others), loose)
            case Not(part):
                return ~self._mask(part)
            case Words(text):
                return self._any_word([text])
            case Phrase(text, field):
                return self._phrase(text, field)
            case Wildcard(pattern, field):
                return self._wildcard(pattern, field)
            case Years(first, last):
                return self._catalogue.where("year", lambda year: first <= int(year) <= last)
            case FacetValue("source", value):
                return self._catalogue.where("source", lambda source: value in fold(source))
            case FacetValue(facet, value):
                return self._catalogue.where(facet, lambda category: value == fold(category))

    def _any_word(self, texts: Sequence[str]) -> Mask:
        text = " ".join(texts)
        tokens = self._analyzer.tokens(text)
        words = set(self._analyzer.words(text) or [token.word for token in tokens])
        words.update(compound.word for compound in compounds(text, tokens))
        short = {word for word in words if is_chinese(word) and len(word) <= 2}
        mask = self._with_any([character_key(word) if word in short else word_key(word) for word in words])
        for word in words - short:
            # A longer Chinese word may be segmented otherwise in a document, or be part of another.
            if is_chinese(word) and not any(part in word for part in short):
                candidates = self._with_all(_character_keys(word)) & ~mask
                mask |= self._confirmed(candidates, phrase_pattern(word), None)
        return mask

    def _phrase(self, text: str, field: str | None) -> Mask:
        words = [run.word for run in runs(text)]
        spelled = [word for word in words if not is_chinese(word)]
        keys = [key for word in words if is_chinese(word) for key in _character_keys(word)]
        keys += [word_key(word) for word in spelled]
        keys += [pair_key(*map(word_key, pair)) for pair in pairwise(words) if not any(map(is_chinese, pair))]
        mask = self._catalogue.shown
        if spelled:
            cost = _LOOKUP_COST * len(self._shards) * len(spelled) * (1 if field else 6)
            cost += sum(self._matrix.document_frequency(word_key(word)) for word in spelled) * (not field)
            if (field and field != "text") or self._spent + cost <= WHOOSH_SHARE:
                self._spend(cost)
                mask = self._from_whoosh(lambda shard: shard.with_words(spelled, field))
                if len(words) == 1:
                    return mask
        if field != "url":  # addresses are not in the matrix
            mask = mask & self._with_all(keys)
        if field or len(keys) > 1:
            mask = self._confirmed(mask, phrase_pattern(text), field)
        joined = [compound.word for compound in compounds(text, list(runs(text)))]
        return mask | self._phrase(joined[0], field) if len(words) == 2 and joined else mask

    def _wildcard(self, pattern: str, field: str | None) -> Mask:
        if is_chinese(pattern):
            keys = [key for run in runs(pattern) if run.is_chinese for key in _character_keys(run.word)]
            return self._confirmed(self._with_all(keys), wildcard_pattern(pattern), field)
        words = self.expand(pattern)
        self._spend(len(words) * len(self._shards) * _LOOKUP_COST / 4)
        if words.total() > self._limit - self._spent:
            self._spend(words.total())
        return self._from_whoosh(
            lambda shard: [n for word in words for n in shard.with_spelling(word, field)]
        )

    def _gather(self, found: Iterable[Mask | Ints]) -> Mask:
        """One mask from a choice of each segment's documents."""
        mask = np.zeros(len(self._catalogue.shown), bool)
        for documents, chosen in zip(self._matrix.documents, found, strict=True):
            mask[documents.compress(chosen) if chosen.dtype == bool else documents[chosen]] = True
        return mask

    def _with_any(self, keys: Sequence[int]) -> Mask:
        return self._gather(segment.with_any(keys) for segment in self._matrix.segments)

    def _with_all(self, keys: Sequence[int]) -> Mask:
        self._spend(len(keys) * self._matrix.size / 2000)
        return self._gather(
            reduce(np.logical_and, (segment.with_any([key]) for key in set(keys)))
            for segment in self._matrix.segments
        )

    def _from_whoosh(self, ask: Callable[[Shard], list[int]]) -> Mask:
        found = [
            np.array([start + n for start, shard in segment.shards for n in ask(shard)], int)
            for segment in self._matrix.segments
        ]
        self._spend(sum(map(len, found)))
        return self._gather(found)

    def _confirmed(self, candidates: Mask, pattern: re.Pattern[str], field: str | None) -> Mask:
        candidates = candidates & self._catalogue.shown
        self._spend(_CONFIRM_COST * np.count_nonzero(candidates))
        return self._gather(
            segment.confirm(np.flatnonzero(candidates[documents]), pattern, field)
            for segment, documents in zip(self._matrix.segments, self._matrix.documents, strict=True)
        )

    def _spend(self, work: float) -> None:
        self._spent += work
        if self._spent > self._limit:
            raise SearchAppError(
                "This query is too broad to answer quickly. Use fewer or longer wildcards and phrases."
            )
