"""Linear models of relevance, each fitted to a session's marks."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints, top_k, with_values

# A relevant document is fitted closely. Irrelevant ones are many and alike, so each counts for little.
RELEVANT_COST = 1.0
IRRELEVANT_COST = 0.3
EXPANSION_TERMS = 100
GRAM_ROWS = 250
_NEWTON_STEPS = 10

_LIBLINEAR = threading.Lock()  # it has one random generator for the whole process


def costs(grades: Floats) -> Floats:
    relevant = grades > 0
    balance = np.sqrt(min(1, relevant.sum() / (~relevant).sum()))
    return np.where(relevant, RELEVANT_COST * grades, IRRELEVANT_COST * balance)


def svm_weights(rows: sparse.csr_array, grades: Floats, choices: Sequence[Ints]) -> Floats:
    """The term weights of a linear SVM, in a column, for each choice of rows. Grade 0 is irrelevant.

    Small problems share one Gram matrix, which is quicker than a call to liblinear for each.
    """
    small = [chosen for chosen in choices if len(chosen) <= GRAM_ROWS]
    shared = np.unique(np.concatenate([np.zeros(0, np.intp), *small]))
    gram = _gram(rows[shared])
    multipliers, large = np.zeros((rows.shape[0], len(choices)), np.float32), {}
    for place, chosen in enumerate(choices):
        own = grades[chosen]
        if own.all() or not own.any():  # no boundary to find, only a direction
            multipliers[chosen, place] = np.where(own > 0, own, -1)
        elif len(chosen) <= GRAM_ROWS:
            places = np.searchsorted(shared, chosen)
            multipliers[chosen, place] = svm_multipliers(gram[places][:, places], own > 0, costs(own))
        else:
            large[place] = _liblinear_weights(rows[chosen], own)
    used = np.flatnonzero(multipliers.any(axis=1))
    weights = rows[used].T @ multipliers[used]
    for place, own in large.items():
        weights[:, place] = own
    return weights


def _gram(rows: sparse.csr_array) -> Floats:
    """Most terms are in one row only, and add to nothing but its own length."""
    shared = rows[:, np.flatnonzero(np.bincount(rows.indices) > 1)].toarray()
    gram = shared @ shared.T
    np.fill_diagonal(gram, with_values(rows, rows.data**2).sum(axis=1))
    return gram


def svm_multipliers(gram: Floats, relevant: NDArray[np.bool_], penalties: Floats) -> Floats:
    """Signed dual weights under the squared hinge loss, by Newton's method (Chapelle, 2007).

    Each step is a ridge regression on the rows inside the margin. The intercept is penalised.
    """
    targets, kernel = np.where(relevant, 1.0, -1.0), gram.astype(np.float64) + 1
    system, inside = kernel + np.diag(0.5 / penalties), np.ones(len(gram), bool)
    for _ in range(_NEWTON_STEPS):
        multipliers = np.zeros(len(gram))
        multipliers[inside] = np.linalg.solve(system[inside][:, inside], targets[inside])
        before, inside = inside, targets * (kernel @ multipliers) < 1
        if (inside == before).all():
            break
    return multipliers.astype(np.float32)


def _liblinear_weights(rows: sparse.csr_array, grades: Floats) -> Floats:
    from sklearn import config_context
    from sklearn.svm import LinearSVC

    model = LinearSVC(dual=True, tol=0.4, random_state=0)
    with _LIBLINEAR, config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(rows, grades > 0, sample_weight=costs(grades))
    return model.coef_[0]


def expansion_weights(saturated: sparse.csr_array, row_weights: Floats, term_weights: Floats) -> Floats:
    """A BM25 query of the terms that best describe the rows."""
    weights = (row_weights @ saturated) * term_weights
    kept = np.zeros(len(weights), np.float32)
    chosen = top_k(weights, EXPANSION_TERMS)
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
        gram = centred @ centred.T + np.eye(len(centred), dtype=np.float32)
        return np.linalg.solve(gram, targets) @ centred
    gram = centred.T @ centred + np.eye(centred.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, targets @ centred).astype(np.float32)
