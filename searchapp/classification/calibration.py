"""Turn a classifier's scores into the probability that its best guess is right."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from searchapp.classification.base import Floats, Ints

# A log-normal prior on the sharpness. It decides only when there is next to nothing to test on.
_USUAL_SHARPNESS = 8
_SHARPNESS_SPREAD = 0.5


class Evidence(NamedTuple):
    """Each text's score for each class, and its familiarity: the share of its words met in training."""

    scores: Floats
    familiarity: Floats

    @property
    def logits(self) -> Floats:
        """Scores rest on the known words alone, and a vector of those is this much shorter than the whole."""
        return self.scores * np.sqrt(self.familiarity, dtype=float)[:, None]


class Calibration(NamedTuple):
    """Temperature scaling. A text less familiar than `strange` is about something else altogether."""

    sharpness: float = _USUAL_SHARPNESS
    strange: float = 0

    @classmethod
    def fit(cls, held_out: Evidence, classes: Ints) -> Self:
        """From texts that the classifier had not seen, and their true classes."""
        if not len(classes):
            return cls()
        logits, rows = held_out.logits, np.arange(len(classes))
        doubt = 1 / (len(classes) + 2)  # Laplace's rule: a few right answers do not make a certainty

        def loss(log_sharpness: float) -> float:
            logs = log_softmax(np.exp(log_sharpness) * logits, axis=1)
            likelihood = (1 - doubt) * logs[rows, classes].sum() + doubt * logs.mean(axis=1).sum()
            return float(
                ((log_sharpness - np.log(_USUAL_SHARPNESS)) / _SHARPNESS_SPREAD) ** 2 / 2 - likelihood
            )

        sharpness = np.exp(minimize_scalar(loss, bounds=(-3, 7), method="bounded").x)
        return cls(float(sharpness), float(np.median(held_out.familiarity)) / 2)

    def confidence(self, evidence: Evidence) -> Floats:
        """For a strange text it is that of a blind guess."""
        logits = evidence.logits * (evidence.familiarity >= self.strange)[:, None]
        return softmax(self.sharpness * logits, axis=1).max(axis=1)  # type: ignore[no-any-return]
