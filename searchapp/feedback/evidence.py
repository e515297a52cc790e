"""Everything that a round is ranked from, and its layout for the signals to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from searchapp.feedback import gaussians
from searchapp.feedback.gaussians import Gaussian, Prior
from searchapp.feedback.linear_models import svm_weights
from searchapp.feedback.slots import Acceptance, Ranking
from searchapp.scoring.arrays import Floats, Ints, with_columns, with_values
from searchapp.scoring.features import Features, Vocabulary
from searchapp.scoring.weights import K1, MODEL_WEIGHTS, saturation, sublinear


@dataclass(frozen=True)
class ClusterEvidence:
    """`rows` are the cluster's members among the relevant documents."""

    gaussian: Gaussian
    rows: Sequence[int]
    acceptance: Acceptance


@dataclass(frozen=True)
class Evidence:
    """The page is drawn from `clusters`, and kept away from the `muted` ones.

    `acceptance` is that of the results which no cluster proposed, and `struck` are term columns to ignore.
    The last `embedding_dims` dimensions of each vector are an embedding.
    """

    vocabulary: Vocabulary
    collection_sample: Features
    queries: Features
    relevant: Features
    grades: Floats
    irrelevant: Features
    prior: Prior
    clusters: Sequence[ClusterEvidence]
    muted: Sequence[Gaussian]
    acceptance: Acceptance
    struck: Ints
    embedding_dims: int

    def of_query(self, query: Features) -> Self:
        """The evidence for a new query, which the marks made so far should not drown."""
        return replace(self, queries=query, clusters=[], irrelevant=self.irrelevant[[]])


PRESUMED_IRRELEVANT = 30  # random documents, which teach a model what is merely common
REPULSION = 0.5  # how far centroids are pushed from the mean of the irrelevant documents
ENOUGH_MARKS = 50  # about as many as the discriminative models need
# Unit length favours short documents. Until there are enough marks, this power of a length is given back.
PIVOT = 0.6
# A cluster's SVM sees only so many of the latest marks, so that its cost does not grow.
CLUSTER_RELEVANT, CLUSTER_IRRELEVANT = 30, 60


class Passages(NamedTuple):
    """Passages as the signals read them.

    Their terms are given as `bm25` saturations, and as unit `tf_idf` rows with the `norms` that those had.
    `distances` are squared, with a row for each cluster.
    """

    bm25: sparse.csr_array
    tf_idf: sparse.csr_array
    norms: Floats
    vectors: Floats
    distances: gaussians.Array


class Training:
    """Its rows are the `relevant` and `irrelevant` documents, the `queries` and the `presumed` irrelevant.

    `columns` are the terms that these have, and so the only ones that a signal can weigh. Every other term
    falls in one more column, which has no weight. `served` are the clusters that have a share of the page.
    """

    def __init__(self, evidence: Evidence, served: Sequence[int]) -> None:
        self.evidence, self.served = evidence, served
        found = sorted(row for cluster in evidence.clusters for row in cluster.rows)
        self.members = [np.searchsorted(found, cluster.rows) for cluster in evidence.clusters]
        parts = [evidence.relevant[found], evidence.irrelevant, evidence.queries, _presumed(evidence)]
        self.features = Features.stack(parts)
        rows = np.split(np.arange(len(self.features)), np.cumsum([len(part) for part in parts[:-1]]))
        self.relevant, self.irrelevant, self.queries, self.presumed = rows
        self.documents = np.concatenate([self.relevant, self.irrelevant, self.presumed])
        self.grades = np.zeros(len(self.features), np.float32)
        self.grades[self.relevant], self.grades[self.queries] = evidence.grades[found], 1
        self.marks_factor = (len(self.relevant) + len(self.irrelevant)) / ENOUGH_MARKS
        self.pivot = PIVOT / max(self.marks_factor, 1)

        used = np.zeros(len(evidence.vocabulary.idf), bool)
        used[self.features.counts.indices] = True
        used[evidence.struck] = False
        self.columns = np.flatnonzero(used)
        self._places = np.full(len(used), len(self.columns), np.int32)
        self._places[self.columns] = np.arange(len(self.columns))

        away = REPULSION * evidence.irrelevant.vectors.sum(axis=0) / max(len(evidence.irrelevant), 1)
        self.centres = np.array([c.gaussian.centroid - away for c in evidence.clusters], np.float32)
        self.shapes = [gaussians.covariance([c.gaussian], evidence.prior) for c in evidence.clusters]
        self.passages = self.read(self.features)

    def read(self, features: Features) -> Passages:
        counts, vocabulary = features.counts, self.evidence.vocabulary
        weights = vocabulary.idf[counts.indices] * MODEL_WEIGHTS[vocabulary.kinds[counts.indices]]
        tf_idf, norms = sublinear(counts, weights)
        rows = self.in_columns(counts)
        return Passages(
            with_values(rows, saturation(counts, features.lengths)),
            with_values(rows, tf_idf),
            norms,
            features.vectors,
            gaussians.distances(features.vectors, self.centres, self.shapes),
        )

    def in_columns(self, counts: sparse.csr_array) -> sparse.csr_array:
        return with_columns(counts, self._places, len(self.columns) + 1)

    def idf(self, by_kind: Floats) -> Floats:
        """Each column's IDF, times the weight of its kind of term."""
        vocabulary = self.evidence.vocabulary
        return np.pad(vocabulary.idf[self.columns] * by_kind[vocabulary.kinds[self.columns]], (0, 1))

    @cached_property
    def svms(self) -> dict[Ranking, Floats]:
        """The term weights of the session's SVM and each served cluster's. They share their Gram matrix."""
        others = np.concatenate([self.irrelevant[-CLUSTER_IRRELEVANT:], self.presumed])
        choices: dict[Ranking, np.ndarray] = {None: np.arange(len(self.features))}
        choices |= {n: np.concatenate([self.members[n][-CLUSTER_RELEVANT:], others]) for n in self.served}
        if not self.marks_factor:  # a query alone teaches it nothing that BM25 does not know
            return dict.fromkeys(choices, np.zeros(len(self.columns) + 1, np.float32))
        rows = self.passages.tf_idf
        counted = with_values(rows, rows.data * (rows.indices < len(self.columns)))
        weights = svm_weights(counted, self.grades, list(choices.values()))
        return dict(zip(choices, np.ascontiguousarray(weights.T), strict=True))

    @cached_property
    def svm_as_bm25(self) -> Floats:
        """Turns an SVM's weight into a BM25 term's, for a passage of usual length with the term once."""
        norm = max(float(np.median(self.passages.norms[self.documents])), 1) if len(self.documents) else 1
        return self.idf(MODEL_WEIGHTS) * np.float32((1 + K1) * norm ** (self.pivot - 1))


def _presumed(evidence: Evidence) -> Features:
    marked = np.concatenate([evidence.relevant.numbers, evidence.irrelevant.numbers])
    rows = np.flatnonzero(~np.isin(evidence.collection_sample.numbers, marked))
    # In a small collection a random document is too likely to be a wanted one.
    return evidence.collection_sample[rows[: min(PRESUMED_IRRELEVANT, len(rows) // 10)]]
