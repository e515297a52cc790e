"""One round: gather the evidence, rank the candidates and share out the page."""

from collections.abc import Iterator, Set
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from searchapp.errors import Message
from searchapp.feedback.evidence import ClusterEvidence, Evidence
from searchapp.feedback.ranker import Ranker
from searchapp.records import Page
from searchapp.retrieval.base import Found, Scope
from searchapp.retrieval.facets import by_level, on_page
from searchapp.retrieval.results import rivals_by_turns
from searchapp.scoring.senses import MOST_RIVALS
from searchapp.session import blind_spots
from searchapp.session.clusters import SessionClusters
from searchapp.session.events import Served, ServedHit
from searchapp.session.explanations import Explainer, session_hits
from searchapp.text.query import (
    EVERYTHING,
    And,
    Node,
    Or,
    Query,
    hard_constraints,
    is_loose,
    is_plain_words,
)


class CandidatePool(NamedTuple):
    """Up to `limit` results are to meet `condition`, and be none of `without`. `evidence` ranks them.

    If they are to be `among` a few documents, they keep the order of those.
    A pool that explores is confined to a `blind_spot`.
    """

    condition: Node
    without: Set[int]
    limit: int
    evidence: Evidence
    among: list[int] | None = None
    blind_spot: Scope | None = None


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
        ranker, explainer = None, Explainer(self._clusters, self._irrelevant)
        for condition, without, count, evidence, among, blind_spot in self._pools(limit, fresh=fresh):
            allowed = And((remaining.condition, condition))
            scope = replace(remaining, condition=allowed, without=taken | without, among=among).inside(
                blind_spot
            )
            if (count := min(count, limit - len(hits))) and self._snapshot.count(scope):
                ranker = Ranker(evidence, count)
                candidates, spans = self._snapshot.propose(ranker.probes(), scope)
                slots = ranker.choose(candidates)
                if among:
                    slots = sorted(slots, key=lambda slot: among.index(candidates.numbers[slot.candidate]))
                chosen, rankings, scores = map(list, zip(*slots, strict=True))
                numbers = candidates.numbers[chosen].tolist()
                found = list(map(Found, numbers, scores, map(tuple, spans[chosen].tolist())))
                explained = explainer.hits(ranker if explain else None, found, rankings, candidates[chosen])
                hits += (replace(hit, exploring=blind_spot is not None) for hit in explained)
                taken.update(numbers)
        hits.sort(key=attrgetter("exploring"))  # they are the least likely to be relevant
        words = explainer.learned_words(ranker) if ranker and explain else ([], [])
        return Served(hits, *words, self._snapshot.last_number, self._store.rewrites.count())

    def _pools(self, limit: int, *, fresh: bool) -> Iterator[CandidatePool]:
        """In order of preference. Until something is relevant, the query's own matches come first."""
        state, evidence = self._clusters.state, self._evidence()
        passed_over = state.served.keys() - state.markings.keys() if fresh else set()
        seen = set(self._store.works.numbers(passed_over).values())
        if state.fresh_query and not self._focused:
            query = self._snapshot.parse(state.fresh_query)
            own = evidence.of_query(self._features.of_queries([query]))
            condition = hard_constraints(query.tree) if self._goes_by_embedding(query) else query.tree
            yield CandidatePool(condition, seen, (limit + 1) // 2, own)
        for part, count in blind_spots.slots(self._clusters, limit):
            yield CandidatePool(EVERYTHING, seen, count, evidence, blind_spot=part)
        if not state.markings and len(self._queries) == 1 and (query := self._queries[0]).wanted:
            matches = self._snapshot.search(query, state.filters, MOST_RIVALS).found
            if rivals := [match.number for match in rivals_by_turns(self._snapshot, matches)]:
                yield CandidatePool(EVERYTHING, seen, limit, evidence, rivals[:limit])
            if query.verbatim:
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
            background=features.background,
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
            embedding_worth=features.embedding_worth,
        )


def round_page(number: int, served: Served, clusters: SessionClusters) -> Page:
    state, snapshot, queries = clusters.state, clusters.snapshot, clusters.queries
    hints = [hint for query in queries for hint in query.hints] if number == 1 else []
    by_words = queries and not clusters.relevant and not snapshot.features.embedding_dims
    if by_words and not any(snapshot.count(replace(clusters.unfiltered, condition=q.tree)) for q in queries):
        hints.append(Message("No document matches the query. These are only the nearest."))
    counted = on_page(clusters.store, snapshot, state.filters)
    facets, subtopics = by_level(snapshot.facets(clusters.remaining, counted))
    return Page(
        query=state.queries[0] if state.queries else "",
        hits=session_hits(served.hits, clusters),
        total=snapshot.count(clusters.remaining),
        facets=facets,
        subtopics=subtopics,
        hints=[*snapshot.warnings, *hints],
        round=number,
        clusters=clusters.described,
        error_rate=clusters.clustering.error_rate(clusters.points),
        words_for=[word for word in served.words_for if word not in state.struck],
        words_against=[word for word in served.words_against if word not in state.struck],
    )
