"""One round: gather the evidence, rank the candidates, share out the page and explain each hit."""

from collections.abc import Sequence

import numpy as np

from searchapp.feedback import gaussians
from searchapp.feedback.features import Features
from searchapp.feedback.ranker import Evidence, Ranker
from searchapp.feedback.slots import Slot, apportion, fill
from searchapp.feedback.verdicts import squared_distances, verdict
from searchapp.feedback.weighting import Floats, Ints, best
from searchapp.retrieval.catalogue import Mask
from searchapp.retrieval.snapshot import Found
from searchapp.session.log import Served, ServedHit
from searchapp.session.naming import best_words, readable_text, stored_texts
from searchapp.session.subtopics import Subtopics
from searchapp.store import Store
from searchapp.text.query import And, Or, parse, standing

WHY_WORDS = 5
LEARNED_WORDS = 10
_SPELLING_DOCUMENTS = 12


def remaining(subtopics: Subtopics) -> tuple[Mask, dict[str, dict[str, int]]]:
    """The unmarked documents that pass the session's conditions and filters, and their facet counts."""
    snapshot, state = subtopics.snapshot, subtopics.state
    allowed = snapshot.match(And(tuple(standing(parse(text).tree) for text in state.queries))).copy()
    allowed[list(subtopics.marked)] = False
    return snapshot.catalogue.narrow(allowed, state.filters)


class Round:
    def __init__(self, subtopics: Subtopics, store: Store) -> None:
        self._subtopics, self._store, self._snapshot = subtopics, store, subtopics.snapshot
        self._queries = [parse(text) for text in subtopics.state.queries]
        self._irrelevant = self._snapshot.features(subtopics.irrelevant)

    def serve(self, limit: int, *, fresh: bool) -> Served:
        """With `fresh`, documents that have been shown before come last."""
        allowed, _ = remaining(self._subtopics)
        ranker = Ranker(self._evidence())
        hits: list[ServedHit] = []
        for choice, count, searched in self._choices(allowed, limit, fresh=fresh):
            if (count := min(count, limit - len(hits))) and (choice := choice & allowed).any():
                found, lanes, features = self._rank(searched or ranker, choice, count)
                hits += self._explain(searched or ranker, found, lanes, features)
                allowed[[document.number for document in found]] = False
        return Served(hits, *self._learned_words(ranker), len(allowed) - 1)

    def _choices(self, allowed: Mask, limit: int, *, fresh: bool) -> list[tuple[Mask, int, Ranker | None]]:
        """Sets of documents to draw from in turn, with the most to take and any ranker of their own."""
        subtopics, state = self._subtopics, self._subtopics.state
        preferred = allowed.copy()
        if fresh:
            seen = self._store.documents.numbers(state.served.keys() - state.markings.keys()).values()
            preferred[[number for number in seen if number < len(preferred)]] = False
        choices: list[tuple[Mask, int, Ranker | None]] = []
        if state.fresh_query and not any(subtopic.focused for subtopic in subtopics.all):
            query = parse(state.fresh_query)
            ranker = Ranker(self._evidence().of_query(self._snapshot.query_features([query])))
            choices.append((preferred & self._snapshot.match(query.tree), (limit + 1) // 2, ranker))
        if not subtopics.relevant and self._queries:
            matches = self._snapshot.match(Or(tuple(query.tree for query in self._queries)))
            choices.append((preferred & matches, limit, None))
        return [*choices, (preferred, limit, None), (allowed, limit, None)]

    def _evidence(self) -> Evidence:
        subtopics, snapshot = self._subtopics, self._snapshot
        numbers, background = snapshot.background
        focused = any(subtopic.focused for subtopic in subtopics.all)
        return Evidence(
            vocabulary=snapshot.vocabulary,
            background=background,
            unmarked=~np.isin(numbers, list(subtopics.marked)),
            queries=snapshot.query_features([] if focused else [q for q in self._queries if q.wanted]),
            relevant=subtopics.features,
            grades=subtopics.grades,
            irrelevant=self._irrelevant,
            prior=subtopics.clustering.prior,
            groups=[subtopic.rows for subtopic in subtopics.active],
            muted=[subtopic.rows for subtopic in subtopics.all if subtopic not in subtopics.active],
            payoffs=[(s.accepted, s.shown, s.steering.boosted) for s in subtopics.active],
            struck=snapshot.columns_of(subtopics.state.struck),
        )

    def _rank(self, ranker: Ranker, allowed: Mask, count: int) -> tuple[list[Found], list[int], Features]:
        rows = self._snapshot.propose(ranker.probes(count), allowed)
        candidates = self._snapshot.passage_features(rows)
        scores = ranker.scores(candidates)
        slots = fill(scores, self._snapshot.matrix.numbers[rows], apportion(ranker.shares(), count))
        chosen = [slot.candidate for slot in slots]
        found = self._snapshot.found(rows[chosen], [scores[slot.lane, slot.candidate] for slot in slots])
        return found, [slot.lane for slot in slots], candidates[chosen]

    def _explain(
        self, ranker: Ranker, found: Sequence[Found], lanes: Sequence[int], features: Features
    ) -> list[ServedHit]:
        subtopics = self._subtopics
        entries = self._store.documents.entries(document.number for document in found)
        contributions = ranker.contributions(features, lanes)
        prior, clusters = subtopics.clustering.prior, subtopics.clustering.gaussians
        marked = np.concatenate([subtopics.features.vectors, self._irrelevant.vectors])
        relevant = np.arange(len(marked)) < len(subtopics.relevant)
        distances = squared_distances(features.vectors, marked, gaussians.covariance(clusters, prior))
        # Two points of one cluster lie twice as far from each other, squared, as each does from its centre.
        radius = 2 * gaussians.effective_radius(marked.shape[1], 0.5)
        hits = []
        for place, (document, lane) in enumerate(zip(found, lanes, strict=True)):
            if not (entry := entries.get(document.number)):  # deleted this instant
                continue
            terms = contributions[[place]]
            text = readable_text(entry.document, document.passage)
            near = [subtopics.active[lane - 1]] if lane else subtopics.active
            pairs = [(distances[place, row], row, subtopic.id) for subtopic in near for row in subtopic.rows]
            _, row, cluster = min(pairs) if pairs else (0, None, None)
            hits.append(
                ServedHit(
                    document=entry.document.id,
                    score=round(document.score, 4),
                    passage=document.passage,
                    cluster=cluster,
                    proposed=lane > 0,
                    verdict=verdict(distances[place], relevant, radius),
                    nearest=None if row is None else subtopics.marked[subtopics.relevant[row]].document,
                    words=best_words(self._snapshot, terms.indices, terms.data, [text], WHY_WORDS),
                )
            )
        return hits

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
        heaviest = best(weights, 20 * LEARNED_WORDS)
        richness = (features.counts[:, columns[heaviest]] > 0) @ weights[heaviest]
        texts = stored_texts(self._store, [numbers[row] for row in best(richness, _SPELLING_DOCUMENTS)])
        return best_words(self._snapshot, columns, weights, texts, LEARNED_WORDS)
