"""The strict stopping test, that of Callaghan and Müller-Hansen (2020), and what a random sample says.

The test takes the last documents read as a random draw from themselves and the unread. A ranking that
beats chance finds more than such a draw would, which gives the test its margin.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from searchapp.feedback.urn import fewest_missed, windows
from searchapp.scoring.arrays import Ints


def _log_choose(size: ArrayLike, chosen: ArrayLike) -> NDArray[np.float64]:
    """Minus infinity where there is no way to choose."""
    rest = np.subtract(size, chosen)
    ways = special.gammaln(np.add(size, 1)) - special.gammaln(np.add(chosen, 1)) - special.gammaln(rest + 1)
    return np.where(rest >= 0, ways, -np.inf)


def _at_most(count: int, population: ArrayLike, relevant: ArrayLike, drawn: int) -> NDArray[np.float64]:
    """The hypergeometric distribution function. Importing that of `scipy.stats` would hold up a page."""
    counts = np.arange(min(count, drawn) + 1)[:, np.newaxis]
    ways = _log_choose(relevant, counts) + _log_choose(np.subtract(population, relevant), drawn - counts)
    return np.exp(ways - _log_choose(population, drawn)).sum(axis=0)


def p_value(relevant: Sequence[bool], unread: int, target: float) -> float:
    """For the hypothesis that recall is below the target, after reading documents in this order."""
    lengths, finds = windows(relevant)
    return _least_p(lengths, finds, unread, fewest_missed(int(finds[0]), target))


def further_reading(relevant: Sequence[bool], unread: int, target: float, confidence: float) -> int:
    """How many more documents must prove irrelevant, in a row, to pass at a confidence of 0.5 or more."""
    lengths, finds = windows(relevant)
    missed = fewest_missed(int(finds[0]), target)

    def passes(further: int) -> bool:
        longer, left = lengths + further, unread - further
        # A window with finds as dense as the misses would be has p of a half or more, and cannot pass.
        sparse = finds * left < missed * longer
        return _least_p(longer[sparse], finds[sparse], left, missed) < 1 - confidence

    return bisect_left(range(unread), True, key=passes)


def _least_p(lengths: Ints, finds: Ints, unread: int, missed: int) -> float:
    if missed > unread:
        return 0.0
    fewer_unread = _at_most(missed - 1, unread + lengths, missed + finds, unread)
    return max(1 - float(fewer_unread.max(initial=0)), 0.0)


def relevant_interval(population: int, drawn: int, found: int, confidence: float) -> tuple[int, int]:
    """An exact two-sided interval for the relevant documents in a population, from a random sample of it."""
    tail, possible = (1 - confidence) / 2, range(found, population - (drawn - found) + 1)
    low = bisect_left(possible, True, key=lambda k: _at_most(found - 1, population, k, drawn)[0] < 1 - tail)
    high = bisect_left(possible, True, key=lambda k: _at_most(found, population, k, drawn)[0] <= tail)
    return possible[low], possible[high - 1]
