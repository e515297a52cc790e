"""Turn heavy terms into words as the documents spell them, and words into the names of groups."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, count

import numpy as np
from numpy.typing import NDArray

from searchapp.records import Document, Span
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.text.analyzer import PASSAGE_BYTES, Analyzer, stem
from searchapp.text.folding import fold
from searchapp.text.surface_forms import surface_forms
from searchapp.text.terms import Keys, Kind, kinds

KEYWORDS = 6
LABEL_WORDS = 3
PHRASE_WEIGHT = 1.5  # a phrase is never commoner than its words, but names a subject better
_CANDIDATES = 5  # for each word wanted, since many terms have no form fit to show, or repeat another
_SEPARATOR = " · "
_IS_READABLE = np.isin(list(Kind), [Kind.WORD, Kind.WORD_PAIR])


def readable_text(document: Document, passage: Span = (0, PASSAGE_BYTES)) -> str:
    return f"{document.title}.\n{document.text[slice(*passage)]}"


def distinct_words(words: Iterable[str], limit: int) -> list[str]:
    """Drop a word that repeats part of a better one."""
    chosen: dict[str, set[str]] = {}
    for word in words:
        parts = {stem(part) for part in fold(word).replace("-", " ").split()}
        if not any(a in b or b in a for own in chosen.values() for a in parts for b in own):
            chosen[word] = parts
            if len(chosen) == limit:
                break
    return list(chosen)


def candidates(keys: Keys, weights: Floats, limit: int) -> Ints:
    """The places of the heaviest terms that are words or phrases: enough to yield `limit` written words."""
    readable = _IS_READABLE.take(kinds(keys)) & (weights > 0)
    return top_k(np.where(readable, weights, -np.inf), _CANDIDATES * limit)


def covering(held: NDArray[np.bool_] | Floats, most: int) -> list[int]:
    """A few rows in which to look for spellings, given how much each holds of each term, the best first.

    Each next row has the most of the terms that have been seen least, the best counting most.
    """
    wanted, chosen = 1 / np.arange(1, held.shape[1] + 1), list[int]()
    for _ in range(min(most, len(held))):
        gains = held @ wanted
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        wanted[held[best] > 0] /= 4
    return chosen


def written_words(analyzer: Analyzer, keys: Sequence[int], texts: Iterable[str], limit: int) -> list[str]:
    """The first of these terms that are fit to show, as the texts spell them."""
    written = surface_forms(analyzer, texts, keys)
    return distinct_words((written[key] for key in keys if key in written), limit)


def distinct_labels(keywords: Sequence[Sequence[str]], given: Sequence[str | None]) -> list[str]:
    """A different name for each group: the one that it was `given`, or else some of its keywords."""
    uses = Counter(fold(word) for words in keywords for word in words)
    labels: dict[int, str] = {}
    for place in sorted(range(len(given)), key=lambda place: not given[place]):
        # A word that another group has too, usually the query's, tells neither apart.
        words = sorted(keywords[place], key=lambda word: uses[fold(word)] > 1)
        choices = combinations(words, min(LABEL_WORDS, len(words)))
        names = [label] if (label := given[place]) else list(map(_SEPARATOR.join, choices))
        numbered = (f"{names[0]} ({number})" for number in count(2))
        taken = list(map(_words_of, labels.values()))
        labels[place] = next(name for name in chain(names, numbered) if _words_of(name) not in taken)
    return [labels[place] for place in range(len(given))]


def _words_of(label: str) -> set[str]:
    return set(fold(label).split(fold(_SEPARATOR)))
