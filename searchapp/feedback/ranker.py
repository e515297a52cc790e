"""Blend the signals into one ranking for the session and one for each cluster, and fill a page from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.feedback import signals
from searchapp.feedback.evidence import Evidence, Training
from searchapp.feedback.signals import SIGNALS, Basis, Scorer, Signal
from searchapp.feedback.slots import Ranking, Slot, apportion, fill
from searchapp.scoring.arrays import Floats, Ints, top_k, with_values
from searchapp.scoring.cross_language import cross_language_weight, in_chinese, transfer_scores
from searchapp.scoring.features import Features, Probe
from searchapp.scoring.passages import Passages

# The session's signals serve a cluster this well if the queries describe it, or else if it is large.
SERVED_BY_QUERIES, SERVED_BY_SIZE = 0.9, 0.7
DESCRIBED = 3  # deviations of the query signal, at which the queries describe a cluster fully
GIVING_WAY = 0.4  # the most that the session's marks give way to a cluster's own
MUTED_QUANTILE = 0.9  # a muted cluster silences only what is nearer to it than this share of the collection

_SESSION_DEPTH, _CLUSTER_DEPTH = 300, 80  # candidates for a ranking, beyond those that its slots need
_PROBE_TERMS = 80
_RARITY_BOUNDS = 0.3, 4  # of the log of a term's frequency, by which a probe prefers it


class _Fitted(NamedTuple):
    """`cluster` is the one that it was fitted to, if that is its basis."""

    signal: Signal
    cluster: int | None
    scorer: Scorer


class _Linear(NamedTuple):
    """The linear parts of a ranking's scorers, blended."""

    bm25: Floats
    tf_idf: Floats
    direction: Floats


class Ranker:
    """Ranks one page of `count` results: ask the index for `probes`, then `choose` among its candidates."""

    def __init__(self, evidence: Evidence, count: int) -> None:
        self._evidence = evidence
        self._slots = apportion(evidence.acceptance, [c.acceptance for c in evidence.clusters], count)
        served = sorted({cluster for cluster in self._slots if cluster is not None})
        self._training = training = Training(evidence, served)
        self._rankings: list[Ranking] = [None, *served]
        self._fitted = _fit(training)
        self._sample = training.sample
        self._training_scores, self._sample_scores = self._score(training.passages), self._score(self._sample)
        self._weights = self._weigh(self._training_scores, training.features.numbers)

    def probes(self) -> list[Probe]:
        """The linear part of each ranking, which is cheap enough to scan the collection with."""
        training, probes = self._training, []
        # A term matters by its weight, and hardly at all if no unmarked document can have it.
        reach = np.log2(training.vocabulary.frequency[training.columns] + 0.5).clip(*_RARITY_BOUNDS)
        for ranking in self._rankings:
            bm25, tf_idf, direction = self._linear(ranking)
            weights = (bm25 + tf_idf * training.svm_as_bm25)[:-1]
            chosen = top_k(np.abs(weights) * reach, _PROBE_TERMS)
            depth = _SESSION_DEPTH if ranking is None else _CLUSTER_DEPTH
            depth += 2 * self._slots.count(ranking) + len(self._slots)
            probes.append(Probe(training.columns[chosen], weights[chosen], direction, depth))
        if self._cross_language_weight.any():  # the other language has none of those terms
            no_terms = np.zeros(0, np.intp), np.zeros(0, np.float32)
            probes += [Probe(*no_terms, self._embedding_direction(r), _CLUSTER_DEPTH) for r in self._rankings]
        return probes

    def choose(self, candidates: Features) -> list[Slot]:
        passages = self._training.read(candidates)
        raw = self._score(passages)
        numbers = np.concatenate([self._training.features.numbers, candidates.numbers])
        self._weights = self._weigh(np.hstack([self._training_scores, raw]), numbers)
        centred = raw - self._sample_scores.mean(axis=1, keepdims=True)
        ranked = {}
        for ranking, unwanted in self._unwanted(passages).items():
            scores = self._weights[ranking] @ centred
            penalties = 2 * unwanted * (np.ptp(scores) + 1)
            ranked[ranking] = self._across_languages(ranking, candidates, scores) - penalties
        return fill(ranked, candidates.numbers, self._slots)

    def contributions(self, hits: Features, rankings: Sequence[Ranking]) -> sparse.csr_array:
        """What each term of each hit adds to its score in its ranking, laid out as its counts are."""
        passages, added = self._training.read(hits), np.zeros(hits.counts.nnz, np.float32)
        for ranking in set(rankings):
            own = np.repeat([other == ranking for other in rankings], np.diff(hits.counts.indptr))
            linear, columns = self._linear(ranking), passages.bm25.indices[own]
            added[own] = passages.bm25.data[own] * linear.bm25[columns]
            added[own] += passages.tf_idf.data[own] * linear.tf_idf[columns]
        return with_values(hits.counts, added)

    def learned_terms(self) -> tuple[Ints, Floats]:
        """The columns of the terms that several passages have, and the weights that the marks give them."""
        columns = self._training.columns
        shared = self._training.vocabulary.frequency[columns] > 1
        return columns[shared], self._linear(None).tf_idf[:-1][shared]

    def _unwanted(self, passages: Passages) -> dict[Ranking, NDArray[np.bool_]]:
        """What each ranking puts last: what a muted cluster holds and, if boosted, what another does."""
        clusters, muted = self._evidence.clusters, self._evidence.muted
        boosted = {n for n, cluster in enumerate(clusters) if cluster.acceptance.boosted}
        if not (boosted or muted):
            return dict.fromkeys(self._rankings, np.zeros(len(passages.vectors), bool))
        directions = self._training.directions([*(cluster.gaussian for cluster in clusters), *muted]).T
        cosines, usual = passages.vectors @ directions, self._sample.vectors @ directions
        nearest = cosines.argmax(axis=1)
        belongs = cosines.max(axis=1) >= np.quantile(usual, MUTED_QUANTILE, axis=0)[nearest]
        silenced = belongs & (nearest >= len(clusters))
        return {n: silenced | (nearest != n) if n in boosted else silenced for n in self._rankings}

    def _score(self, passages: Passages) -> Floats:
        """A row for each fitted signal, and a column for each passage."""
        return np.array([fitted.scorer.score(passages) for fitted in self._fitted], np.float32)

    def _weigh(self, known: Floats, numbers: Ints) -> dict[Ranking, Floats]:
        """Each ranking's weight for each fitted signal, over that signal's deviation in the collection.

        Term signals are near zero except on a few passages, which a random sample would miss. So the
        `known` passages stand for themselves, and the sample only for the rest.
        """
        training = self._training
        unknown = ~np.isin(self._sample.numbers, numbers)
        rest = max(training.vocabulary.size - len(numbers), 0) / max(unknown.sum(), 1)
        # A query stands in for its matches until the candidates are known.
        own = (numbers > 0) | (len(numbers) == len(training.features))
        deviations = _deviations(np.hstack([known, self._sample_scores]), np.hstack([own, rest * unknown]))

        row = [fitted.signal.name for fitted in self._fitted].index(signals.query.name)
        by_query = (self._training_scores[row] - self._sample_scores[row].mean()) / deviations[row]
        weights = {}
        for ranking in self._rankings:
            shares = _WHOLE if ranking is None else _cluster_shares(training, ranking, by_query)
            blend = [
                signal.weight * signal.factor(training) * shares[signal.basis] * (cluster in (None, ranking))
                for signal, cluster, _ in self._fitted
            ]
            weights[ranking] = (blend / deviations).astype(np.float32)
        return weights

    def _linear(self, ranking: Ranking) -> _Linear:
        bm25, tf_idf = np.zeros((2, len(self._training.columns) + 1), np.float32)
        direction = np.zeros(self._sample.vectors.shape[1], np.float32)
        for weight, (_, _, scorer) in zip(self._weights[ranking], self._fitted, strict=True):
            if weight:
                bm25 += weight * scorer.bm25
                tf_idf += weight * scorer.tf_idf
                direction += weight * scorer.direction
        return _Linear(bm25, tf_idf, direction)

    @cached_property
    def _cross_language_weight(self) -> Floats:
        if not self._evidence.embedding_dims:
            return np.zeros(2, np.float32)
        training = self._training
        chinese = in_chinese(training.features.counts, training.vocabulary.kinds)
        return cross_language_weight(chinese[training.grades > 0], chinese[training.irrelevant])

    def _embedding_direction(self, ranking: Ranking) -> Floats:
        """A ranking's direction in the embedding alone, which is the same for every language."""
        direction = self._linear(ranking).direction
        direction[: -self._evidence.embedding_dims] = 0
        return direction

    def _across_languages(self, ranking: Ranking, candidates: Features, scores: Floats) -> Floats:
        if not self._cross_language_weight.any():
            return scores
        chinese = in_chinese(candidates.counts, self._training.vocabulary.kinds)
        likeness = self._evidence.background.centred(candidates.vectors) @ self._embedding_direction(ranking)
        return transfer_scores(scores, likeness, self._cross_language_weight[chinese.astype(np.intp)])


def _fit(training: Training) -> list[_Fitted]:
    """Every signal that has something to say before the candidates are known."""
    fitted = []
    for signal in SIGNALS.values():
        if signal.basis is Basis.CLUSTER:
            fitted += [_Fitted(signal, n, own) for n in training.served if (own := signal.fit(training, n))]
        elif scorer := signal.fit(training):
            fitted.append(_Fitted(signal, None, scorer))
    return fitted


_WHOLE = {Basis.QUERIES: 1.0, Basis.MARKS: 1.0, Basis.CLUSTER: 0.0}


def _cluster_shares(training: Training, cluster: int, by_query: Floats) -> dict[Basis, float]:
    """How much each basis counts in a cluster's ranking, given the training rows' standardised query scores.

    A cluster that the queries describe, or a large one, is already well served by the session's signals.
    A small one far from the queries must be searched by its own, without the queries. So is a boosted one.
    """
    members = training.members[cluster]
    described, size = float(np.clip(by_query[members].mean() / DESCRIBED, 0, 1)), len(members)
    served = max(SERVED_BY_QUERIES * described, SERVED_BY_SIZE * (size - 1) / (size + 1))
    own = 1 if training.evidence.clusters[cluster].acceptance.boosted else 1 - served
    return {Basis.QUERIES: described, Basis.MARKS: 1 - GIVING_WAY * own, Basis.CLUSTER: own}


def _deviations(values: Floats, stands_for: Floats) -> Floats:
    """Of each row, where each column stands for so many passages. A constant row gets infinity."""
    shares = stands_for / max(stands_for.sum(), 1e-9)
    deviations = np.sqrt((values - (values @ shares)[:, None]) ** 2 @ shares)
    return np.where(deviations > 1e-5 * np.abs(values).max(axis=1, initial=1e-9), deviations, np.inf)
