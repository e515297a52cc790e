"""Turn a classifier's scores on held-out texts into the probability that its best guess is right."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, log_softmax, logsumexp
from sklearn.model_selection import PredefinedSplit

from searchapp.classifiers.base import Bools, Floats, Ints, assign_folds
from searchapp.records import Progress, no_progress

_MANY_TEXTS = 2000

# Log-normal priors, which decide only when there is next to nothing to test on.
_PRIOR_SCALE = 8
_SCALE_SPREAD = 0.5
_CURVE_SPREAD = 0.25

_OUTLIER_SHARE = 0.03
_ALWAYS_ENOUGH = 0.8


class ClassScores(NamedTuple):
    """Each text's score for each class, and its familiarity: how like known texts it is, from 0 to 1."""

    values: Floats
    familiarity: Floats

    @property
    def best(self) -> Ints:
        return self.values.argmax(axis=1)

    @property
    def logits(self) -> Floats:
        """Scores rest on the known words alone, and a vector of those is this much shorter than the whole."""
        return self.values * np.sqrt(self.familiarity, dtype=float)[:, None]

    @property
    def chance_log_odds(self) -> float:
        return -float(np.log(self.values.shape[1] - 1))

    def of(self, rows: Ints) -> "ClassScores":
        return ClassScores(self.values[rows], self.familiarity[rows])


class HeldOut(NamedTuple):
    """The `scores` of each of `rows`, from a model that had not seen it."""

    rows: Ints
    scores: ClassScores
    folds: int


def cross_validate(
    classes: Ints, score: Callable[[Ints, Ints], ClassScores | None], progress: Progress = no_progress
) -> HeldOut:
    """`score` learns from some rows and scores others. Where it gives None, they get a guess by chance."""
    assigned = assign_folds(classes, 3 if len(classes) > _MANY_TEXTS else 5)
    folds, rows = PredefinedSplit(assigned), np.flatnonzero(assigned >= 0)
    values, familiarity = np.zeros((len(classes), classes.max() + 1)), np.zeros(len(classes))
    for done, (training, testing) in enumerate(folds.split()):
        progress("Cross-validating", done, folds.get_n_splits())
        if scores := score(training, testing):
            values[testing], familiarity[testing] = scores
    return HeldOut(rows, ClassScores(values, familiarity).of(rows), folds.get_n_splits())


class Guesses(NamedTuple):
    """Each text's best class, the probability that it is right, and whether that is enough to give it."""

    classes: Ints
    confidence: Floats
    sure: Bools


class Calibration(NamedTuple):
    """Temperature scaling, then a power curve that fits the best guess's odds to how often it was right.

    The log odds are those of chance plus `gain` margin^`power`, where the margin is what a softmax at the
    inverse temperature `scale` gives beyond chance. A text of `min_familiarity` or less is about something
    else altogether, and has no margin. The fields are stored in this order.
    """

    scale: float = _PRIOR_SCALE
    gain: float = 1
    power: float = 1
    min_familiarity: float = 0
    min_confidence: float = 0.5

    @classmethod
    def fit(cls, held_out: ClassScores, truth: Ints, min_confidence: float | None = None) -> Self:
        fitted, low = cls(), 0
        if len(truth):
            scale, _ = fit_temperature(held_out, truth)
            fitted = cls(scale, min_familiarity=float(np.median(held_out.familiarity)) / 2)
            fitted = fitted._with_curve(held_out, truth)
            # Where classes are easy to tell apart, a middling confidence suggests a text of none of them.
            low = np.sort(np.hstack([fitted.guess(held_out).confidence, 0]))[int(_OUTLIER_SHARE * len(truth))]
        if min_confidence is None:
            # More likely right than wrong; between two classes, where any guess is that, a little more.
            least = max(0.5, 0.1 + 1 / held_out.values.shape[1])
            min_confidence = float(np.clip(low, least, _ALWAYS_ENOUGH))
        return fitted._replace(min_confidence=min_confidence)

    def guess(self, scores: ClassScores) -> Guesses:
        confidence = expit(scores.chance_log_odds + self.gain * self._margins(scores) ** self.power)
        return Guesses(scores.best, confidence, confidence >= self.min_confidence)

    def _margins(self, scores: ClassScores) -> Floats:
        logits = np.sort(self.scale * scores.logits, axis=1)
        margins = logits[:, -1] - logsumexp(logits[:, :-1], axis=1) - scores.chance_log_odds
        return np.where(scores.familiarity > self.min_familiarity, np.maximum(margins, 0), 0)

    def _with_curve(self, held_out: ClassScores, truth: Ints) -> Self:
        """With many classes a softmax alone is too sure of strong guesses, and too unsure of weak ones."""
        margins, signs = self._margins(held_out), np.where(held_out.best == truth, 1, -1)

        def loss(logs: Floats) -> float:
            log_odds = held_out.chance_log_odds + np.exp(logs[0]) * margins ** np.exp(logs[1])
            return float(np.square(logs / _CURVE_SPREAD).sum() / 2 - log_expit(signs * log_odds).sum())

        gain, power = np.exp(minimize(loss, np.zeros(2), bounds=[(-3, 3), (-2, 0.5)]).x).tolist()
        return self._replace(gain=gain, power=power)


def fit_temperature(held_out: ClassScores, truth: Ints) -> tuple[float, float]:
    """The best inverse temperature, and its log loss, by which to compare scores of the same texts."""
    logits, rows = held_out.logits, np.arange(len(truth))
    smoothing = 1 / (len(truth) + 2)  # Laplace's rule: a few right answers do not make a certainty

    def loss(log_scale: float) -> float:
        logs = log_softmax(np.exp(log_scale) * logits, axis=1)
        likelihood = (1 - smoothing) * logs[rows, truth].sum() + smoothing * logs.mean(axis=1).sum()
        return float(((log_scale - np.log(_PRIOR_SCALE)) / _SCALE_SPREAD) ** 2 / 2 - likelihood)

    best = minimize_scalar(loss, bounds=(-3, 7), method="bounded")
    return float(np.exp(best.x)), float(best.fun)
