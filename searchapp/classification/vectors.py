"""From term counts to vectors of unit length: TF-IDF, and its reduction to a few dense dimensions."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import entr
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from searchapp.classification.base import Floats, Ints, Labels, Matrix, Transformer, membership, presence


def concentration(counts: sparse.csr_array, classes: Ints) -> Floats:
    """1 - H(class | term) / log(classes): 0 for a term that all classes use alike. Our construction.

    Classes count as equally large. One more document, spread over them all, keeps rare terms modest.
    """
    sizes = np.bincount(classes)
    table = (sparse.diags_array(sizes.mean() / sizes) @ membership(classes) @ presence(counts)).tocoo()
    terms, prior = counts.shape[1], 1 / len(sizes)
    totals = np.bincount(table.col, table.data, terms) + 1
    used = np.bincount(table.col, entr((table.data + prior) / totals[table.col]), terms)
    unused = (len(sizes) - np.bincount(table.col, minlength=terms)) * entr(prior / totals)
    return np.maximum(1 - (used + unused) / np.log(max(len(sizes), 2)), 1e-6)  # type: ignore[no-any-return]


class TfIdf(Transformer):
    """(1 + ln tf) (1 + ln((N + 1) / (DF + 1))), times the root of `concentration` if `supervised`."""

    _takes_sparse = True

    def __init__(self, supervised: bool = False) -> None:
        self.supervised = supervised

    def fit(self, X: Matrix, y: Labels) -> Self:
        counts, classes = self._training_data(X, y)
        weights = 1 + np.log((len(classes) + 1) / (presence(counts).sum(axis=0) + 1))
        if self.supervised:
            weights *= np.sqrt(concentration(counts, classes))
        self.weights_ = weights.astype(np.float32)
        return self

    def transform(self, X: Matrix) -> sparse.csr_array:
        rows = self._rows(X).copy()
        rows.eliminate_zeros()
        rows.data = (1 + np.log(rows.data)) * self.weights_[rows.indices]
        return normalize(rows, copy=False)


class LatentSpace(Transformer):
    """Latent semantic analysis, in as many of the `dimensions` as the data has."""

    _takes_sparse = True

    def __init__(self, dimensions: int = 200, random_state: int = 0) -> None:
        self.dimensions = dimensions
        self.random_state = random_state

    def fit(self, X: Matrix, y: Labels) -> Self:
        rows, _ = self._training_data(X, y)
        dimensions = min(self.dimensions, *rows.shape)
        axes = randomized_svd(rows, dimensions, n_iter=3, random_state=self.random_state)[2]
        self.axes_ = np.ascontiguousarray(axes.T)
        return self

    def transform(self, X: Matrix) -> Floats:
        return normalize(self._rows(X) @ self.axes_)  # type: ignore[no-any-return]
