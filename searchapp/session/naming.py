"""The words that name a cluster or give a reason, as the documents spell them."""

from collections.abc import Sequence

import numpy as np

from searchapp.feedback.gaussians import Array
from searchapp.retrieval.base import Snapshot
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.features import Features
from searchapp.scoring.naming import KEYWORDS, PHRASE_WEIGHT, candidates, readable_text, written_words
from searchapp.store import Store
from searchapp.text.terms import Kind

_SPELLING_DOCUMENTS = 4
_NAMING_DOCUMENTS = 30


def best_words(
    snapshot: Snapshot, columns: Ints, weights: Floats, texts: Sequence[str], limit: int
) -> list[str]:
    """The written forms of the heaviest terms that are words or phrases."""
    keys = snapshot.features.vocabulary.keys[columns]
    return written_words(snapshot.analyzer, keys[candidates(keys, weights, limit)].tolist(), texts, limit)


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
    weights[vocabulary.kinds[columns] == Kind.WORD_PAIR] *= PHRASE_WEIGHT
    weights[np.isin(columns, struck)] = 0
    texts = stored_texts(store, central.numbers[:_SPELLING_DOCUMENTS])
    return best_words(snapshot, columns, weights.astype(np.float32), texts, KEYWORDS)
