"""Blend the signals into one ranking for the session and one for each cluster, and fill a page from them.

Each signal is divided by its deviation over the collection, so that the weights below compare.
docs/ranking.md has the measurements behind them.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from searchapp.feedback.evidence import Evidence
from searchapp.feedback.signals import Signal, Signals
from searchapp.feedback.slots import apportion, fill
from searchapp.scoring import cross_language
from searchapp.scoring.arrays import Floats, Ints, top_k, unit, with_values
from searchapp.scoring.features import Features, Probe

MATURE_MARKS = 50  # the discriminative models gain their own weight again with each this many marks
QUERY_FINDS = 20  # with this many relevant documents, the query keeps half of its weight
LEADERS = 10
_WHOLE_DEPTH, _LANE_DEPTH = 300, 80
_PROBE_TERMS = 80


@dataclass(frozen=True)
class Weights:
    """`echo` is for likeness to a ranking's own leaders. The `lane_` weights are a cluster's own signals."""

    query: float = 0.46
    expansion: float = 0.17
    svm: float = 0.37
    discriminant: float = 0.1
    distance: float = 0.25
    query_meaning: float = 0.45
    meaning: float = 0.45
    echo: float = 0.08
    lane_distance: float = 0.5
    lane_svm: float = 0.45


WEIGHTS = Weights()


class Choice(NamedTuple):
    """`lane` is 0 for the session as a whole, and else a cluster's place in the evidence, from 1."""

    candidate: int
    lane: int
    score: float


def _deviations(values: Floats, stands_for: Floats) -> Floats:
    """Of each row, where each column stands for so many passages. A constant row gets infinity."""
    shares = stands_for / max(stands_for.sum(), 1e-9)
    deviations = np.sqrt((values - (values @ shares)[:, None]) ** 2 @ shares)
    return np.where(deviations > 1e-5 * np.abs(values).max(axis=1, initial=1e-9), deviations, np.inf)


class Ranker:
    """Ranks one page of `count` results: ask the index for `probes`, then `choose` among its candidates."""

    def __init__(self, evidence: Evidence, count: int) -> None:
        self._evidence = evidence
        self._slots = apportion(evidence.acceptance, [lane.acceptance for lane in evidence.lanes], count)
        self._lanes = sorted({0, *self._slots})
        marks = sum(len(lane.rows) for lane in evidence.lanes) + len(evidence.irrelevant)
        self._maturity = marks / MATURE_MARKS
        self._signals = signals = Signals(
            evidence, [evidence.lanes[n - 1] for n in self._lanes[1:]], self._maturity
        )
        self._known = signals.read(signals.training, signals.training_rows)
        self._sampled = signals.read(
            evidence.collection_sample, signals.term_rows(evidence.collection_sample)
        )
        self._blend = self._blended(self._known, signals.training.numbers)

    def probes(self) -> list[Probe]:
        """A linear sketch of each lane's score, cheap enough to scan the collection with."""
        signals, slots, dense = self._signals, Counter(self._slots), self._directions()
        terms = self._term_weights() + self._model_weights() * signals.sketch[:, None]
        frequency = np.append(self._evidence.vocabulary.frequency[signals.columns], 0)
        probes = []
        for place, lane in enumerate(self._lanes):
            # A term matters by its weight, and hardly at all if no unmarked document can have it.
            chosen = top_k(
                np.abs(terms[:-1, place]) * np.log2(frequency[:-1] + 0.5).clip(0.3, 4), _PROBE_TERMS
            )
            depth = (_LANE_DEPTH if lane else _WHOLE_DEPTH) + 2 * slots[lane] + len(self._slots)
            probes.append(
                Probe(signals.columns[chosen], terms[chosen, place], dense[place].astype(np.float32), depth)
            )
        if self._foreignness().any():  # the other language has none of those terms
            no_terms = np.zeros(0, np.intp), np.zeros(0, np.float32)
            probes += [Probe(*no_terms, gist, _LANE_DEPTH) for gist in self._gists()]
        return probes

    def choose(self, candidates: Features) -> list[Choice]:
        values = self._signals.read(candidates, self._signals.term_rows(candidates))
        numbers = np.concatenate([self._signals.training.numbers, candidates.numbers])
        self._blend = self._blended(np.hstack([self._known, values]), numbers)
        scores = self._blend @ (values - self._sampled.mean(axis=1, keepdims=True))
        silenced = self._silenced(candidates.vectors)
        penalties = silenced * (np.ptp(scores, axis=1, keepdims=True) + 1)
        scores += WEIGHTS.echo * np.array([self._echo(candidates.vectors, own) for own in scores - penalties])
        ranked = dict(zip(self._lanes, self._crossed(candidates, scores) - 2 * penalties, strict=True))
        slots = fill(ranked, candidates.numbers, self._slots)
        return [Choice(candidate, lane, float(ranked[lane][candidate])) for candidate, lane in slots]

    def contributions(self, passages: Features, lanes: list[int]) -> sparse.csr_array:
        """What each term of each passage adds to its score in its lane, laid out as its counts are."""
        rows = self._signals.term_rows(passages)
        places = np.repeat([self._lanes.index(lane) for lane in lanes], np.diff(passages.counts.indptr))
        at = rows.weighted.indices, places.astype(np.intp)
        added = (
            rows.saturated.data * self._term_weights()[at] + rows.weighted.data * self._model_weights()[at]
        )
        return with_values(passages.counts, added)

    def learned_terms(self) -> tuple[Ints, Floats]:
        """The columns and weights of the session's SVM, apart from terms that only one passage has."""
        columns = self._signals.columns
        shared = self._evidence.vocabulary.frequency[columns] > 1
        return columns[shared], self._signals.svms[:-1, 0][shared]

    def _directions(self) -> Floats:
        """The linear part of each lane's score in the dense space."""
        signals = self._signals
        pulls: Floats = np.zeros((0, signals.directions.shape[1]), np.float32)
        if signals.shapes:  # on unit vectors, a squared distance falls by twice the product with its centre
            spreads = [np.mean(shape if shape.ndim == 1 else shape.diagonal()) for shape in signals.shapes]
            pulls = 2 * signals.centres / np.array(spreads, np.float32)[:, None]
        overall = signals.masses @ pulls / max(signals.masses.sum(), 1)
        directions = np.vstack([signals.directions, overall, pulls[signals.lane_places]])
        return self._blend[:, Signal.DISCRIMINANT : len(Signal) + len(self._lanes) - 1] @ directions

    def _gists(self) -> Floats:
        """Those directions in the pretrained dimensions alone, which are the same for every language."""
        gists = self._directions()
        gists[:, : -self._evidence.embedding_dims] = 0
        return gists

    def _foreignness(self) -> Floats:
        evidence = self._evidence
        if not evidence.embedding_dims:
            return np.zeros(2, np.float32)
        relevant, queries, irrelevant = (
            cross_language.in_chinese(part.counts, evidence.vocabulary.kinds)
            for part in (evidence.relevant, evidence.queries, evidence.irrelevant)
        )
        return cross_language.cross_language_weight(
            np.concatenate([relevant[self._signals.relevant_rows], queries]), irrelevant
        )

    def _crossed(self, candidates: Features, scores: Floats) -> Floats:
        if not (cross_language_weight := self._foreignness()).any():
            return scores
        chinese = cross_language.in_chinese(candidates.counts, self._evidence.vocabulary.kinds)
        likeness = (
            self._gists() @ (candidates.vectors - self._evidence.collection_sample.vectors.mean(axis=0)).T
        )
        foreign = cross_language_weight[chinese.astype(np.intp)]
        return np.array(
            [cross_language.transfer_scores(*lane, foreign) for lane in zip(scores, likeness, strict=True)]
        )

    def _term_weights(self) -> Floats:
        return self._signals.bm25 @ self._blend[:, : Signal.SVM].T

    def _model_weights(self) -> Floats:
        own = len(Signal) + len(self._lanes) - 1
        return self._signals.svms @ np.hstack([self._blend[:, [Signal.SVM]], self._blend[:, own:]]).T

    def _blended(self, known: Floats, numbers: Ints) -> Floats:
        """Each lane's weight for each raw signal.

        Term signals are near zero except on a few passages, which a random sample would miss. So the
        `known` passages stand for themselves, and the sample only for the rest.
        """
        evidence, weights = self._evidence, WEIGHTS
        unknown = ~np.isin(evidence.collection_sample.numbers, numbers)
        rest = max(evidence.vocabulary.size - len(numbers), 0) / max(unknown.sum(), 1)
        # A query stands in for its matches until the candidates are known.
        own = (numbers > 0) | (len(numbers) == len(self._signals.training))
        deviations = _deviations(np.hstack([known, self._sampled]), np.concatenate([own, rest * unknown]))

        svm = weights.svm * (1 + self._maturity if evidence.lanes else 0.3)
        found = sum(len(lane.rows) for lane in evidence.lanes)
        asked = np.array([weights.query, 0, 0, 0, weights.query_meaning, 0, 0]) / (1 + found / QUERY_FINDS)
        learned = np.array(
            [
                0,
                weights.expansion,
                svm,
                weights.discriminant * max(self._maturity, 1),
                0,
                weights.meaning,
                weights.distance,
            ]
        )
        lanes = len(self._lanes) - 1
        blend = np.zeros((lanes + 1, len(deviations)))
        blend[0, : len(Signal)] = asked + learned
        queried = (self._known[Signal.QUERY] - self._sampled[Signal.QUERY].mean()) / deviations[Signal.QUERY]
        for place, rows in enumerate(self._signals.lane_rows):
            # A cluster that the query describes, or a large one, is already well served by the session's
            # signals. A small one far from the query must be searched by its own, without the query.
            affinity = np.clip(queried[rows].mean() / 3, 0, 1)
            apart = 1 - max(0.9 * affinity, 0.7 * (len(rows) - 1) / (len(rows) + 1))
            blend[place + 1, : len(Signal)] = affinity * asked + (1 - 0.4 * apart) * learned
            blend[place + 1, len(Signal) + place :: lanes] = (
                apart * weights.lane_distance,
                apart * weights.lane_svm,
            )
        return (blend / deviations).astype(np.float32)

    def _echo(self, vectors: Floats, scores: Floats) -> Floats:
        """Likeness to the best candidates, which are mostly relevant although nobody has said so yet."""
        # In a small collection the leaders would be most of it, wanted or not.
        if not (leaders := min(LEADERS, self._evidence.vocabulary.size // 50)):
            return np.zeros(len(vectors), np.float32)
        direction = vectors[top_k(scores, leaders)].mean(axis=0)
        sampled = self._evidence.collection_sample.vectors @ direction
        return (vectors @ direction - sampled.mean()) / max(sampled.std(), 1e-3)

    def _silenced(self, vectors: Floats) -> np.ndarray:
        """Which lie nearer to a muted cluster than to any other, and nearer than most documents do."""
        evidence = self._evidence
        if not evidence.muted:
            return np.zeros(len(vectors), bool)
        clusters = [*evidence.muted, *(lane.gaussian for lane in evidence.lanes)]
        centres = np.array([cluster.centroid for cluster in clusters], np.float32)
        closeness = vectors @ unit(centres).T
        usual = np.quantile(evidence.collection_sample.vectors @ unit(centres).T, 0.9, axis=0)
        nearest = closeness.argmax(axis=1)
        return (nearest < len(evidence.muted)) & (closeness.max(axis=1) >= usual[nearest])
