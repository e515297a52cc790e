"""When to give a text its best guess, and when to leave it without a category."""

from typing import NamedTuple, Self

import numpy as np

from searchapp.classifiers.base import Bools, Floats

# The aims are to admit 85% of the texts that have a category, and at most 20% of the strangers that do not.
OWN_SHARE, _STRANGERS_SHARE = 0.85, 0.2
# Held-out texts are a sample, so there is a margin, and few of them need a wider one.
_LOST_SHARE = 0.13
_MARGIN = 0.2
_LEAST_PRECISION = 0.5
_LEAST_KNOWN = 0.1
_BETTER_THAN_CHANCE = 0.1


class Limits(NamedTuple):
    """On the probability that a guess is right, and that a text is of a known class. Stored in order."""

    min_confidence: float = 0.5
    min_known: float = 0

    def fitted(self, confidence: Floats, right: Bools, classes: int, unlabelled: Floats) -> Self:
        """From held-out guesses, and the probabilities that `unlabelled` texts are of a known class.

        The confidence is lowered until few held-out texts are lost, unless they were guessed by chance.
        But where the aims conflict, a wrong class is worse than none.
        """
        lowest = self.min_confidence
        if len(confidence) and (classes == 1 or right.mean() > 1 / classes + _BETTER_THAN_CHANCE):
            lost = max(_LOST_SHARE - _MARGIN / np.sqrt(len(confidence)), 0)
            lowest = float(np.clip(np.quantile(confidence, lost, method="weibull"), 1e-6, lowest))
        return self._replace(min_confidence=lowest, min_known=_min_known(unlabelled, len(confidence)))

    def admit(self, confidence: Floats, known: Floats) -> Bools:
        return (confidence >= self.min_confidence) & (known >= self.min_known)


def _min_known(unlabelled: Floats, labelled: int) -> float:
    """High enough to keep most strangers out, and to keep rare classes from filling with the rest."""
    known = np.pad(np.sort(unlabelled)[::-1], (0, 1))
    strangers = np.cumsum(1 - known[:-1])
    few_strangers = known[np.searchsorted(strangers, _STRANGERS_SHARE * (1 - unlabelled).sum())]
    # Where labels crowd the heart of a class, too few others seem to belong. So as many again may join.
    most = min(int(unlabelled.sum() / _LEAST_PRECISION) + labelled, len(unlabelled))
    # The fewer the strangers, the less they are worth losing texts for, and never one that likely belongs.
    ceiling = min((1 - unlabelled).sum() / len(known), 0.5)
    return float(max(min(few_strangers, ceiling), known[most], _LEAST_KNOWN))
