"""Support vector machines, each class against the rest. scikit-learn solves them; only arrays are kept."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import gen_batches
from sklearn.utils.class_weight import compute_sample_weight

from searchapp.classifiers.base import Classifier, Floats, Ints, Labels, Matrix

_BLOCK_ROWS = 1000


def centred(weights: Floats) -> Floats:
    """Adding one number to every class's score decides nothing."""
    return weights - weights.mean(axis=1, keepdims=True)


def svm_weights(rows: sparse.csr_array, classes: Ints, sample_weight: Floats, cost: float) -> Floats:
    """A column for each class. The objective is ½|w|² + ½ cost Σ slack²."""
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)  # liblinear takes no others
    # The tolerance is liblinear's own for this solver.
    solver = LinearSVC(C=cost / 2, dual=True, tol=0.1, fit_intercept=False, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = solver.fit(rows, classes, sample_weight).coef_.T.astype(np.float32)
    return np.hstack([-weights, weights]) if weights.shape[1] == 1 else centred(weights)


@dataclass(eq=False)
class LinearSVM(Classifier):
    """Classes weigh the same, and there is no intercept, so a text with no known term favours none."""

    _takes_sparse = True

    cost: float = 1

    def fit(self, X: Matrix, y: Labels) -> Self:
        rows, classes = self._training_data(X, y)
        balance = compute_sample_weight("balanced", classes)
        self.weights_ = np.ascontiguousarray(svm_weights(rows, classes, balance, self.cost))
        return self

    def class_scores(self, X: Matrix) -> Floats:
        return self._rows(X) @ self.weights_


@dataclass(eq=False)
class KernelSVM(Classifier):
    """The kernel is `polynomial` (g x·z + 1)^degree, `rbf` exp(-g |x - z|²) or `sigmoid` tanh(g x·z)."""

    _takes_sparse = True

    kernel: str = "rbf"
    cost: float = 1
    gamma: float = 1
    degree: int = 2

    def fit(self, X: Matrix, y: Labels) -> Self:
        rows, classes = self._training_data(X, y)
        # One kernel matrix serves every class, and costs far less than libsvm's own sparse products.
        gram = np.empty((len(classes), len(classes)))
        for block in gen_batches(len(classes), _BLOCK_ROWS):
            gram[block] = self._similarities(rows[block], rows)
        weights = compute_sample_weight("balanced", classes)
        coefficients = np.zeros((len(classes), len(self.classes_)))
        self.intercepts_ = np.zeros(len(self.classes_))
        for column in range(len(self.classes_)):
            solver = SVC(C=self.cost, kernel="precomputed", tol=0.01).fit(gram, classes == column, weights)
            coefficients[solver.support_, column] = solver.dual_coef_[0]
            self.intercepts_[column] = solver.intercept_[0]
        support = np.flatnonzero(coefficients.any(axis=1))
        self.support_vectors_, self.coefficients_ = rows[support], coefficients[support]
        return self

    def class_scores(self, X: Matrix) -> Floats:
        rows = self._rows(X)
        blocks = (rows[block] for block in gen_batches(rows.shape[0], _BLOCK_ROWS))
        scores = [self._similarities(block, self.support_vectors_) @ self.coefficients_ for block in blocks]
        return np.concatenate(scores) + self.intercepts_

    def _similarities(self, rows: sparse.csr_array, others: sparse.csr_array) -> Floats:
        offset = 1 if self.kernel == "polynomial" else 0
        parameters = {"gamma": self.gamma, "degree": self.degree, "coef0": offset}
        return pairwise_kernels(rows, others, self.kernel, filter_params=True, **parameters)
