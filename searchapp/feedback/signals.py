"""Fit a round's signals to the evidence, and read them off any passages.

The rows of `read` are the `Signal`s, then a distance and a term model for each lane that has slots.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy import sparse

from searchapp.feedback import gaussians
from searchapp.feedback.evidence import ClusterEvidence, Evidence
from searchapp.feedback.linear_models import discriminant, expansion_weights, svm_weights
from searchapp.scoring.arrays import Floats, unit, with_values
from searchapp.scoring.features import Features
from searchapp.scoring.weights import K1, MODEL_WEIGHTS, QUERY_WEIGHTS, saturation, sublinear
from searchapp.text.terms import Kind

REPULSION = 0.5  # how far centroids are pushed from the mean of the irrelevant documents
PRESUMED_IRRELEVANT = 30  # random documents, which teach a model what is merely common
# Unit length favours short documents. Early on, this power of a document's length is given back.
PIVOT = 0.6
_EXPANSION_WEIGHTS = MODEL_WEIGHTS * np.isin(list(Kind), [Kind.WORD, Kind.CHARACTER])
_LANE_RELEVANT, _LANE_IRRELEVANT = 30, 60


class Signal(IntEnum):
    QUERY = 0
    EXPANSION = 1
    SVM = 2
    DISCRIMINANT = 3
    QUERY_MEANING = 4
    MEANING = 5
    DISTANCE = 6


class TermRows(NamedTuple):
    """Passages over the models' terms: as BM25 saturations, and as unit TF-IDF with their lengths before."""

    saturated: sparse.csr_array
    weighted: sparse.csr_array
    norms: Floats


class Signals:
    """`columns` are the terms that any model can weigh: those of the marked documents and the queries."""

    def __init__(self, evidence: Evidence, lanes: Sequence[ClusterEvidence], maturity: float) -> None:
        self._evidence, self._pivot = evidence, PIVOT / max(maturity, 1)
        self.relevant_rows = rows = sorted(row for lane in evidence.lanes for row in lane.rows)
        marked = np.concatenate([evidence.relevant.numbers, evidence.irrelevant.numbers])
        presumed = np.flatnonzero(~np.isin(evidence.collection_sample.numbers, marked))
        # In a small collection a random document is too likely to be a wanted one.
        presumed = presumed[: min(PRESUMED_IRRELEVANT, len(presumed) // 10)]
        parts = [
            evidence.relevant[rows],
            evidence.irrelevant,
            evidence.queries,
            evidence.collection_sample[presumed],
        ]
        self.training = Features.stack(parts)
        self._part = np.repeat(np.arange(4), [len(part) for part in parts])
        self._grades = np.isin(self._part, [0, 2]).astype(np.float32)
        self._grades[: len(rows)] = evidence.grades[rows]

        used = np.zeros(len(evidence.vocabulary.idf), bool)
        used[self.training.counts.indices] = True
        used[evidence.struck] = False
        self.columns = np.flatnonzero(used)
        # Every other term falls in one last column, which has no weight.
        self._places = np.full(len(used), len(self.columns), np.int32)
        self._places[self.columns] = np.arange(len(self.columns))
        self.training_rows = self.term_rows(self.training)

        self.lane_rows = [np.searchsorted(rows, lane.rows) for lane in lanes]
        self.bm25 = np.stack([self._query_weights(), self._expansion_weights()], axis=1)
        self.svms = self._svm_weights()
        # Turns an SVM's weight into that of a BM25 term, for a passage of usual length with the term once.
        norm = (
            max(float(np.median(self.training_rows.norms[self._part != 2])), 1)
            if (self._part != 2).any()
            else 1
        )
        self.sketch = self._term_weights(MODEL_WEIGHTS) * np.float32((1 + K1) * norm ** (self._pivot - 1))

        self.directions = self._directions()
        irrelevant = evidence.irrelevant.vectors
        away = REPULSION * irrelevant.sum(axis=0) / max(len(irrelevant), 1)
        self.centres = np.array([lane.gaussian.centroid - away for lane in evidence.lanes], np.float32)
        self.shapes = [gaussians.covariance([lane.gaussian], evidence.prior) for lane in evidence.lanes]
        self.masses = np.array([lane.gaussian.mass for lane in evidence.lanes], np.float32)
        self.lane_places = [next(n for n, own in enumerate(evidence.lanes) if own is lane) for lane in lanes]

    def term_rows(self, passages: Features) -> TermRows:
        counts, vocabulary = passages.counts, self._evidence.vocabulary
        values, norms = sublinear(
            counts, vocabulary.idf[counts.indices] * MODEL_WEIGHTS[vocabulary.kinds[counts.indices]]
        )
        layout, shape = (
            (self._places[counts.indices], counts.indptr.astype(np.int32)),
            (len(passages), len(self.columns) + 1),
        )
        saturated = sparse.csr_array((saturation(counts, passages.lengths), *layout), shape)
        return TermRows(saturated, sparse.csr_array((values, *layout), shape), norms)

    def read(self, passages: Features, rows: TermRows) -> Floats:
        """One column for each passage. Higher is better in every row."""
        svms = (rows.weighted @ self.svms).T * rows.norms**self._pivot
        overall: gaussians.Array
        own: gaussians.Array
        overall, own = np.zeros((1, len(passages))), np.zeros((0, len(passages)))
        if self.shapes:
            distances = gaussians.distances(passages.vectors, self.centres, self.shapes)
            overall, own = gaussians.aggregate(distances, self.masses)[None], distances[self.lane_places]
        exact, dense = (rows.saturated @ self.bm25).T, self.directions @ passages.vectors.T
        return np.concatenate([exact, svms[:1], dense, -overall, -own, svms[1:]], dtype=np.float32)

    def _directions(self) -> Floats:
        """Those of the signals from DISCRIMINANT to MEANING. The last two use the pretrained part."""
        vectors, documents = self.training.vectors, self._part != 2
        relevant = self._part[documents] == 0
        directions = np.zeros((3, vectors.shape[1]), np.float32)
        directions[0] = discriminant(vectors[documents], relevant)
        if size := self._evidence.embedding_dims:
            meanings = unit(vectors[:, -size:])
            directions[1, -size:] = meanings[~documents].sum(axis=0)
            directions[2, -size:] = discriminant(meanings[documents], relevant)
        return directions

    def _term_weights(self, by_kind: Floats) -> Floats:
        vocabulary = self._evidence.vocabulary
        return np.append(
            vocabulary.idf[self.columns] * by_kind[vocabulary.kinds[self.columns]], np.float32(0)
        )

    def _query_weights(self) -> Floats:
        """Each query counts alike, however long it is."""
        counts = self._evidence.queries.counts
        rows = sparse.csr_array(
            (counts.data, self._places[counts.indices], counts.indptr),
            (counts.shape[0], len(self.columns) + 1),
        )
        return unit(rows.toarray() * self._term_weights(QUERY_WEIGHTS)).sum(axis=0)

    def _expansion_weights(self) -> Floats:
        weights = self._term_weights(_EXPANSION_WEIGHTS)
        weights[:-1] *= self._evidence.vocabulary.frequency[self.columns] > 1  # or it could find nothing new
        shares = self._grades * (self._part == 0) / np.sqrt(self.training.lengths + 0.01)
        return expansion_weights(self.training_rows.saturated, shares, weights)

    def _svm_weights(self) -> Floats:
        """The session's, then each lane's. Those see the latest marks only, so their cost does not grow."""
        irrelevant, presumed = (np.flatnonzero(self._part == part) for part in (1, 3))
        others = np.concatenate([irrelevant[-_LANE_IRRELEVANT:], presumed])
        choices = [np.arange(len(self.training))]
        choices += [np.concatenate([members[-_LANE_RELEVANT:], others]) for members in self.lane_rows]
        if not (self._part < 2).any():  # a query alone teaches it nothing that BM25 does not know
            return np.zeros((len(self.columns) + 1, len(choices)), np.float32)
        rows = self.training_rows.weighted
        counted = with_values(rows, rows.data * (rows.indices < len(self.columns)))
        return svm_weights(counted, self._grades, choices)
