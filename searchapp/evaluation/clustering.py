"""Does learning attribute weights by adaptive clustering help 1-NN and the nearest centroid?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from searchapp.classifiers.base import assign_folds
from searchapp.evaluation.attribute_weights import AdaptiveClustering
from searchapp.evaluation.labelled import NumberTable
from searchapp.evaluation.markdown import Table
from searchapp.records import Progress, no_progress

# Its updates follow a direction, so it settles far sooner than the search.
_INSIDE_OUTSIDE_STEPS = 50
_EQUAL_BY_MORE = "equal, 5C"


def _learners(steps: int, reward: str) -> dict[str, AdaptiveClustering]:
    """Named by their number of clusters, where C counts the classes, and the length of their open list."""
    return {
        "equal, C": AdaptiveClustering(1, steps=0),
        "(C, 1)": AdaptiveClustering(1, "search", 1, steps, reward),
        "(C, 25)": AdaptiveClustering(1, "search", 25, steps, reward),
        "inside/outside, C": AdaptiveClustering(
            1, "inside-outside", steps=_INSIDE_OUTSIDE_STEPS, reward=reward
        ),
        _EQUAL_BY_MORE: AdaptiveClustering(5, steps=0),
        "(5C, 50)": AdaptiveClustering(5, "search", 50, steps, reward),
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
    sets: Sequence[NumberTable], folds: int, steps: int, reward: str, progress: Progress = no_progress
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
        rows = [
            [data.name, *(_spread(column[n]) for column in columns.values())] for n, data in enumerate(sets)
        ]
        if len(sets) > 1:
            rows.append(
                ["mean", *(f"{100 * np.mean([np.mean(s) for s in c]):.1f}" for c in columns.values())]
            )
        tables.append(
            Table(f"{rule} accuracy in %, mean ± deviation over the folds", ["set", *columns], rows)
        )
    return tables


def _spread(shares: Sequence[float]) -> str:
    return f"{100 * np.mean(shares):.1f} ± {100 * np.std(shares, ddof=1):.1f}"
