"""The product and its two baselines, each read page by page by a user who marks every result."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from searchapp.collection import Collection
from searchapp.evaluation.topics import Topic
from searchapp.records import Mark
from searchapp.retrieval.base import Scope
from searchapp.scoring.arrays import Floats, top_k
from searchapp.scoring.weights import QUERY_WEIGHTS, tf_idf
from searchapp.session import Session
from searchapp.text.query import hard_constraints, parse

# Weights of the query, the relevant and the irrelevant. The textbook's 1, 0.75 and 0.15 find less on CISI
# and Cranfield, and a weak baseline would flatter the product.
ALPHA, BETA, GAMMA = 1.0, 4.0, 2.0


class Round(NamedTuple):
    """The documents of a page, and the clusters' error rate once they are marked."""

    shown: list[str]
    error_rate: float | None = None


def mark_page(session: Session, topic: Topic, size: int) -> list[str]:
    shown = session.next_ids(size)
    session.mark_many({id_: Mark.RELEVANT if id_ in topic.wanted else Mark.IRRELEVANT for id_ in shown})
    return shown


class Searchers:
    """Each method yields rounds without end. Pages come up empty once nothing is left."""

    def __init__(self, collection: Collection, size: int) -> None:
        self._collection, self._size = collection, size
        self._snapshot = snapshot = collection._index.snapshot()
        self._numbers = np.array(snapshot.listed(Scope(), snapshot.last_number), np.intp)
        ids = collection._store.documents.ids(self._numbers.tolist())
        self._ids = [ids[number] for number in self._numbers.tolist()]
        self._rows = {id_: row for row, id_ in enumerate(self._ids)}
        self._weights = snapshot.features.vocabulary.idf * QUERY_WEIGHTS[snapshot.features.vocabulary.kinds]
        self._vectors = tf_idf(snapshot.features.of_documents(self._numbers.tolist()).counts, self._weights)

    def product(self, topic: Topic) -> Iterator[Round]:
        session = self._collection.start_session(topic.query, topic.relevant, topic.irrelevant)
        while True:
            yield Round(mark_page(session, topic, self._size), session.page().error_rate)

    def no_feedback(self, topic: Topic) -> Iterator[Round]:
        """Down the list of a plain search, or with no query by likeness to the examples."""
        return self._baseline(topic, learns=False)

    def rocchio(self, topic: Topic) -> Iterator[Round]:
        """On TF-IDF vectors of the product's own terms. Until something is relevant, it is a plain search."""
        return self._baseline(topic, learns=True)

    def _baseline(self, topic: Topic, *, learns: bool) -> Iterator[Round]:
        query, snapshot = parse(topic.query), self._snapshot
        relevant, irrelevant = (
            [self._rows[id_] for id_ in ids] for ids in (topic.relevant, topic.irrelevant)
        )
        allowed = np.isin(
            self._numbers, snapshot.listed(Scope(hard_constraints(query.tree)), len(self._numbers))
        )
        allowed[relevant + irrelevant] = False
        direction = tf_idf(snapshot.features.of_queries([query]).counts, self._weights).toarray()[0]
        scores = self._search(topic.query) if topic.query else self._moved(direction, relevant, irrelevant)
        while True:
            if learns and relevant:
                scores = self._moved(direction, relevant, irrelevant)
            rows = top_k(np.where(allowed, scores, -np.inf), self._size).tolist()
            allowed[rows] = False
            for row in rows:
                (relevant if self._ids[row] in topic.wanted else irrelevant).append(row)
            yield Round([self._ids[row] for row in rows])

    def _search(self, query: str) -> Floats:
        matches = [self._rows[id_] for id_ in self._collection.matching_ids(query)]
        scores = np.zeros(len(self._ids), np.float32)
        scores[matches] = np.arange(len(matches), 0, -1)
        return scores

    def _moved(self, query: Floats, relevant: list[int], irrelevant: list[int]) -> Floats:
        towards, away = (
            self._vectors[rows].sum(axis=0) / max(len(rows), 1) for rows in (relevant, irrelevant)
        )
        return self._vectors @ np.maximum(ALPHA * query + BETA * towards - GAMMA * away, 0)  # type: ignore[no-any-return]
