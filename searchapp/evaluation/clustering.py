"""Learn attribute weights under which k-means gives pure clusters, and test classifying with them.

The distance is the weighted Manhattan one, which scikit-learn's k-means does not offer.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr
from sklearn.cluster import kmeans_plusplus
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

from searchapp.classifiers.base import Classifier, Floats, Ints, Labels, Matrix, assign_folds
from searchapp.evaluation.labelled import NumberTable
from searchapp.evaluation.markdown import Table
from searchapp.records import Progress

DISCOUNT = 0.9
LEARNING_RATE = 0.3
_MAX_ROUNDS = 20
_ACTIONS_TRIED = 8
_SWEEP_BUDGET = 50
_SWEEP_THRESHOLD = 1e-4

Key = tuple[int, ...]
"""Weights, rounded so that a search knows when it has come back to them."""

# Inside/outside updates follow a direction, so they settle far sooner than the search.
_INSIDE_OUTSIDE_STEPS = 50
_EQUAL_BY_MORE = "equal, 5C"


class Partition(NamedTuple):
    centres: Floats
    members: Ints

    def table(self, classes: Ints) -> Ints:
        """How many of each class, by column, are in each cluster, by row."""
        width = classes.max() + 1
        cells = np.bincount(self.members * width + classes, minlength=len(self.centres) * width)
        return cells.reshape(-1, width)


def nearest(points: Floats, others: Floats, weights: Floats) -> Ints:
    """For each point, the nearest of the others by Σ w |x - z|."""
    return cdist(points * weights, others * weights, "cityblock").argmin(axis=1)


def k_means(points: Floats, centres: Floats, weights: Floats) -> Partition:
    """Means do not minimise this distance, so the rounds may cycle, and are capped."""
    members = nearest(points, centres, weights)
    for _ in range(_MAX_ROUNDS):
        belongs = np.eye(len(centres))[members].T
        sizes = belongs.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, belongs @ points / np.maximum(sizes, 1), centres)
        members, previous = nearest(points, centres, weights), members
        if np.array_equal(members, previous):
            break
    return Partition(centres, members)


def purity(table: Ints) -> float:
    """The share of points that are of their cluster's majority class."""
    return float(table.max(axis=1).sum() / table.sum())


def information_gain(table: Ints) -> float:
    """H(class) - H(class | cluster), in bits."""
    joint = table / table.sum()
    nats = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum() - entr(joint).sum()
    return float(nats / np.log(2))


REWARDS: dict[str, Callable[[Ints], float]] = {"purity": purity, "information-gain": information_gain}


@dataclass
class SearchState:
    """`value` is the discounted reward of the best known path from here, which may be to stay."""

    weights: Floats
    reward: float
    value: float
    predecessors: list[Key] = field(default_factory=list)


def sweep(states: dict[Key, SearchState], changed: Key) -> None:
    """Prioritised sweeping: pass a state's value back to those that lead to it, the largest change first."""
    queue = [(0.0, changed)]
    for _ in range(_SWEEP_BUDGET):
        if not queue:
            return
        state = states[heapq.heappop(queue)[1]]
        action_value = state.reward + DISCOUNT * state.value
        for key in state.predecessors:
            if (change := action_value - states[key].value) > _SWEEP_THRESHOLD:
                states[key].value = action_value
                heapq.heappush(queue, (-change, key))


def search_weights(
    reward: Callable[[Floats], float],
    attributes: int,
    list_length: int,
    steps: int,
    random: np.random.Generator,
) -> Floats:
    """Best-first search from equal weights. An action scales one weight by 1 ± 0.25 to 0.5.

    The open list keeps `list_length` unexpanded states, so a length of 1 is a single greedy path.
    """
    states: dict[Key, SearchState] = {}

    def visit(weights: Floats) -> Key:
        key = tuple(np.rint(weights * attributes * 100).astype(int).tolist())
        if key not in states:
            earned = reward(weights)
            states[key] = SearchState(weights, earned, earned / (1 - DISCOUNT))
        return key

    def promise(key: Key) -> float:
        """Nothing is known yet beyond an open state, so it borrows the value of the one that led to it."""
        state = states[key]
        return state.reward + DISCOUNT * max(states[parent].value for parent in state.predecessors)

    open_list, expanded = [visit(np.full(attributes, 1 / attributes))], set()
    while open_list and steps > 0:
        expanded.add(parent := open_list.pop(0))
        for action in random.permutation(2 * attributes)[: min(_ACTIONS_TRIED, steps)]:
            weights = states[parent].weights.copy()
            weights[action // 2] *= 1 + (-1) ** action * random.uniform(0.25, 0.5)
            child, steps = visit(weights / weights.sum()), steps - 1
            states[child].predecessors.append(parent)
            sweep(states, child)
            if child not in expanded and child not in open_list:
                open_list.append(child)
        open_list = heapq.nlargest(list_length, open_list, key=promise)
    return max(states.values(), key=lambda state: state.reward).weights


def mean_differences(points: Floats) -> Floats:
    """Each attribute's mean absolute difference over all pairs, found by sorting rather than by pairing."""
    size = len(points)
    return (2 * np.arange(size) - size + 1) @ np.sort(points, axis=0) / (size * (size - 1) / 2)


def inside_outside(points: Floats, classes: Ints, partition: Partition, weights: Floats) -> Floats:
    """One update. It favours attributes on which a cluster's majority is tighter than the whole cluster."""
    for cluster, counts in enumerate(partition.table(classes)):
        if 2 <= counts.max() < counts.sum():
            inside = partition.members == cluster
            majority = inside & (classes == counts.argmax())
            gain = mean_differences(points[inside]) - mean_differences(points[majority])
            weights = weights * (1 + LEARNING_RATE * gain)
    return weights / weights.sum()


@dataclass(eq=False)
class AdaptiveClustering(Classifier):
    """Predicts the majority class of the nearest centroid.

    `method` is `search` or `inside-outside`, and tries `steps` weightings; with 0 the weights stay equal.
    `weights_` apply to attributes scaled to [0, 1].
    """

    clusters_per_class: int = 1
    method: str = "search"
    list_length: int = 1
    steps: int = 200
    reward: str = "purity"
    random_state: int = 0

    def fit(self, X: Matrix, y: Labels) -> Self:
        points, classes = self._training_data(X, y)
        self.scaler_ = MinMaxScaler()
        points = self.scaler_.fit_transform(points)
        # Every clustering starts from the same centres, so that a reward depends on the weights alone.
        clusters = min(self.clusters_per_class * len(self.classes_), len(points))
        start, _ = kmeans_plusplus(points, clusters, random_state=self.random_state)
        learn = {"search": self._search, "inside-outside": self._update_repeatedly}[self.method]
        self.weights_ = learn(points, classes, start)

        partition = k_means(points, start, self.weights_)
        table = partition.table(classes)
        self.centres_ = partition.centres[table.any(axis=1)]
        self.centre_classes_ = table[table.any(axis=1)].argmax(axis=1)
        return self

    def class_scores(self, X: Matrix) -> Floats:
        points = self._rows(X)
        clusters = nearest(self.scaler_.transform(points), self.centres_, self.weights_)
        return np.eye(len(self.classes_))[self.centre_classes_[clusters]]

    def weighted(self, X: Matrix) -> Floats:
        """Points whose plain Manhattan distance is the learned one."""
        return self.scaler_.transform(X) * self.weights_

    def _search(self, points: Floats, classes: Ints, start: Floats) -> Floats:
        def reward(weights: Floats) -> float:
            return REWARDS[self.reward](k_means(points, start, weights).table(classes))

        random = np.random.default_rng(self.random_state)
        return search_weights(reward, points.shape[1], self.list_length, self.steps, random)

    def _update_repeatedly(self, points: Floats, classes: Ints, start: Floats) -> Floats:
        weights: Floats = np.full(points.shape[1], 1 / points.shape[1])
        tried = []
        for _ in range(self.steps + 1):
            partition = k_means(points, start, weights)
            tried.append((REWARDS[self.reward](partition.table(classes)), weights))
            weights = inside_outside(points, classes, partition, weights)
        return max(tried, key=lambda pair: pair[0])[1]


def _learners(steps: int, reward: str) -> dict[str, AdaptiveClustering]:
    """Named by their number of clusters, where C counts the classes, and the length of their open list."""
    learner = partial(AdaptiveClustering, steps=steps, reward=reward)
    return {
        "equal, C": AdaptiveClustering(1, steps=0),
        "(C, 1)": learner(1, list_length=1),
        "(C, 25)": learner(1, list_length=25),
        "inside/outside, C": learner(1, "inside-outside", steps=_INSIDE_OUTSIDE_STEPS),
        _EQUAL_BY_MORE: AdaptiveClustering(5, steps=0),
        "(5C, 50)": learner(5, list_length=50),
    }


def accuracies(data: NumberTable, learner: AdaptiveClustering, folds: int) -> tuple[list[float], list[float]]:
    """Each fold's accuracy by 1-NN and by the nearest centroid, having learned from the other folds."""
    assigned = assign_folds(data.labels, folds)
    by_neighbour, by_centroid = [], []
    for fold in np.unique(assigned[assigned >= 0]):
        seen, unseen = assigned != fold, assigned == fold
        learner.set_params(random_state=int(fold)).fit(data.points[seen], data.labels[seen])
        points = learner.weighted(data.points)
        neighbour = KNeighborsClassifier(1, metric="manhattan").fit(points[seen], data.labels[seen])
        by_neighbour.append(neighbour.score(points[unseen], data.labels[unseen]))
        by_centroid.append(learner.score(data.points[unseen], data.labels[unseen]))
    return by_neighbour, by_centroid


def compare(
    sets: Sequence[NumberTable], folds: int, steps: int, reward: str, progress: Progress
) -> list[Table]:
    results: defaultdict[str, defaultdict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for data in sets:
        learners = _learners(steps, reward)
        for done, (name, learner) in enumerate(learners.items()):
            progress(data.name, done, len(learners))
            by_neighbour, by_centroid = accuracies(data, learner, folds)
            if name != _EQUAL_BY_MORE:  # without learning, 1-NN owes nothing to the clusters
                results["1-NN"][name].append(by_neighbour)
            results["Nearest-centroid"][name].append(by_centroid)

    tables = []
    for rule, columns in results.items():
        rows = [[data.name, *(_spread(c[n]) for c in columns.values())] for n, data in enumerate(sets)]
        if len(sets) > 1:
            means = (np.mean([np.mean(shares) for shares in column]) for column in columns.values())
            rows.append(["mean", *(f"{100 * mean:.1f}" for mean in means)])
        title = f"{rule} accuracy in %, mean ± deviation over the folds"
        tables.append(Table(title, ["set", *columns], rows))
    return tables


def _spread(shares: Sequence[float]) -> str:
    return f"{100 * np.mean(shares):.1f} ± {100 * np.std(shares, ddof=1):.1f}"
