"""Adaptive clustering: learn attribute weights under which clusters are pure, and classify with them."""

from typing import Self

import numpy as np
from sklearn.cluster import kmeans_plusplus

from searchapp.classification.base import Classifier, Floats, Ints, Labels, Matrix
from searchapp.classification.clustering import REWARDS, k_means, nearest
from searchapp.classification.weight_search import inside_outside, search_weights


class AdaptiveClustering(Classifier):
    """Predicts the majority class of the nearest centroid.

    `method` is `search` or `inside-outside`, and tries `steps` weightings; with 0 the weights stay equal.
    `weights_` apply to attributes scaled to [0, 1].
    """

    def __init__(
        self,
        clusters_per_class: int = 1,
        method: str = "search",
        list_length: int = 1,
        steps: int = 200,
        reward: str = "purity",
        random_state: int = 0,
    ) -> None:
        self.clusters_per_class = clusters_per_class
        self.method = method
        self.list_length = list_length
        self.steps = steps
        self.reward = reward
        self.random_state = random_state

    def fit(self, X: Matrix, y: Labels) -> Self:
        points, classes = self._training_data(X, y)
        self.lowest_, spans = points.min(axis=0), np.ptp(points, axis=0)
        self.spans_ = np.where(spans > 0, spans, np.inf)
        points = (points - self.lowest_) / self.spans_
        # Every clustering starts from the same centres, so that a reward depends on the weights alone.
        clusters = min(self.clusters_per_class * len(self.classes_), len(points))
        start, _ = kmeans_plusplus(points, clusters, random_state=self.random_state)
        learn = {"search": self._search, "inside-outside": self._update_repeatedly}[self.method]
        self.weights_ = learn(points, classes, start)

        clustering = k_means(points, start, self.weights_)
        table = clustering.table(classes)
        self.reward_ = REWARDS[self.reward](table)
        self.centres_ = clustering.centres[table.any(axis=1)]
        self.centre_classes_ = table[table.any(axis=1)].argmax(axis=1)
        return self

    def class_scores(self, X: Matrix) -> Floats:
        points = (self._rows(X) - self.lowest_) / self.spans_
        guesses: Ints = self.centre_classes_[nearest(points, self.centres_, self.weights_)]
        return np.eye(len(self.classes_))[guesses]

    def weighted(self, X: Matrix) -> Floats:
        """Points whose plain Manhattan distance is the learned one."""
        return (self._rows(X) - self.lowest_) / self.spans_ * self.weights_  # type: ignore[no-any-return]

    def _search(self, points: Floats, classes: Ints, start: Floats) -> Floats:
        def reward(weights: Floats) -> float:
            return REWARDS[self.reward](k_means(points, start, weights).table(classes))

        random = np.random.default_rng(self.random_state)
        return search_weights(reward, points.shape[1], self.list_length, self.steps, random)

    def _update_repeatedly(self, points: Floats, classes: Ints, start: Floats) -> Floats:
        weights: Floats = np.full(points.shape[1], 1 / points.shape[1])
        tried = []
        for _ in range(self.steps + 1):
            clustering = k_means(points, start, weights)
            tried.append((REWARDS[self.reward](clustering.table(classes)), weights))
            weights = inside_outside(points, classes, clustering, weights)
        return max(tried, key=lambda pair: pair[0])[1]
