"""Draw rows class by class: a balanced sample, and stratified folds. The same classes give the same rows."""

import numpy as np

from searchapp.classifiers.base import Ints, Labels


def balanced_sample(classes: Ints, limit: int) -> Ints:
    """At most `limit` rows, in order. The largest classes give up rows first."""
    rows, places = _shuffled(classes)
    return np.sort(rows[np.argsort(places, kind="stable")[:limit]])


def assign_folds(labels: Labels, folds: int) -> Ints:
    """Each class is dealt round the folds. The only member of a class gets -1: it is always trained on.

    `StratifiedKFold` would test on that member, and refuses classes that are all smaller than `folds`.
    """
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rows, places = _shuffled(classes)
    return np.where(sizes[classes] > 1, (places[np.argsort(rows)] + np.cumsum(sizes)[classes]) % folds, -1)


def _shuffled(classes: Ints) -> tuple[Ints, Ints]:
    """The rows in a random order, and how many of the same class come before each."""
    rows = np.random.default_rng(0).permutation(len(classes))
    ranks = np.argsort(np.argsort(classes[rows], kind="stable"))
    return rows, ranks - np.searchsorted(np.sort(classes), classes[rows])
