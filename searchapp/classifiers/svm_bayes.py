"""The default classifier: three linear models that err in different ways, and the names of the classes.

Its constants were chosen by cross-validation, as docs/results.md describes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight

from searchapp.classifiers.base import Floats, Ints, Labels, Matrix, membership, presence
from searchapp.classifiers.features import agreement, concentration, idf
from searchapp.classifiers.svm import LinearSVM, centred, svm_weights
from searchapp.scoring.arrays import with_values

IDF_POWER = 0.5
"""Of the rows that it is given. Each model weighs their terms further, in its own way."""

_BAYES_SHARE = 0.25
_NB_SVM_SHARE = 0.4
_NAME_SHARE = 4
_BAYES_SMOOTHING = 0.1


def complement_bayes(rows: sparse.csr_array, classes: Ints) -> Floats:
    """A term speaks for a class by being rare in all the others, which count as equally large."""
    sizes = np.bincount(classes)
    totals = (membership(classes) @ rows).toarray().T * (sizes.mean() / sizes).astype(np.float32)
    others = totals.sum(axis=1, keepdims=True) - totals + _BAYES_SMOOTHING
    return centred(-np.log(others / others.sum(axis=0)))


def nb_svm(rows: sparse.csr_array, classes: Ints, balance: Floats, cost: float) -> Floats:
    """For each class an SVM on terms that are scaled by its log-count ratios (Wang and Manning, 2012)."""
    counts = (membership(classes) @ presence(rows)).toarray()
    df, weights = counts.sum(axis=0), np.empty(counts.shape[::-1], np.float32)
    energy = np.bincount(rows.indices, rows.data**2, len(df)) / len(classes)
    for number, own in enumerate(counts):
        inside, outside = own + 1, df - own + 1
        ratios = np.abs(np.log(inside / inside.sum() * outside.sum() / outside))
        ratios /= max(np.sqrt(energy @ ratios**2), 1e-6)  # so that the mean row still has unit length
        weights[:, number] = (
            ratios * svm_weights(_scaled(rows, ratios), classes == number, balance, cost)[:, 1]
        )
    return centred(weights)


def _scaled(rows: sparse.csr_array, by: Floats) -> sparse.csr_array:
    return with_values(rows, rows.data * by[rows.indices])


@dataclass(eq=False)
class SVMBayes(LinearSVM):
    """An SVM and complement naive Bayes, on terms weighted by how well they tell classes apart, and NB-SVM.

    Each has its share once the scores of all have the same spread.
    """

    def fit(self, X: Matrix, y: Labels, discount: Floats | float = 1, names: Matrix = None) -> Self:
        """`discount` lessens the weight of some terms. `names` has a row like those of `X` for each class."""
        rows, classes = self._training_data(X, y)
        balance, sizes = compute_sample_weight("balanced", classes), np.bincount(classes)
        telling = (concentration(rows, classes) * np.sqrt(agreement(rows, classes))) ** 0.35
        telling = (telling * idf(rows) ** 0.25 * discount).astype(np.float32)
        weighted = normalize(_scaled(rows, telling))
        weights = telling[:, None] * svm_weights(weighted, classes, balance, self.cost)
        spread = (rows @ weights).std()
        for share, model in (
            (_BAYES_SHARE, telling[:, None] * complement_bayes(weighted, classes)),
            (_NB_SVM_SHARE, nb_svm(rows, classes, balance, self.cost)),
        ):
            weights += model * float(share * spread / max((rows @ model).std(), 1e-6))
        if names is not None:
            # A name counts for less as examples add up. The best score is about √classes spreads.
            trust = _NAME_SHARE * spread * np.sqrt(len(sizes) / (sizes + 4))
            weights += names.T.toarray() * trust.astype(np.float32)
        self.weights_ = np.ascontiguousarray(weights)
        return self
