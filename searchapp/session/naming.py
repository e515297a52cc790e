"""The words that name a cluster or give a reason, as the documents spell them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, count

import numpy as np

from searchapp.feedback.gaussians import Array
from searchapp.records import Document, Span
from searchapp.retrieval.base import Snapshot
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.features import Features
from searchapp.store import Store
from searchapp.text.analyzer import PASSAGE_BYTES, stem
from searchapp.text.folding import fold
from searchapp.text.surface_forms import surface_forms
from searchapp.text.terms import Kind

KEYWORDS = 6
LABEL_WORDS = 3
_SPELLING_DOCUMENTS = 4
_NAMING_DOCUMENTS = 30
_PHRASE_WEIGHT = 1.5  # a phrase is never commoner than its words, but names a subject better
_SEPARATOR = " · "


def readable_text(document: Document, passage: Span = (0, PASSAGE_BYTES)) -> str:
    return f"{document.title}.\n{document.text[slice(*passage)]}"


def _distinct(words: Iterable[str], limit: int) -> list[str]:
    """Drop a word that repeats part of a better one."""
    chosen: dict[str, set[str]] = {}
    for word in words:
        parts = {stem(part) for part in fold(word).replace("-", " ").split()}
        if not any(a in b or b in a for own in chosen.values() for a in parts for b in own):
            chosen[word] = parts
            if len(chosen) == limit:
                break
    return list(chosen)


def best_words(
    snapshot: Snapshot, columns: Ints, weights: Floats, texts: Sequence[str], limit: int
) -> list[str]:
    """The written forms of the heaviest terms that are words or phrases."""
    vocabulary = snapshot.features.vocabulary
    kinds = vocabulary.kinds[columns]
    readable = ((kinds == Kind.WORD) | (kinds == Kind.WORD_PAIR)) & (weights > 0)
    keys = vocabulary.keys[columns[top_k(np.where(readable, weights, -np.inf), 5 * limit)]].tolist()
    written = surface_forms(snapshot.analyzer, texts, keys)
    return _distinct((written[key] for key in keys if key in written), limit)


def stored_texts(store: Store, numbers: Ints) -> list[str]:
    entries = store.documents.entries(numbers.tolist())
    return [readable_text(entries[number].document) for number in sorted(entries)]


def cluster_keywords(
    snapshot: Snapshot, store: Store, members: Features, centroid: Array, struck: Ints
) -> list[str]:
    """Terms that many members share, that are rare elsewhere but not unique to one document."""
    vocabulary = snapshot.features.vocabulary
    central = members[top_k(members.vectors @ centroid, _NAMING_DOCUMENTS)]
    columns, places, holders = np.unique(central.counts.indices, return_inverse=True, return_counts=True)
    weights = np.bincount(places, 1 + np.log(central.counts.data, dtype=np.float32)) * np.sqrt(holders)
    # Capped, or the rarest word of each member would beat the words that say what it is about.
    weights *= np.minimum(vocabulary.idf[columns], np.log(max(vocabulary.size / 8, 8)))
    weights[vocabulary.frequency[columns] < 2] /= 2
    weights[vocabulary.kinds[columns] == Kind.WORD_PAIR] *= _PHRASE_WEIGHT
    weights[np.isin(columns, struck)] = 0
    texts = stored_texts(store, central.numbers[:_SPELLING_DOCUMENTS])
    return best_words(snapshot, columns, weights.astype(np.float32), texts, KEYWORDS)


def cluster_labels(keywords: Sequence[Sequence[str]], given: Sequence[str | None]) -> list[str]:
    """A different name for each cluster: the one that it was `given`, or else some of its keywords."""
    uses = Counter(fold(word) for words in keywords for word in words)
    labels: dict[int, str] = {}
    for place in sorted(range(len(given)), key=lambda place: not given[place]):
        # A word that another cluster has too, usually the query's, tells neither apart.
        words = sorted(keywords[place], key=lambda word: uses[fold(word)] > 1)
        choices = combinations(words, min(LABEL_WORDS, len(words)))
        names = [label] if (label := given[place]) else list(map(_SEPARATOR.join, choices))
        numbered = (f"{names[0]} ({number})" for number in count(2))
        taken = list(map(_words_of, labels.values()))
        labels[place] = next(name for name in chain(names, numbered) if _words_of(name) not in taken)
    return [labels[place] for place in range(len(given))]


def _words_of(label: str) -> set[str]:
    return set(fold(label).split(fold(_SEPARATOR)))
