"""When to give a text its best guess, and when to leave it without a category."""

from typing import NamedTuple, Self

import numpy as np

from searchapp.classifiers.base import Bools, Floats

# The aim is to lose 15% at most of the texts that have a category. Few held-out texts need a wider margin.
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
        But rare classes are not filled with strangers for the sake of their last few members.
        """
        lowest = self.min_confidence
        if len(confidence) and (classes == 1 or right.mean() > 1 / classes + _BETTER_THAN_CHANCE):
            lost = max(_LOST_SHARE - _MARGIN / np.sqrt(len(confidence)), 0)
            lowest = float(np.clip(np.quantile(confidence, lost, method="weibull"), 1e-6, lowest))
        # Where labels crowd the heart of a class, too few others seem to belong. So as many again may join.
        most = int(unlabelled.sum() / _LEAST_PRECISION) + len(confidence)
        min_known = np.sort(unlabelled)[-most - 1] if most < len(unlabelled) else 0
        return self._replace(min_confidence=lowest, min_known=max(float(min_known), _LEAST_KNOWN))

    def admit(self, confidence: Floats, known: Floats) -> Bools:
        return (confidence >= self.min_confidence) & (known >= self.min_known)
