"""Why each hit is on the page, and which words the marks have taught."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from searchapp.feedback import gaussians
from searchapp.feedback.ranker import Ranker
from searchapp.feedback.slots import Ranking
from searchapp.feedback.verdicts import neighbour_radius, squared_distances, trusted_verdicts, verdict
from searchapp.records import Explanation, Hit, Verdict
from searchapp.retrieval.base import Found, Scope
from searchapp.retrieval.results import make_hits
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.cross_language import in_chinese
from searchapp.scoring.features import Features
from searchapp.scoring.naming import readable_text
from searchapp.session.clusters import SessionClusters
from searchapp.session.events import ServedHit
from searchapp.session.naming import best_words, stored_texts
from searchapp.text.query import Or

WHY_WORDS = 5
LEARNED_WORDS = 10
_SPELLING_DOCUMENTS = 12
_TITLE_LENGTH = 60
_FAINTEST_LIKENESS = 0.1  # below this cosine, a hit resembles no cluster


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
        trusted = trusted_verdicts((hit.vote, outcome) for hit, outcome in clusters.outcomes)
        by_meaning = self._found_by_meaning(features)
        for place, (document, ranking) in enumerate(zip(found, rankings, strict=True)):
            if not (entry := entries.get(document.number)):  # deleted this instant
                continue
            words = []
            if terms is not None:
                own = slice(*terms.indptr[place : place + 2])
                text = readable_text(entry.document, document.passage)
                words = best_words(self._snapshot, terms.indices[own], terms.data[own], [text], WHY_WORDS)
            founder, nearest = self._clusters_of(features.vectors[place], distances[place], ranking)
            vote = verdict(distances[place], relevant, radius)
            yield ServedHit(
                document=entry.document.id,
                score=round(document.score, 4),
                passage=document.passage,
                cluster=founder,
                proposed=ranking is not None,
                verdict=vote if vote in trusted else Verdict.UNDECIDED,
                vote=vote,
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

    def _clusters_of(
        self, vector: Floats, distances: gaussians.Array, ranking: Ranking
    ) -> tuple[str | None, str | None]:
        """The cluster that a hit counts for, and the nearest member of the one that it resembles most."""
        clusters = self._clusters
        if not clusters.active:
            return None, None
        cosines = clusters.clustering.resemblance(vector[None], clusters.clustering.groups)[0]
        likeness = dict(zip(clusters.all, cosines, strict=True)).__getitem__
        credited = max(clusters.active, key=likeness) if ranking is None else clusters.active[ranking]
        resembled = max(clusters.all, key=likeness)
        # While one cluster has the page to itself, the others are no reason for a hit to be there.
        if likeness(resembled) < _FAINTEST_LIKENESS or (credited.focused and resembled is not credited):
            return credited.id, None
        return credited.id, resembled.members[int(distances[resembled.rows].argmin())]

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
            marking, cluster = state.markings.get(hit.id), owner.get(record.nearest or "")
            near = nearest.get(record.nearest or "") if cluster else None
            why = Explanation(
                cluster=cluster.id if cluster else None,
                cluster_label=cluster.label if cluster else None,
                nearest=near.id if near else None,
                nearest_title=near.title or near.text[:_TITLE_LENGTH] if near else None,
                words=[word for word in record.words if word not in state.struck],
            )
            mark, note = marking.mark if marking else None, state.notes.get(hit.id, "")
            hit = replace(hit, mark=mark, note=note, reason=marking.reason if marking else "")
            hits.append(replace(hit, verdict=record.verdict, why=why, exploring=record.exploring))
    return hits
