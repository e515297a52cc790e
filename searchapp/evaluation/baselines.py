"""The methods that a session is compared with: a plain search, and Rocchio's feedback."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy import sparse

from searchapp.collection import Collection
from searchapp.evaluation.users import Topic
from searchapp.records import Mark
from searchapp.retrieval.base import Scope
from searchapp.scoring.arrays import Floats, top_k
from searchapp.scoring.weights import QUERY_WEIGHTS, tf_idf
from searchapp.text.query import hard_constraints
from searchapp.text.query_parser import parse

Score = Callable[[list[int], list[int]], Floats]
"""Each row's score, given the relevant and the irrelevant rows. One of minus infinity is never shown."""

# Of the query, the relevant and the irrelevant. The textbook's 1, 0.75 and 0.15 find less on CISI and
# Cranfield, and a weak baseline would flatter the product.
_ROCCHIO_WEIGHTS = 1.0, 4.0, 2.0


def centroid(rows: sparse.csr_array) -> Floats:
    return np.ravel(rows.sum(axis=0) / max(rows.shape[0], 1))


def rocchio(
    vectors: sparse.csr_array,
    query: Floats,
    relevant: list[int],
    irrelevant: list[int],
    weights: Sequence[float],
) -> Floats:
    alpha, beta, gamma = weights
    moved = alpha * query + beta * centroid(vectors[relevant]) - gamma * centroid(vectors[irrelevant])
    return np.asarray(vectors @ np.maximum(moved, 0))


class Baseline:
    """A system that shows the unmarked documents with the highest scores. `ids` names the rows."""

    def __init__(self, ids: Sequence[str], score: Score, topic: Topic) -> None:
        self._ids, self._score = ids, score
        self._rows = {id_: row for row, id_ in enumerate(ids)}
        self.relevant = [self._rows[id_] for id_ in topic.relevant]
        self.irrelevant = [self._rows[id_] for id_ in topic.irrelevant]

    def next_ids(self, limit: int) -> list[str]:
        scores = self._score(self.relevant, self.irrelevant).copy()
        scores[self.relevant + self.irrelevant] = -np.inf
        return [self._ids[row] for row in top_k(scores, limit)]

    def mark_many(self, marks: Mapping[str, Mark]) -> None:
        for id_, mark in marks.items():
            (self.relevant if mark.is_relevant else self.irrelevant).append(self._rows[id_])


class Baselines:
    """They use TF-IDF vectors of the collection's own terms, and keep to a query's conditions."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._snapshot = snapshot = collection._index.snapshot()
        self._numbers = list(snapshot.listed(Scope(), snapshot.last_number))
        ids = collection._store.documents.ids(self._numbers)
        self._ids = [ids[number] for number in self._numbers]
        vocabulary = snapshot.features.vocabulary
        self._weights = vocabulary.idf * QUERY_WEIGHTS[vocabulary.kinds]
        self._vectors = tf_idf(snapshot.features.of_documents(self._numbers).counts, self._weights)

    def start(self, topic: Topic, *, learns: bool) -> Baseline:
        """Until it has learned of something relevant, it reads down the list of a plain search."""
        query, snapshot = parse(topic.query), self._snapshot
        scope = Scope(hard_constraints(query.tree))
        allowed = np.isin(self._numbers, snapshot.listed(scope, len(self._numbers)))
        direction = tf_idf(snapshot.features.of_queries([query]).counts, self._weights).toarray()[0]
        ranks = {id_: -rank for rank, id_ in enumerate(self._collection.matching_ids(topic.query))}
        searched = np.array([ranks.get(id_, -len(ranks)) for id_ in self._ids], np.float32)

        def score(relevant: list[int], irrelevant: list[int]) -> Floats:
            if not learns:  # only the examples count, and only in place of a query
                relevant = [] if topic.query else relevant[: len(topic.relevant)]
                irrelevant = irrelevant[: len(topic.irrelevant)]
            moved = rocchio(self._vectors, direction, relevant, irrelevant, _ROCCHIO_WEIGHTS)
            return np.where(allowed, moved if relevant else searched, -np.inf)

        return Baseline(self._ids, score, topic)
