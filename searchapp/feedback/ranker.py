"""Score candidates from a session's marks. (First cut.)"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from searchapp.feedback import gaussians
from searchapp.feedback.clustering import Clustering
from searchapp.feedback.features import Features, Probe, Vocabulary
from searchapp.feedback.weighting import QUERY_WEIGHTS, Floats, Ints, best, saturation, tf_idf, with_values


@dataclass(frozen=True)
class Evidence:
    """`groups` lists each active cluster's rows of `relevant`. `struck` are columns to ignore."""

    vocabulary: Vocabulary
    background: Features
    unmarked: np.ndarray
    queries: Features
    relevant: Features
    grades: Floats
    irrelevant: Features
    prior: gaussians.Prior
    muted: Sequence[Sequence[int]]
    payoffs: Sequence[tuple[int, int, bool]]
    groups: Sequence[Sequence[int]]
    struck: Ints

    def of_query(self, query: Features) -> "Evidence":
        return replace(
            self,
            queries=query,
            relevant=self.relevant[[]],
            grades=self.grades[:0],
            groups=[],
            muted=[],
            payoffs=[],
        )


class Ranker:
    def __init__(self, evidence: Evidence) -> None:
        self.e = e = evidence
        self.idf = e.vocabulary.idf * QUERY_WEIGHTS[e.vocabulary.kinds]
        self.idf[e.struck] = 0
        rel, neg, q = (tf_idf(f.counts, self.idf) for f in (e.relevant, e.irrelevant, e.queries))
        away = 0.5 * neg.sum(axis=0) / max(len(e.irrelevant), 1)
        self.weights = [q.sum(axis=0) + 2 * rel.sum(axis=0) / max(len(e.relevant), 1) - away]
        self.weights += [rel[list(g)].mean(axis=0) - away for g in e.groups]

    def probes(self, count: int) -> list[Probe]:
        zero = np.zeros(self.e.background.vectors.shape[1], np.float32)
        return [Probe(c := best(w, 100), w[c].astype(np.float32), zero, count + 200) for w in self.weights]

    def shares(self) -> list[float]:
        return [1.0] + [0.2] * len(self.e.groups)

    def scores(self, candidates: Features) -> Floats:
        """A row for the session as a whole, then one for each cluster."""
        rows = tf_idf(candidates.counts, self.idf)
        return np.array([rows @ w for w in self.weights], np.float32)

    def contributions(self, passages: Features, lanes: Sequence[int]) -> sparse.csr_array:
        """What each term of each passage adds to its score in its lane."""
        rows = tf_idf(passages.counts, self.idf)
        return with_values(rows, rows.data * self.weights[0][rows.indices])

    def learned_terms(self) -> tuple[Ints, Floats]:
        columns = np.flatnonzero(self.weights[0])
        return columns, self.weights[0][columns]
