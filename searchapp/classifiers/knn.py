"""Classify a point by the training points nearest to it."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from searchapp.classifiers.base import Classifier, Floats, Ints, Labels, Matrix

_BLOCK_ROWS = 500
_EPSILON = 1e-6


@dataclass(eq=False)
class _Neighbours(Classifier):
    _metric: ClassVar[str] = "euclidean"

    neighbours: int = 15

    def fit(self, X: Matrix, y: Labels) -> Self:
        self.points_, self.point_classes_ = self._training_data(X, y)
        return self

    def class_scores(self, X: Matrix) -> Floats:
        points = self._rows(X)
        blocks = (points[block] for block in gen_batches(len(points), _BLOCK_ROWS))
        distances = (pairwise_distances(block, self.points_, self._metric) for block in blocks)
        return np.concatenate([self._score(block) for block in distances])

    def _score(self, distances: Floats) -> Floats:
        raise NotImplementedError

    def _members(self) -> list[Ints]:
        return [np.flatnonzero(self.point_classes_ == column) for column in range(len(self.classes_))]


class MajorityVote(_Neighbours):
    """Plain kNN. A tie goes to the class whose voters are nearer."""

    def _score(self, distances: Floats) -> Floats:
        # With more voters than a typical class has members, every vote would go to the largest class.
        voters = min(self.neighbours, int(np.median(np.bincount(self.point_classes_))))
        nearest = np.argpartition(distances, voters - 1, axis=1)[:, :voters]
        votes = self._votes(nearest, np.take_along_axis(distances, nearest, axis=1).astype(float))
        scores = np.zeros((len(distances), len(self.classes_)))
        np.add.at(scores, (np.arange(len(distances))[:, None], self.point_classes_[nearest]), votes)
        return scores / scores.sum(axis=1, keepdims=True)

    def _votes(self, nearest: Ints, distances: Floats) -> Floats:
        return 1 + _EPSILON / (1 + distances)


class DensityVote(MajorityVote):
    """DLMNNC's rule: a vote is the voter's radius over its distance, so sparse classes are not outvoted.

    A radius is the mean distance to the nearest classmates. The formula is our construction.
    """

    def fit(self, X: Matrix, y: Labels) -> Self:
        super().fit(X, y)
        radii = np.zeros(len(self.points_))
        for members in self._members():
            if count := min(self.neighbours, len(members) - 1):
                search = NearestNeighbors(n_neighbors=count).fit(self.points_[members])
                radii[members] = search.kneighbors()[0].mean(axis=1)
        # A point that is alone in its class, or among copies of itself, has no radius of its own.
        self.radii_ = np.where(radii > _EPSILON, radii, radii.mean() + _EPSILON)
        return self

    def _votes(self, nearest: Ints, distances: Floats) -> Floats:
        return self.radii_[nearest] / (distances + _EPSILON)


class PseudoNeighbours(_Neighbours):
    """Pseudo-kNN by cosine: the class whose own nearest members are nearest, the r-th counting 1/r."""

    _metric = "cosine"

    def _score(self, distances: Floats) -> Floats:
        columns = []
        for members in self._members():
            nearest = np.sort(distances[:, members], axis=1)[:, : self.neighbours]
            columns.append(np.average(nearest, axis=1, weights=1 / np.arange(1, nearest.shape[1] + 1)))
        return 1 - np.column_stack(columns)
