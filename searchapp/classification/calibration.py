"""Turn a classifier's scores into the probability that its best guess is right."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from searchapp.classification.base import Floats, Ints

# A log-normal prior on the sharpness. It decides only when there is next to nothing to test on.
_USUAL_SHARPNESS = 8
_SHARPNESS_SPREAD = 0.5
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


class Calibration(NamedTuple):
    """Temperature scaling, and when to abstain.

    A text less familiar than `strange` is about something else altogether. `needed` is the least confidence
    that earns a category.
    """

    sharpness: float = _USUAL_SHARPNESS
    strange: float = 0
    needed: float = 0.5

    @classmethod
    def fit(cls, held_out: Evidence, classes: Ints, needed: float | None = None) -> Self:
        """From texts that the classifier had not seen, and their true classes."""
        # More likely right than wrong; between two classes, where any guess is that, a little more.
        least = max(0.5, 0.1 + 1 / held_out.scores.shape[1])
        if not len(classes):
            return cls(needed=least if needed is None else needed)
        logits, rows = held_out.logits, np.arange(len(classes))
        doubt = 1 / (len(classes) + 2)  # Laplace's rule: a few right answers do not make a certainty

        def loss(log_sharpness: float) -> float:
            logs = log_softmax(np.exp(log_sharpness) * logits, axis=1)
            likelihood = (1 - doubt) * logs[rows, classes].sum() + doubt * logs.mean(axis=1).sum()
            return float(
                ((log_sharpness - np.log(_USUAL_SHARPNESS)) / _SHARPNESS_SPREAD) ** 2 / 2 - likelihood
            )

        sharpness = np.exp(minimize_scalar(loss, bounds=(-3, 7), method="bounded").x)
        fitted = cls(float(sharpness), float(np.median(held_out.familiarity)) / 2)
        if needed is None:
            # Where classes are easy to tell apart, a middling confidence suggests a text of none of them.
            unusual = np.sort(np.append(fitted.confidence(held_out), 0))[int(_UNUSUAL_SHARE * len(classes))]
            needed = float(np.clip(unusual, least, _ALWAYS_ENOUGH))
        return fitted._replace(needed=needed)

    def confidence(self, evidence: Evidence) -> Floats:
        """For a strange text it is that of a blind guess."""
        logits = evidence.logits * (evidence.familiarity >= self.strange)[:, None]
        return softmax(self.sharpness * logits, axis=1).max(axis=1)  # type: ignore[no-any-return]
