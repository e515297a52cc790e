"""Turn a classifier's scores into the probability that its best guess is right."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, log_softmax, logsumexp

from searchapp.classifiers.base import Floats, Ints

# Log-normal priors, which decide only when there is next to nothing to test on.
_USUAL_SHARPNESS = 8
_SHARPNESS_SPREAD = 0.5
_BEND_SPREAD = 0.25

_UNUSUAL_SHARE = 0.03
_ALWAYS_ENOUGH = 0.8


class Evidence(NamedTuple):
    """Each text's score for each class, and its familiarity: how well its words are known, from 0 to 1."""

    scores: Floats
    familiarity: Floats

    @property
    def logits(self) -> Floats:
        """Scores rest on the known words alone, and a vector of those is this much shorter than the whole."""
        return self.scores * np.sqrt(self.familiarity, dtype=float)[:, None]

    def of(self, rows: Ints) -> "Evidence":
        return Evidence(self.scores[rows], self.familiarity[rows])


class Judgement(NamedTuple):
    """Each text's best class, the chance that it is right, and whether that is enough to give it."""

    classes: Ints
    confidence: Floats
    sure: NDArray[np.bool_]


class Calibration(NamedTuple):
    """Temperature scaling, then a bend that fits the best guess's odds to how often it was right.

    The log odds are those of a blind guess plus `gain` lead^`power`, where the lead is what the softmax of
    `sharpness` gives beyond a blind guess. A text less familiar than `strange` is about something else
    altogether, and has no lead. `needed` is the least confidence that earns a category.
    """

    sharpness: float = _USUAL_SHARPNESS
    gain: float = 1
    power: float = 1
    strange: float = 0
    needed: float = 0.5

    @classmethod
    def fit(cls, held_out: Evidence, classes: Ints, needed: float | None = None) -> Self:
        """From texts that the classifier had not seen, and their true classes."""
        fitted, unusual = cls(), 0
        if len(classes):
            fitted = cls(_sharpness(held_out, classes)[0], strange=float(np.median(held_out.familiarity)) / 2)
            fitted = fitted._bent(held_out, held_out.scores.argmax(axis=1) == classes)
            # Where classes are easy to tell apart, a middling confidence suggests a text of none of them.
            unusual = np.sort(np.append(fitted.confidence(held_out), 0))[int(_UNUSUAL_SHARE * len(classes))]
        # More likely right than wrong; between two classes, where any guess is that, a little more.
        least = max(0.5, 0.1 + 1 / held_out.scores.shape[1])
        return fitted._replace(
            needed=float(np.clip(unusual, least, _ALWAYS_ENOUGH)) if needed is None else needed
        )

    def confidence(self, evidence: Evidence) -> Floats:
        log_odds = _blind_log_odds(evidence) + self.gain * self._leads(evidence) ** self.power
        return expit(log_odds)  # type: ignore[no-any-return]

    def judge(self, evidence: Evidence) -> Judgement:
        confidence = self.confidence(evidence)
        return Judgement(evidence.scores.argmax(axis=1), confidence, confidence >= self.needed)

    def _leads(self, evidence: Evidence) -> Floats:
        logits = np.sort(self.sharpness * evidence.logits, axis=1)
        leads = logits[:, -1] - logsumexp(logits[:, :-1], axis=1) - _blind_log_odds(evidence)
        return np.where(evidence.familiarity > self.strange, np.maximum(leads, 0), 0)

    def _bent(self, held_out: Evidence, right: NDArray[np.bool_]) -> Self:
        """With many classes a softmax alone is too sure of strong guesses, and too shy of weak ones."""
        leads, signs = self._leads(held_out), np.where(right, 1, -1)

        def loss(logs: Floats) -> float:
            log_odds = _blind_log_odds(held_out) + np.exp(logs[0]) * leads ** np.exp(logs[1])
            return float(np.square(logs / _BEND_SPREAD).sum() / 2 - log_expit(signs * log_odds).sum())

        gain, power = np.exp(minimize(loss, np.zeros(2), bounds=[(-3, 3), (-2, 0.5)]).x).tolist()
        return self._replace(gain=gain, power=power)


def _blind_log_odds(evidence: Evidence) -> float:
    return -float(np.log(evidence.scores.shape[1] - 1))


def misfit(held_out: Evidence, classes: Ints) -> float:
    """The log loss at the best temperature, by which to compare kinds of evidence on the same texts."""
    return _sharpness(held_out, classes)[1]


def _sharpness(held_out: Evidence, classes: Ints) -> tuple[float, float]:
    """The best, and its loss."""
    logits, rows = held_out.logits, np.arange(len(classes))
    doubt = 1 / (len(classes) + 2)  # Laplace's rule: a few right answers do not make a certainty

    def loss(log_sharpness: float) -> float:
        logs = log_softmax(np.exp(log_sharpness) * logits, axis=1)
        likelihood = (1 - doubt) * logs[rows, classes].sum() + doubt * logs.mean(axis=1).sum()
        return float(((log_sharpness - np.log(_USUAL_SHARPNESS)) / _SHARPNESS_SPREAD) ** 2 / 2 - likelihood)

    best = minimize_scalar(loss, bounds=(-3, 7), method="bounded")
    return float(np.exp(best.x)), float(best.fun)
