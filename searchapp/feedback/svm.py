"""A linear SVM on a session's marks."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints, with_values

# Every relevant document is fitted. An irrelevant one often differs from them only in what its words do not
# show, so each counts for very little, as in ASReview's model.
RELEVANT_COST = 5.0
IRRELEVANT_COST = 0.008
GRAM_ROWS = 250
_NEWTON_STEPS = 10

_LIBLINEAR = threading.Lock()  # it has one random generator for the whole process


def costs(relevant: NDArray[np.bool_]) -> Floats:
    return np.where(relevant, RELEVANT_COST, IRRELEVANT_COST)


def svm_weights(
    terms: sparse.csr_array, vectors: Floats, relevant: NDArray[np.bool_], choices: Sequence[Ints]
) -> Floats:
    """A row for each choice of the documents: the weights of their terms, and then of their dense vectors.

    Small problems share one Gram matrix, which is quicker than a call to liblinear for each.
    """
    small = [chosen for chosen in choices if len(chosen) <= GRAM_ROWS]
    shared = np.unique(np.concatenate([np.zeros(0, np.intp), *small]))
    gram = _gram(terms[shared]) + vectors[shared] @ vectors[shared].T
    multipliers, large = np.zeros((len(relevant), len(choices)), np.float32), {}
    for place, chosen in enumerate(choices):
        if len(chosen) <= GRAM_ROWS:
            places = np.searchsorted(shared, chosen)
            multipliers[chosen, place] = svm_multipliers(gram[places][:, places], relevant[chosen])
        elif relevant[chosen].all():  # liblinear needs both kinds
            multipliers[chosen, place] = 1
        else:
            rows = sparse.hstack([terms[chosen], sparse.csr_array(vectors[chosen])], format="csr")
            large[place] = _liblinear_weights(rows, relevant[chosen])
    used = np.flatnonzero(multipliers.any(axis=1))
    weights = np.hstack([(terms[used].T @ multipliers[used]).T, multipliers.T @ vectors])
    for place, own in large.items():
        weights[place] = own
    return weights


def _gram(rows: sparse.csr_array) -> Floats:
    """Most terms are in one row only, and add to nothing but its own length."""
    shared = rows[:, np.flatnonzero(np.bincount(rows.indices) > 1)].toarray()
    gram = shared @ shared.T
    np.fill_diagonal(gram, with_values(rows, rows.data**2).sum(axis=1))
    return gram


def svm_multipliers(gram: Floats, relevant: NDArray[np.bool_]) -> Floats:
    """Signed dual weights under the squared hinge loss, by Newton's method (Chapelle, 2007).

    Each step is a ridge regression on the rows inside the margin. The intercept is penalised.
    """
    targets, kernel = np.where(relevant, 1.0, -1.0), gram.astype(np.float64) + 1
    system, inside = kernel + np.diag(0.5 / costs(relevant)), np.ones(len(gram), bool)
    for _ in range(_NEWTON_STEPS):
        multipliers = np.zeros(len(gram))
        multipliers[inside] = np.linalg.solve(system[inside][:, inside], targets[inside])
        before, inside = inside, targets * (kernel @ multipliers) < 1
        if (inside == before).all():
            break
    return multipliers.astype(np.float32)


def _liblinear_weights(rows: sparse.csr_array, relevant: NDArray[np.bool_]) -> Floats:
    from sklearn import config_context
    from sklearn.svm import LinearSVC

    model = LinearSVC(dual=True, tol=0.05, random_state=0)
    with _LIBLINEAR, config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(rows, relevant, sample_weight=costs(relevant))
    return model.coef_[0]
