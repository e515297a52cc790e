"""Why each hit is on the page, and which words the marks have taught."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from searchapp.feedback import gaussians
from searchapp.feedback.ranker import Ranker
from searchapp.feedback.slots import Ranking
from searchapp.feedback.verdicts import neighbour_radius, squared_distances, verdict
from searchapp.records import Explanation, Hit
from searchapp.retrieval.base import Found, Scope
from searchapp.retrieval.results import make_hits
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.cross_language import in_chinese
from searchapp.scoring.features import Features
from searchapp.session.clusters import SessionClusters, best_words, readable_text, stored_texts
from searchapp.session.events import ServedHit
from searchapp.text.query import (
    Or,
)

WHY_WORDS = 5
LEARNED_WORDS = 10
_SPELLING_DOCUMENTS = 12
_TITLE_LENGTH = 60


class Explainer:
    def __init__(self, clusters: SessionClusters, irrelevant: Features) -> None:
        self._clusters, self._store, self._snapshot = clusters, clusters.store, clusters.snapshot
        self._queries, self._features = clusters.queries, clusters.snapshot.features
        self._irrelevant = irrelevant

    def hits(
        self, ranker: Ranker | None, found: Sequence[Found], rankings: list[Ranking], features: Features
    ) -> Iterator[ServedHit]:
        clusters = self._clusters
        entries = self._store.documents.entries(document.number for document in found)
        terms = ranker.contributions(features, rankings) if ranker else None
        shape = gaussians.covariance(clusters.clustering.gaussians, clusters.clustering.prior)
        marked = np.concatenate([clusters.features.vectors, self._irrelevant.vectors])
        relevant = np.arange(len(marked)) < len(clusters.relevant)
        distances = squared_distances(features.vectors, marked, shape)
        radius = neighbour_radius(self._features.sample.vectors, shape)
        by_meaning = self._found_by_meaning(features)
        for place, (document, ranking) in enumerate(zip(found, rankings, strict=True)):
            if not (entry := entries.get(document.number)):  # deleted this instant
                continue
            words = []
            if terms is not None:
                own = slice(*terms.indptr[place : place + 2])
                text = readable_text(entry.document, document.passage)
                words = best_words(self._snapshot, terms.indices[own], terms.data[own], [text], WHY_WORDS)
            founder, nearest = self._nearest(distances[place], ranking)
            yield ServedHit(
                document=entry.document.id,
                score=round(document.score, 4),
                passage=document.passage,
                cluster=founder,
                proposed=ranking is not None,
                verdict=verdict(distances[place], relevant, radius),
                nearest=nearest,
                words=words,
                by_meaning=by_meaning[place],
            )

    def _found_by_meaning(self, hits: Features) -> list[bool]:
        """Which have no word of any query or, without a query, are in another language than the examples."""
        if not self._features.embedding_dims:
            return [False] * len(hits)
        kinds, numbers = self._features.vocabulary.kinds, hits.numbers.tolist()
        if asked := tuple(query.tree for query in self._queries if query.wanted):
            matching = self._snapshot.listed(Scope(Or(asked), among=numbers), len(numbers))
            return [number not in matching for number in numbers]
        known = in_chinese(self._clusters.features.counts, kinds)
        return [language not in known for language in in_chinese(hits.counts, kinds)]

    def _nearest(self, distances: gaussians.Array, ranking: Ranking) -> tuple[str | None, str | None]:
        """The cluster that a hit belongs with, and the member of it that is nearest."""
        active = self._clusters.active
        if not active:
            return None, None
        nearest = min(active, key=lambda cluster: distances[cluster.rows].min())
        cluster = nearest if ranking is None else active[ranking]
        return cluster.id, cluster.members[int(distances[cluster.rows].argmin())]

    def learned_words(self, ranker: Ranker) -> tuple[list[str], list[str]]:
        (columns, weights), relevant = ranker.learned_terms(), self._clusters.features
        return self._words(columns, weights, relevant), self._words(columns, -weights, self._irrelevant)

    def _words(self, columns: Ints, weights: Floats, marked: Features) -> list[str]:
        """The heaviest terms, spelled as in the marked documents that have the most of them."""
        if not len(marked):
            return []
        heaviest = top_k(weights, 20 * LEARNED_WORDS)
        richness = (marked.counts[:, columns[heaviest]] > 0) @ weights[heaviest]
        texts = stored_texts(self._store, marked.numbers[top_k(richness, _SPELLING_DOCUMENTS)])
        return best_words(self._snapshot, columns, weights, texts, LEARNED_WORDS)


def session_hits(served: Sequence[ServedHit], clusters: SessionClusters) -> list[Hit]:
    state, snapshot, store = clusters.state, clusters.snapshot, clusters.store
    numbers = store.works.numbers(hit.document for hit in served)
    served = [hit for hit in served if hit.document in numbers]
    wanted = [leaf for query in clusters.queries for leaf in query.wanted]
    found = [Found(numbers[hit.document], hit.score, hit.passage, hit.by_meaning) for hit in served]
    made = {hit.id: hit for hit in make_hits(store, snapshot, found, wanted)}
    nearest = store.documents.find({hit.nearest for hit in served if hit.nearest})
    owner, hits = clusters.by_member(), []
    for record in served:
        if hit := made.get(record.document):
            marking, cluster = state.markings.get(hit.id), owner.get(record.cluster or "")
            near = nearest.get(record.nearest or "")
            why = Explanation(
                cluster=cluster.id if cluster else None,
                cluster_label=cluster.label if cluster else None,
                nearest=near.id if near else None,
                nearest_title=near.title or near.text[:_TITLE_LENGTH] if near else None,
                words=[word for word in record.words if word not in state.struck],
            )
            mark, note = marking.mark if marking else None, state.notes.get(hit.id, "")
            hits.append(
                replace(
                    hit, mark=mark, note=note, verdict=record.verdict, why=why, exploring=record.exploring
                )
            )
    return hits
