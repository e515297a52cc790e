"""Everything that a round is ranked from, and its layout for the signals to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from searchapp.feedback import gaussians
from searchapp.feedback.gaussians import Gaussian, Prior
from searchapp.feedback.slots import Acceptance, Ranking
from searchapp.feedback.svm import svm_weights
from searchapp.scoring.arrays import Floats, Ints, with_columns, with_values
from searchapp.scoring.features import Features
from searchapp.scoring.passages import Background, Passages
from searchapp.scoring.weights import K1, MODEL_WEIGHTS
from searchapp.text.terms import Kind

# What the latent space counts for in an SVM beside terms of unit length, and an embedding at its full worth.
LATENT_SHARE, EMBEDDED_SHARE = 0.1, 0.2
# Unit length favours short documents. This power of a length is given back, and less after so many marks.
PIVOT, PIVOT_MARKS = 0.4, 50
# A cluster's SVM sees only so many of the latest marks, so that its cost does not grow.
CLUSTER_RELEVANT, CLUSTER_IRRELEVANT = 30, 60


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
    The last `embedding_dims` dimensions of each vector are an embedding, which has `embedding_worth`.
    """

    background: Background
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
    embedding_worth: float

    def of_query(self, query: Features) -> Self:
        """The evidence for a new query, which the marks made so far should not drown."""
        return replace(self, queries=query, clusters=[], irrelevant=self.irrelevant[[]])


class Training:
    """Its rows are the `relevant` and `irrelevant` documents, and the `queries`.

    `columns` are the terms that these have, and so the only ones that a signal can weigh. Every other term
    falls in one more column, which has no weight. `served` are the clusters that have a share of the page.
    """

    def __init__(self, evidence: Evidence, served: Sequence[int]) -> None:
        self.evidence, self.served = evidence, served
        found = sorted(row for cluster in evidence.clusters for row in cluster.rows)
        self.members = [np.searchsorted(found, cluster.rows) for cluster in evidence.clusters]
        parts = [evidence.relevant[found], evidence.irrelevant, evidence.queries]
        self.features = Features.stack(parts)
        rows = np.split(np.arange(len(self.features)), np.cumsum([len(part) for part in parts[:-1]]))
        self.relevant, self.irrelevant, self.queries = rows
        self.documents = np.concatenate([self.relevant, self.irrelevant])
        self.grades = np.zeros(len(self.features), np.float32)
        self.grades[self.relevant], self.grades[self.queries] = evidence.grades[found], 1

        self.vocabulary = vocabulary = evidence.background.vocabulary
        used = np.zeros(len(vocabulary.idf), bool)
        terms = self.features.counts.indices
        # A name says nothing of a subject, unless it is what the user asked for.
        used[terms] = vocabulary.kinds.take(terms) != Kind.SEARCH_ONLY
        used[evidence.queries.counts.indices] = True
        used[evidence.struck] = False
        self.columns = np.flatnonzero(used)
        self._places = np.full(len(used), len(self.columns), np.int32)
        self._places[self.columns] = np.arange(len(self.columns))

        self.centres = self.directions([cluster.gaussian for cluster in evidence.clusters])
        self._shapes = [gaussians.covariance([c.gaussian], evidence.prior) for c in evidence.clusters]
        self.passages, self.sample = self.read(self.features), self._placed(evidence.background.sample)
        norms = self.passages.norms[self.documents]
        self._usual_norm = max(float(np.median(norms)), 1) if len(norms) else 1

    def read(self, features: Features) -> Passages:
        return self._placed(self.evidence.background.read(features))

    def _placed(self, passages: Passages) -> Passages:
        """In these columns, and among these clusters."""
        bm25 = self.in_columns(passages.bm25)
        distances = gaussians.angular_distances(passages.vectors, self.centres, self._shapes)
        return passages._replace(
            bm25=bm25, tf_idf=with_values(bm25, passages.tf_idf.data), distances=distances
        )

    def directions(self, clusters: Sequence[Gaussian]) -> Floats:
        """Of their centroids, from the collection's centre."""
        background = self.evidence.background
        return background.centred(np.reshape([c.centroid for c in clusters], (-1, len(background.centre))))

    @cached_property
    def usual_text(self) -> Floats:
        """The mean TF-IDF row of the passages that have an abstract."""
        whole = (self.sample.missing == 0).astype(np.float32)
        return whole @ self.sample.tf_idf / max(whole.sum(), 1)

    def pivots(self, passages: Passages) -> Floats:
        """What to multiply the scores of their terms by."""
        power = PIVOT / max(len(self.documents) / PIVOT_MARKS, 1)
        return np.where(passages.missing, 1, (passages.norms / self._usual_norm) ** power)

    def in_columns(self, counts: sparse.csr_array) -> sparse.csr_array:
        return with_columns(counts, self._places, len(self.columns) + 1)

    def idf(self, by_kind: Floats) -> Floats:
        """Each column's IDF, times the weight of its kind of term."""
        weights = self.vocabulary.idf[self.columns] * by_kind[self.vocabulary.kinds[self.columns]]
        return np.pad(weights, (0, 1))

    @cached_property
    def svms(self) -> dict[Ranking, tuple[Floats, Floats]]:
        """The session's SVM and each served cluster's, as term weights and a direction."""
        others = self.irrelevant[-CLUSTER_IRRELEVANT:]
        choices: dict[Ranking, np.ndarray] = {None: self.documents}
        choices |= {n: np.concatenate([self.members[n][-CLUSTER_RELEVANT:], others]) for n in self.served}
        rows, vectors, scale = self.passages.tf_idf, self.passages.vectors, self._dense_scales()
        # A highly relevant document must clear twice the margin.
        margins = np.maximum(self.grades, 1)
        counted = rows.data * (rows.indices < len(self.columns)) / np.repeat(margins, np.diff(rows.indptr))
        dense = vectors * scale / margins[:, None]
        weights = svm_weights(with_values(rows, counted), dense, self.grades > 0, list(choices.values()))
        terms, directions = np.hsplit(weights, [rows.shape[1]])
        return dict(zip(choices, zip(terms, directions * scale, strict=True), strict=True))

    def _dense_scales(self) -> Floats:
        """For each dimension. Beside an embedding, each part has half of a vector's squared length."""
        embedded, size = self.evidence.embedding_dims, self.passages.vectors.shape[1]
        shares = np.array([LATENT_SHARE, EMBEDDED_SHARE * self.evidence.embedding_worth], np.float32)
        return np.sqrt(np.repeat(shares * (2 if embedded else 1), [size - embedded, embedded]))

    @cached_property
    def svm_as_bm25(self) -> Floats:
        """Turns an SVM's weight into a BM25 term's, for a passage of usual length with the term once."""
        return self.idf(MODEL_WEIGHTS) * np.float32((1 + K1) / self._usual_norm)
