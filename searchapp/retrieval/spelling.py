"""Completions and corrections, from the words that are indexed."""

import re
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import compress

import numpy as np

from searchapp.retrieval.local.matrix import Matrix
from searchapp.retrieval.local.whoosh_index import Shard
from searchapp.scoring.arrays import locate
from searchapp.text.analyzer import STOP_WORDS, is_chinese, runs
from searchapp.text.folding import fold
from searchapp.text.terms import word_key

# A word worth suggesting is in one of a few shards spread over the collection.
_SHARDS = 4
_SCANNED_WORDS = 2000
_CORRECTED_WORDS = 3
_SPELLED_WORD = re.compile(r"(?<![\w*?])[^\W\d_]{4,30}(?![\w*:])")

Lookup = Callable[[str], Counter[str]]
"""Finds indexed words, with their document frequencies."""


def _sampled_shards(matrix: Matrix) -> list[Shard]:
    shards = [shard for segment in matrix.segments for _, shard in segment.shards]
    return shards[:: max(len(shards) // _SHARDS, 1)]


def complete(matrix: Matrix, typed: str, limit: int) -> list[str]:
    def expand(prefix: str) -> Counter[str]:
        words = sum(
            (shard.expand(prefix, _SCANNED_WORDS) for shard in _sampled_shards(matrix)), Counter[str]()
        )
        if is_chinese(prefix):  # Whoosh lists these words, and the matrix counts them
            columns, known = locate(matrix.keys, np.array([word_key(word) for word in words], np.int64))
            return Counter(dict(zip(compress(words, known), matrix.frequency[columns].tolist(), strict=True)))
        return words

    return completions(expand, typed, limit)


def respell(matrix: Matrix, text: str) -> str | None:
    def similar(word: str) -> Counter[str]:
        return sum((shard.similar(word, 2) for shard in _sampled_shards(matrix)), Counter[str]())

    def absent(words: list[str]) -> list[str]:
        return [word for word in words if not matrix.document_frequency(word_key(word))]

    return respelled(absent, similar, text)


def completions(expand: Lookup, typed: str, limit: int) -> list[str]:
    """`typed` with its last word completed, commonest first."""
    last = re.search(r"\w{1,30}$", typed[-30:])
    prefix = fold(last[0]) if last else ""
    if not last or not any(runs(prefix)) or (len(prefix) < 2 and not is_chinese(prefix)):
        return []
    endings = [word[len(prefix) :] for word, _ in expand(prefix).most_common() if word not in STOP_WORDS]
    return [typed + ending for ending in endings if ending][:limit]


def respelled(absent: Callable[[list[str]], list[str]], similar: Lookup, text: str) -> str | None:
    """`text` with words that no document has replaced by close ones that some do, if there are any."""
    words = dict.fromkeys(fold(word) for word in _SPELLED_WORD.findall(text))
    unknown = absent([word for word in words if word.isascii() and word not in STOP_WORDS])
    corrections = {}
    for word in unknown[:_CORRECTED_WORDS]:
        ranked = [
            (round(SequenceMatcher(None, word, other).ratio(), 1), count, other)
            for other, count in similar(word).items()
        ]
        if ranked and max(ranked)[0] >= 0.8:
            corrections[word] = max(ranked)[2]
    return _SPELLED_WORD.sub(lambda m: corrections.get(fold(m[0]), m[0]), text) if corrections else None
