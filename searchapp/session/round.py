"""One round: gather the evidence, rank the candidates, share out the page and explain each hit."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from searchapp.errors import Message
from searchapp.feedback import gaussians
from searchapp.feedback.evidence import ClusterEvidence, Evidence
from searchapp.feedback.ranker import Ranker
from searchapp.feedback.verdicts import neighbour_radius, squared_distances, verdict
from searchapp.records import Cluster, Explanation, Hit, Page
from searchapp.retrieval.base import Found, Scope
from searchapp.retrieval.results import make_hits
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.cross_language import in_chinese
from searchapp.scoring.features import Features
from searchapp.session.clusters import SessionClusters
from searchapp.session.events import Served, ServedHit
from searchapp.session.keywords import best_words, readable_text, stored_texts
from searchapp.store import Store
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
from searchapp.text.snippets import Highlighter

WHY_WORDS = 5
LEARNED_WORDS = 10
_SPELLING_DOCUMENTS = 12


class CandidatePool(NamedTuple):
    """Up to `limit` results are to meet `condition`, and be none of `without`. `evidence` ranks them."""

    condition: Node
    without: Set[int]
    limit: int
    evidence: Evidence


class Round:
    def __init__(self, subtopics: SessionClusters, store: Store) -> None:
        self._subtopics, self._store, self._snapshot = subtopics, store, subtopics.snapshot
        self._queries = subtopics.queries
        self._irrelevant = self._snapshot.features.of_documents(subtopics.irrelevant)
        self._focused = any(subtopic.focused for subtopic in subtopics.all)

    def serve(self, limit: int, *, fresh: bool, explain: bool = True) -> Served:
        """With `fresh`, documents shown before come last. Without `explain`, no words are given."""
        remaining = self._subtopics.remaining
        taken = set(remaining.without)
        hits: list[ServedHit] = []
        ranker = None
        for condition, without, count, evidence in self._pools(limit, fresh=fresh):
            scope = Scope(And((remaining.condition, condition)), remaining.filters, taken | without)
            if (count := min(count, limit - len(hits))) and self._snapshot.count(scope):
                ranker = Ranker(evidence, count)
                candidates, spans = self._snapshot.propose(ranker.probes(), scope)
                chosen, lanes, scores = map(list, zip(*ranker.choose(candidates), strict=True))
                numbers = candidates.numbers[chosen].tolist()
                found = list(map(Found, numbers, scores, map(tuple, spans[chosen].tolist())))
                hits += self._explain(ranker if explain else None, found, lanes, candidates[chosen])
                taken.update(numbers)
        words = self._learned_words(ranker) if ranker and explain else ([], [])
        return Served(hits, *words, self._snapshot.last_number)

    def _pools(self, limit: int, *, fresh: bool) -> Iterator[CandidatePool]:
        """In order of preference. Until something is relevant, the query's own matches come first."""
        state, evidence = self._subtopics.state, self._evidence()
        passed_over = state.served.keys() - state.markings.keys() if fresh else set()
        seen = set(self._store.works.numbers(passed_over).values())
        if state.fresh_query and not self._focused:
            query = parse(state.fresh_query)
            own = evidence.of_query(self._snapshot.features.of_queries([query]))
            yield CandidatePool(
                hard_constraints(query.tree) if self._goes_by_meaning(query) else query.tree,
                seen,
                (limit + 1) // 2,
                own,
            )
        if not state.markings and len(self._queries) == 1 and (query := self._queries[0]).verbatim:
            yield CandidatePool(And((query.tree, query.verbatim)), seen, limit, evidence)
        # Once there are marks, plain words only rank: a document that has none of them may still be the best.
        insisted = [
            query.tree
            for query in self._queries
            if not (state.markings and is_loose(query.tree)) and not self._goes_by_meaning(query)
        ]
        if insisted and not self._subtopics.relevant:
            yield CandidatePool(Or(tuple(insisted)), seen, limit, evidence)
        yield CandidatePool(EVERYTHING, seen, limit, evidence)
        yield CandidatePool(EVERYTHING, set(), limit, evidence)

    def _goes_by_meaning(self, query: Query) -> bool:
        return bool(self._snapshot.features.embedding_dims) and is_plain_words(query.tree)

    def _evidence(self) -> Evidence:
        subtopics, snapshot = self._subtopics, self._snapshot
        return Evidence(
            vocabulary=snapshot.features.vocabulary,
            collection_sample=snapshot.features.sample,
            queries=snapshot.features.of_queries(
                [] if self._focused else [q for q in self._queries if q.wanted]
            ),
            relevant=subtopics.features,
            grades=subtopics.grades,
            irrelevant=self._irrelevant,
            prior=subtopics.clustering.prior,
            clusters=[ClusterEvidence(s.group.gaussian, s.rows, s.acceptance) for s in subtopics.active],
            muted=[s.group.gaussian for s in subtopics.all if s not in subtopics.active],
            acceptance=subtopics.acceptance,
            struck=subtopics.struck,
            embedding_dims=snapshot.features.embedding_dims,
        )

    def _explain(
        self, ranker: Ranker | None, found: Sequence[Found], lanes: list[int | None], features: Features
    ) -> Iterator[ServedHit]:
        subtopics = self._subtopics
        entries = self._store.documents.entries(document.number for document in found)
        terms = ranker.contributions(features, lanes) if ranker else None
        shape = gaussians.covariance(subtopics.clustering.gaussians, subtopics.clustering.prior)
        marked = np.concatenate([subtopics.features.vectors, self._irrelevant.vectors])
        relevant = np.arange(len(marked)) < len(subtopics.relevant)
        distances = squared_distances(features.vectors, marked, shape)
        radius = neighbour_radius(self._snapshot.features.sample.vectors, shape)
        by_meaning = self._found_by_meaning(features)
        for place, (document, lane) in enumerate(zip(found, lanes, strict=True)):
            if not (entry := entries.get(document.number)):  # deleted this instant
                continue
            words = []
            if terms is not None:
                own = slice(*terms.indptr[place : place + 2])
                text = readable_text(entry.document, document.passage)
                words = best_words(self._snapshot, terms.indices[own], terms.data[own], [text], WHY_WORDS)
            cluster, nearest = self._nearest(distances[place], lane)
            decision = verdict(distances[place], relevant, radius)
            score = round(document.score, 4)
            yield ServedHit(
                entry.document.id,
                score,
                document.passage,
                cluster,
                lane is not None,
                decision,
                nearest,
                words,
                by_meaning[place],
            )

    def _found_by_meaning(self, hits: Features) -> list[bool]:
        """Which have no word of any query or, without a query, are in another language than the examples."""
        if not self._snapshot.features.embedding_dims:
            return [False] * len(hits)
        kinds, numbers = self._snapshot.features.vocabulary.kinds, hits.numbers.tolist()
        if asked := tuple(query.tree for query in self._queries if query.wanted):
            matching = self._snapshot.listed(Scope(Or(asked), among=numbers), len(numbers))
            return [number not in matching for number in numbers]
        known = in_chinese(self._subtopics.features.counts, kinds)
        return [language not in known for language in in_chinese(hits.counts, kinds)]

    def _nearest(self, distances: gaussians.Array, lane: int | None) -> tuple[str | None, str | None]:
        """The cluster that a hit belongs with, and the member of it that is nearest."""
        active = self._subtopics.active
        if not active:
            return None, None
        subtopic = active[lane] if lane is not None else min(active, key=lambda s: distances[s.rows].min())
        return subtopic.id, subtopic.members[int(distances[subtopic.rows].argmin())]

    def _learned_words(self, ranker: Ranker) -> tuple[list[str], list[str]]:
        subtopics = self._subtopics
        columns, weights = ranker.learned_terms()
        return (
            self._words(columns, weights, subtopics.relevant, subtopics.features),
            self._words(columns, -weights, subtopics.irrelevant, self._irrelevant),
        )

    def _words(self, columns: Ints, weights: Floats, numbers: Sequence[int], features: Features) -> list[str]:
        """The heaviest terms, spelled as in the marked documents that have the most of them."""
        if not numbers:
            return []
        heaviest = top_k(weights, 20 * LEARNED_WORDS)
        richness = (features.counts[:, columns[heaviest]] > 0) @ weights[heaviest]
        texts = stored_texts(self._store, [numbers[row] for row in top_k(richness, _SPELLING_DOCUMENTS)])
        return best_words(self._snapshot, columns, weights, texts, LEARNED_WORDS)


_TITLE_LENGTH = 60


def session_hits(
    served: Sequence[ServedHit], subtopics: SessionClusters, clusters: Sequence[Cluster], store: Store
) -> list[Hit]:
    state, snapshot = subtopics.state, subtopics.snapshot
    numbers = store.works.numbers(hit.document for hit in served)
    served = [hit for hit in served if hit.document in numbers]
    wanted = [leaf for query in subtopics.queries for leaf in query.wanted]
    found = [Found(numbers[hit.document], hit.score, hit.passage, hit.by_meaning) for hit in served]
    made = {hit.id: hit for hit in make_hits(store, snapshot, found, Highlighter(snapshot.analyzer, wanted))}
    nearest = store.documents.find({hit.nearest for hit in served if hit.nearest})
    owner = {member: cluster for cluster in clusters for member in cluster.members}
    hits = []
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


def round_page(
    number: int, served: Served, subtopics: SessionClusters, clusters: list[Cluster], store: Store
) -> Page:
    state, snapshot, queries = subtopics.state, subtopics.snapshot, subtopics.queries
    hints = [hint for query in queries for hint in query.hints] if number == 1 else []
    by_words = queries and not subtopics.relevant and not snapshot.features.embedding_dims
    if by_words and not any(snapshot.count(Scope(query.tree)) for query in queries):
        hints.append(Message("No document matches the query. These are only the nearest."))
    return Page(
        query=state.queries[0] if state.queries else "",
        hits=session_hits(served.hits, subtopics, clusters, store),
        total=snapshot.count(subtopics.remaining),
        facets=snapshot.facets(subtopics.remaining),
        hints=hints,
        round=number,
        clusters=clusters,
        error_rate=subtopics.clustering.error_rate(subtopics.points),
        words_for=[word for word in served.words_for if word not in state.struck],
        words_against=[word for word in served.words_against if word not in state.struck],
    )
