"""What every estimator here has in common, and the drawing of rows class by class."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Labels = NDArray[Any]
Matrix = Any
"""Rows of numbers: dense, or sparse where the estimator takes that."""


def membership(classes: Ints) -> sparse.csr_array:
    """A row for each class, with a one for each of its members."""
    size = len(classes)
    return sparse.csr_array((np.ones(size, np.float32), (classes, np.arange(size))))


def presence(counts: sparse.csr_array) -> sparse.csr_array:
    return (counts > 0).astype(np.float32)


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Supervised, and all that it learns is arrays, in attributes whose names end with an underscore.

    Its parameters are the fields of a dataclass. Those arrays are stored under the name of its step.
    """

    _takes_sparse: ClassVar[bool] = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.target_tags.required = self._takes_sparse, True
        return tags

    def _training_data(self, X: Matrix, y: Labels) -> tuple[Matrix, Ints]:
        """Valid rows, and each one's place in `classes_`."""
        X, y = validate_data(self, X, y, **self._accepted())
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        return sparse.csr_array(X) if self._takes_sparse else X, classes

    def _rows(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **self._accepted())
        return sparse.csr_array(X) if self._takes_sparse else X

    def _accepted(self) -> dict[str, Any]:
        return {"accept_sparse": self._takes_sparse and "csr", "dtype": [np.float64, np.float32]}


class Transformer(TransformerMixin, Estimator):  # type: ignore[misc]
    pass


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    def class_scores(self, X: Matrix) -> Floats:
        """A column for each class, even when there are two. The highest wins."""
        raise NotImplementedError

    def predict(self, X: Matrix) -> Labels:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]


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
