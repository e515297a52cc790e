"""Some classes attract texts that are not theirs. Held-out scores show which, and offsets correct that.

This is bias-corrected temperature scaling (Alexandari, Kundaje and Shrikumar, 2020). Here an offset is in
spreads of a text's own scores, so a text with no known term still favours no class.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.preprocessing import scale

from searchapp.classifiers.base import Floats, Ints
from searchapp.classifiers.calibration import ClassScores, HeldOut, cross_validate

_PRIOR_SPREAD = 0.4


def shifted(scores: ClassScores, offsets: Floats) -> ClassScores:
    return scores._replace(values=scores.values + offsets * scores.values.std(axis=1, keepdims=True))


def fit_offsets(held_out: HeldOut, classes: Ints) -> tuple[Floats, ClassScores]:
    """Also the held-out scores, each shifted by offsets from the other folds, so that they stay a test."""
    rows, scores, _ = held_out

    def fit(chosen: Ints) -> Floats:
        among = np.isin(rows, chosen)
        return _likeliest(scores.values[among], classes[rows[among]])

    def score(training: Ints, testing: Ints) -> ClassScores:
        return shifted(scores.of(np.searchsorted(rows, testing)), fit(training))

    return fit(rows), cross_validate(classes, score).scores


def _likeliest(values: Floats, truth: Ints) -> Floats:
    """A class that was not tested gets none, or it would never be chosen again."""
    sizes = np.bincount(truth, minlength=values.shape[1])
    if not len(truth):
        return np.zeros(len(sizes))
    standard, right, spreads = scale(values, axis=1), np.eye(len(sizes))[truth], _PRIOR_SPREAD * (sizes > 0)
    # Halfway between texts that count alike, which starves small classes, and classes that do.
    weights = sizes[truth, None] ** -0.5
    weights /= weights.mean()

    def loss(parameters: Floats) -> tuple[float, Floats]:
        sharpness, surprise = parameters[0], parameters[1:]
        scores = standard + spreads * surprise
        logs = log_softmax(sharpness * scores, axis=1)
        errors = weights * (np.exp(logs) - right)
        gradient = np.r_[(errors * scores).sum(), sharpness * spreads * errors.sum(axis=0) + surprise]
        return surprise @ surprise / 2 - (weights * right * logs).sum(), gradient

    start = np.r_[2, np.zeros(len(sizes))]
    return spreads * minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 25}).x[1:]
