"""One round: gather the evidence, rank the candidates, share out the page and explain each hit."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from searchapp.errors import Message
from searchapp.feedback import gaussians
from searchapp.feedback.evidence import ClusterEvidence, Evidence
from searchapp.feedback.ranker import Ranker
from searchapp.feedback.slots import Ranking
from searchapp.feedback.verdicts import neighbour_radius, squared_distances, verdict
from searchapp.records import Explanation, Hit, Page
from searchapp.retrieval.base import Found, Scope
from searchapp.retrieval.results import make_hits
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.cross_language import in_chinese
from searchapp.scoring.features import Features
from searchapp.session.clusters import SessionClusters, best_words, readable_text, stored_texts
from searchapp.session.events import Served, ServedHit
from searchapp.text.query import (
    EVERYTHING,
    And,
    Node,
    Or,
    Query,
    hard_constraints,
    is_loose,
    is_plain_words,
    parse,
)

WHY_WORDS = 5
LEARNED_WORDS = 10
_SPELLING_DOCUMENTS = 12
_TITLE_LENGTH = 60


class CandidatePool(NamedTuple):
    """Up to `limit` results are to meet `condition`, and be none of `without`. `evidence` ranks them."""

    condition: Node
    without: Set[int]
    limit: int
    evidence: Evidence


class Round:
    def __init__(self, clusters: SessionClusters) -> None:
        self._clusters, self._store, self._snapshot = clusters, clusters.store, clusters.snapshot
        self._queries, self._features = clusters.queries, clusters.snapshot.features
        self._irrelevant = self._features.of_documents(clusters.irrelevant)
        self._focused = any(cluster.focused for cluster in clusters.all)

    def serve(self, limit: int, *, fresh: bool, explain: bool = True) -> Served:
        """With `fresh`, documents shown before come last. Without `explain`, no words are given."""
        remaining = self._clusters.remaining
        taken = set(remaining.without)
        hits: list[ServedHit] = []
        ranker = None
        for condition, without, count, evidence in self._pools(limit, fresh=fresh):
            scope = Scope(And((remaining.condition, condition)), remaining.filters, taken | without)
            if (count := min(count, limit - len(hits))) and self._snapshot.count(scope):
                ranker = Ranker(evidence, count)
                candidates, spans = self._snapshot.propose(ranker.probes(), scope)
                chosen, rankings, scores = map(list, zip(*ranker.choose(candidates), strict=True))
                numbers = candidates.numbers[chosen].tolist()
                found = list(map(Found, numbers, scores, map(tuple, spans[chosen].tolist())))
                hits += self._explain(ranker if explain else None, found, rankings, candidates[chosen])
                taken.update(numbers)
        words = self._learned_words(ranker) if ranker and explain else ([], [])
        return Served(hits, *words, self._snapshot.last_number)

    def _pools(self, limit: int, *, fresh: bool) -> Iterator[CandidatePool]:
        """In order of preference. Until something is relevant, the query's own matches come first."""
        state, evidence = self._clusters.state, self._evidence()
        passed_over = state.served.keys() - state.markings.keys() if fresh else set()
        seen = set(self._store.works.numbers(passed_over).values())
        if state.fresh_query and not self._focused:
            query = parse(state.fresh_query)
            own = evidence.of_query(self._features.of_queries([query]))
            condition = hard_constraints(query.tree) if self._goes_by_embedding(query) else query.tree
            yield CandidatePool(condition, seen, (limit + 1) // 2, own)
        if not state.markings and len(self._queries) == 1 and (query := self._queries[0]).verbatim:
            yield CandidatePool(And((query.tree, query.verbatim)), seen, limit, evidence)
        # Once there are marks, plain words only rank: a document that has none of them may still be the best.
        by_words = (query for query in self._queries if not self._goes_by_embedding(query))
        insisted = [query.tree for query in by_words if not (state.markings and is_loose(query.tree))]
        if insisted and not self._clusters.relevant:
            yield CandidatePool(Or(tuple(insisted)), seen, limit, evidence)
        yield CandidatePool(EVERYTHING, seen, limit, evidence)
        yield CandidatePool(EVERYTHING, set(), limit, evidence)

    def _goes_by_embedding(self, query: Query) -> bool:
        return bool(self._features.embedding_dims) and is_plain_words(query.tree)

    def _evidence(self) -> Evidence:
        clusters, features = self._clusters, self._features
        return Evidence(
            vocabulary=features.vocabulary,
            collection_sample=features.sample,
            queries=features.of_queries([] if self._focused else [q for q in self._queries if q.wanted]),
            relevant=clusters.features,
            grades=clusters.grades,
            irrelevant=self._irrelevant,
            prior=clusters.clustering.prior,
            clusters=[ClusterEvidence(c.group.gaussian, c.rows, c.acceptance) for c in clusters.active],
            muted=[c.group.gaussian for c in clusters.all if c not in clusters.active],
            acceptance=clusters.acceptance,
            struck=clusters.struck,
            embedding_dims=features.embedding_dims,
        )

    def _explain(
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

    def _learned_words(self, ranker: Ranker) -> tuple[list[str], list[str]]:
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
                words=record.words,
            )
            mark, note = marking.mark if marking else None, state.notes.get(hit.id, "")
            hits.append(replace(hit, mark=mark, note=note, verdict=record.verdict, why=why))
    return hits


def round_page(number: int, served: Served, clusters: SessionClusters) -> Page:
    state, snapshot, queries = clusters.state, clusters.snapshot, clusters.queries
    hints = [hint for query in queries for hint in query.hints] if number == 1 else []
    by_words = queries and not clusters.relevant and not snapshot.features.embedding_dims
    if by_words and not any(snapshot.count(Scope(query.tree)) for query in queries):
        hints.append(Message("No document matches the query. These are only the nearest."))
    return Page(
        query=state.queries[0] if state.queries else "",
        hits=session_hits(served.hits, clusters),
        total=snapshot.count(clusters.remaining),
        facets=snapshot.facets(clusters.remaining),
        hints=hints,
        round=number,
        clusters=clusters.described,
        error_rate=clusters.clustering.error_rate(clusters.points),
        words_for=[word for word in served.words_for if word not in state.struck],
        words_against=[word for word in served.words_against if word not in state.struck],
    )
