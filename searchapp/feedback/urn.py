"""The calibrated stopping rule: an urn that is biased towards relevant documents, as a ranking is.

It supposes that too many relevant documents are still unread, and asks how likely it is that the latest
reading would then have found so few. With a bias of 1 that reading is a random draw, as in the
hypergeometric test. The bias that a ranking is granted is measured, and held far below what it has shown,
since the last finds are the hardest. The constants were chosen on published reviews; see docs/stopping.md.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor, sqrt

import numpy as np
from scipy import special

from searchapp.scoring.arrays import Ints

# Below 1, since a test that is repeated after every mark would now and then pass a random order by luck.
LEAST_BIAS = 0.5
_MOST_BIAS = 3.0
_CALIBRATED_AT = 0.95  # both the target and the confidence
_LUCK = 1.8  # standard deviations by which finds may come early in a random order
_FEWEST_LATER_FINDS = 5
_MISSES_PER_CHANCE = 10  # the more finds it takes to cross the target, the more chances a lucky run has


def fewest_missed(found: int, target: float) -> int:
    """The fewest relevant documents that, left unread, would put recall below the target."""
    return floor(found / target + 1e-9) + 1 - found  # 33 / 0.55 comes out just short of 60


def windows(relevant: Sequence[bool]) -> tuple[Ints, Ints]:
    """For each number of finds, most first, the longest ending that holds them. A shorter says less."""
    places = np.flatnonzero(relevant)
    return len(relevant) - 1 - np.append(-1, places), np.arange(len(places), -1, -1)


def most_bias(found: int, target: float, confidence: float) -> float:
    """What no ranking may exceed. It is less with few finds, as one or two misses may be mere oddities."""
    usual = fewest_missed(found, _CALIBRATED_AT)
    most = min(1.5 + usual / 2, _MOST_BIAS)
    # It is worth less at another target than it was calibrated at, and at a lower confidence.
    by_target = min(usual / fewest_missed(found, target), (1 - target) / (1 - _CALIBRATED_AT), 1)
    by_confidence = min(sqrt((1 - _CALIBRATED_AT) / (1 - confidence)), 1)
    return 1 + (most - 1) * by_target * by_confidence


def shown_bias(places: Ints, read: int, unread: int) -> float:
    """What a ranking has earned, whose finds came at these places among those `read`."""
    if len(places) < 2:
        return 0.0
    earliness = (0.5 - (places.mean() + 0.5) / read) * sqrt(12 * len(places))
    # On this scale the finds of a biased urn are exponential, and the bias is their rate.
    depths = -np.log1p(-(places + 0.5) / (read + unread))
    later = depths[-max(len(depths) // 2, _FEWEST_LATER_FINDS) - 1 :]
    rate = 1 / (later[1:] - later[0]).mean()
    return float(min(LEAST_BIAS + (earliness - _LUCK) / 2, sqrt(rate)))


@dataclass(frozen=True)
class Urn:
    """Documents were read in the order of `relevant`. Are `missed` or more of the `unread` relevant?

    `ranked` is that reading without the finds that were made outside the ranking, which earn it nothing.
    """

    relevant: Sequence[bool]
    ranked: Sequence[bool]
    unread: int
    missed: int
    most_bias: float
    least_bias: float = LEAST_BIAS

    @cached_property
    def _finds(self) -> tuple[Ints, Ints, Ints]:
        return np.flatnonzero(self.ranked), *windows(self.relevant)

    def bias(self, further: int = 0) -> float:
        shown = shown_bias(self._finds[0], len(self.ranked) + further, self.unread - further)
        return max(min(shown, self.most_bias), self.least_bias)

    def p_value(self, further: int = 0) -> float:
        """As it would be after `further` irrelevant documents."""
        (_, lengths, finds), left = self._finds, self.unread - further
        if self.missed > left:
            return 0.0
        escapes = (left / (self.unread + lengths)) ** self.bias(further)
        so_few = float(special.betainc(self.missed, finds + 1, escapes).min())  # the binomial's lower tail
        return min(so_few * max(self.missed / _MISSES_PER_CHANCE, 1), 1)

    def further_reading(self, confidence: float) -> int:
        """How many more documents must prove irrelevant, in a row, to rule the misses out."""
        if self.p_value() < 1 - confidence:
            return 0
        return bisect_left(range(self.unread), True, key=lambda more: self.p_value(more) < 1 - confidence)
