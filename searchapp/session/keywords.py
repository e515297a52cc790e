"""Name clusters and learned terms with words as the documents spell them."""

from collections import Counter
from collections.abc import Iterable, Sequence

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
    weights[np.isin(columns, struck)] = 0
    texts = stored_texts(store, central.numbers[:_SPELLING_DOCUMENTS])
    return best_words(snapshot, columns, weights.astype(np.float32), texts, KEYWORDS)


def cluster_labels(keywords: Sequence[Sequence[str]]) -> list[str]:
    """A word that another cluster has too, usually the query's, tells neither apart."""
    uses = Counter(fold(word) for words in keywords for word in words)
    return [" · ".join(sorted(words, key=lambda w: uses[fold(w)] > 1)[:LABEL_WORDS]) for words in keywords]
