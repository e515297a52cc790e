"""Linear models of relevance, each fitted to a session's marks."""

import threading

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.feedback.weighting import Floats, best

# A relevant document is fitted closely. Irrelevant ones are many and alike, so each counts for little.
RELEVANT_COST = 1.0
IRRELEVANT_COST = 0.3
EXPANSION_TERMS = 100

_LIBLINEAR = threading.Lock()  # it has one random generator for the whole process


def svm_weights(rows: sparse.csr_array, grades: Floats) -> Floats:
    """The term weights of a linear SVM. A row with grade 0 is irrelevant."""
    from sklearn import config_context
    from sklearn.svm import LinearSVC

    relevant = grades > 0
    if relevant.all() or not relevant.any():  # no boundary to find, only a direction
        return np.where(relevant, grades, -1).astype(np.float32) @ rows
    balance = np.sqrt(min(1, relevant.sum() / (~relevant).sum()))
    costs = np.where(relevant, RELEVANT_COST * grades, IRRELEVANT_COST * balance)
    model = LinearSVC(dual=True, tol=0.1, random_state=0)
    with _LIBLINEAR, config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(rows, relevant, sample_weight=costs)
    return model.coef_[0].astype(np.float32)


def expansion_weights(saturated: sparse.csr_array, row_weights: Floats, term_weights: Floats) -> Floats:
    """A BM25 query of the terms that best describe the rows."""
    weights = (row_weights @ saturated) * term_weights
    kept = np.zeros(len(weights), np.float32)
    chosen = best(weights, EXPANSION_TERMS)
    kept[chosen] = weights[chosen]
    return kept


def discriminant(vectors: Floats, relevant: NDArray[np.bool_]) -> Floats:
    """Fisher's direction from the other vectors to the relevant ones, by balanced ridge regression."""
    if relevant.all() or not relevant.any():
        return np.zeros(vectors.shape[1], np.float32)
    roots = np.sqrt(np.where(relevant, 1, relevant.sum() / (~relevant).sum())).astype(np.float32)
    centred = (vectors - roots**2 @ vectors / (roots**2).sum()) * roots[:, None]
    targets = np.where(relevant, roots, -roots)
    # The same solution either way; the smaller system is the cheaper.
    if len(centred) < centred.shape[1]:
        return (
            np.linalg.solve(centred @ centred.T + np.eye(len(centred), dtype=np.float32), targets) @ centred
        )
    gram = centred.T @ centred + np.eye(centred.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, targets @ centred).astype(np.float32)
