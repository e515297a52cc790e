"""Name clusters and learned terms with words as the documents spell them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from searchapp.records import Cluster, Document, Span
from searchapp.retrieval.base import Snapshot
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.session.clusters import SessionCluster, SessionClusters
from searchapp.store import Store
from searchapp.text.analyzer import stem
from searchapp.text.folding import fold
from searchapp.text.passages import PASSAGE_BYTES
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
    kinds = snapshot.features.vocabulary.kinds[columns]
    readable = ((kinds == Kind.WORD) | (kinds == Kind.WORD_PAIR)) & (weights > 0)
    keys = snapshot.features.vocabulary.keys[
        columns[top_k(np.where(readable, weights, -np.inf), 5 * limit)]
    ].tolist()
    written = surface_forms(snapshot.analyzer, texts, keys)
    return _distinct((written[key] for key in keys if key in written), limit)


def stored_texts(store: Store, numbers: Iterable[int]) -> list[str]:
    entries = store.documents.entries(numbers)
    return [readable_text(entries[number].document) for number in sorted(entries)]


def _keywords(subtopics: SessionClusters, subtopic: SessionCluster, store: Store) -> list[str]:
    """Terms that many of its members share, that are rare elsewhere but not unique to one document."""
    snapshot, features = subtopics.snapshot, subtopics.features
    closeness = features.vectors[subtopic.rows] @ subtopic.group.gaussian.centroid
    rows = np.array(subtopic.rows)[top_k(closeness, _NAMING_DOCUMENTS)]
    counts = features.counts[rows]
    columns, places, members = np.unique(counts.indices, return_inverse=True, return_counts=True)
    weights = np.bincount(places, 1 + np.log(counts.data, dtype=np.float32)) * np.sqrt(members)
    # Capped, or the rarest word of each member would beat the words that say what it is about.
    weights *= np.minimum(
        snapshot.features.vocabulary.idf[columns], np.log(max(snapshot.features.vocabulary.size / 8, 8))
    )
    weights[snapshot.features.vocabulary.frequency[columns] < 2] /= 2
    weights[np.isin(columns, subtopics.struck)] = 0
    texts = stored_texts(store, [subtopics.relevant[row] for row in rows[:_SPELLING_DOCUMENTS]])
    return best_words(snapshot, columns, weights.astype(np.float32), texts, KEYWORDS)


def describe(subtopics: SessionClusters, store: Store) -> list[Cluster]:
    """Heaviest first. A word that another cluster has too, usually the query's, tells neither apart."""
    for subtopic in subtopics.all:
        if subtopic.group not in subtopics.keywords:
            subtopics.keywords[subtopic.group] = _keywords(subtopics, subtopic, store)
    keywords = [subtopics.keywords[subtopic.group] for subtopic in subtopics.all]
    uses = Counter(fold(word) for words in keywords for word in words)
    clusters = []
    for subtopic, words in zip(subtopics.all, keywords, strict=True):
        steering = subtopic.steering
        telling = sorted(words, key=lambda word: uses[fold(word)] > 1)[:LABEL_WORDS]
        clusters.append(
            Cluster(
                id=subtopic.id,
                label=steering.label or " · ".join(telling) or subtopic.id,
                weight=subtopic.group.gaussian.mass / float(subtopics.grades.sum()),
                members=subtopic.members,
                keywords=words,
                shown=subtopic.acceptance.shown,
                accepted=subtopic.acceptance.accepted,
                muted=steering.muted,
                boosted=steering.boosted,
                focused=subtopic.focused,
            )
        )
    return sorted(clusters, key=lambda cluster: -cluster.weight)
