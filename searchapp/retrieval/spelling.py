"""Completions and corrections, from the words that are indexed."""

import re
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import compress
from typing import NamedTuple

from searchapp.scoring.arrays import Ints
from searchapp.text.analyzer import STOP_WORDS, is_chinese, runs
from searchapp.text.folding import fold
from searchapp.text.terms import word_key

_CORRECTED_WORDS = 3
_SPELLED_WORD = re.compile(r"(?<![\w*?])[^\W\d_]{4,30}(?![\w*:])")


class Speller(NamedTuple):
    """An index's ways to find words, with their document frequencies, and to count the passages of terms."""

    beginning_with: Callable[[str], Counter[str]]
    similar: Callable[[str], Counter[str]]
    frequency_of: Callable[[list[int]], Ints]

    def complete(self, typed: str, limit: int) -> list[str]:
        """`typed` with its last word completed, commonest first."""
        last = re.search(r"\w{1,30}$", typed[-30:])
        prefix = fold(last[0]) if last else ""
        if not last or not any(runs(prefix)) or (len(prefix) < 2 and not is_chinese(prefix)):
            return []
        words = [word for word, _ in self.beginning_with(prefix).most_common() if word not in STOP_WORDS]
        return [typed + word[len(prefix) :] for word in words if word != prefix][:limit]

    def respell(self, text: str) -> str | None:
        """`text` with words that no document has replaced by close ones that some do, if there are any."""
        written = dict.fromkeys(map(fold, _SPELLED_WORD.findall(text)))
        words = [word for word in written if word.isascii() and word not in STOP_WORDS]
        unknown = list(compress(words, self.frequency_of(list(map(word_key, words))) == 0))
        corrections = {}
        for word in unknown[:_CORRECTED_WORDS]:
            ranked = [
                (round(SequenceMatcher(None, word, other).ratio(), 1), count, other)
                for other, count in self.similar(word).items()
            ]
            if ranked and max(ranked)[0] >= 0.8:
                corrections[word] = max(ranked)[2]
        return _SPELLED_WORD.sub(lambda m: corrections.get(fold(m[0]), m[0]), text) if corrections else None
