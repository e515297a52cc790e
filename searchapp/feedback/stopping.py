"""When to stop reading: the test of Callaghan and Müller-Hansen (2020), and what a random sample says.

The test takes the last documents read as a random draw from themselves and the unread. A ranking that
beats chance finds more than such a draw would, so the test errs towards reading on.
"""

from bisect import bisect_left
from collections.abc import Sequence
from math import floor

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special


def _log_choose(size: ArrayLike, chosen: ArrayLike) -> NDArray[np.float64]:
    """Minus infinity where there is no way to choose."""
    rest = np.subtract(size, chosen)
    ways = special.gammaln(np.add(size, 1)) - special.gammaln(np.add(chosen, 1)) - special.gammaln(rest + 1)
    return np.where(rest >= 0, ways, -np.inf)


def _at_most(count: int, population: ArrayLike, relevant: ArrayLike, drawn: int) -> NDArray[np.float64]:
    """The hypergeometric distribution function. Importing that of `scipy.stats` would hold up a page."""
    counts = np.arange(min(count, drawn) + 1)[:, np.newaxis]
    ways = _log_choose(relevant, counts) + _log_choose(np.subtract(population, relevant), drawn - counts)
    return np.exp(ways - _log_choose(population, drawn)).sum(axis=0)  # type: ignore[no-any-return]


def fewest_missed(found: int, target: float) -> int:
    """The fewest relevant documents that, left unread, would put recall below the target."""
    return floor(found / target + 1e-9) + 1 - found  # 33 / 0.55 comes out just short of 60


def p_value(relevant: Sequence[bool], unread: int, target: float, further: int = 0) -> float:
    """For the hypothesis that recall is below the target, after reading documents in this order.

    With `further`, as it would be once that many of the unread had proved irrelevant.
    """
    places = np.flatnonzero(relevant)
    missed, unread = fewest_missed(len(places), target), unread - further
    if missed > unread:
        return 0.0
    # Of the windows that hold the same finds, the longest says most. It starts just after a find.
    lengths = len(relevant) + further - 1 - np.append(-1, places)
    finds = np.arange(len(places), -1, -1)
    return max(1 - float(_at_most(missed - 1, unread + lengths, missed + finds, unread).max()), 0.0)


def further_reading(relevant: Sequence[bool], unread: int, target: float, confidence: float) -> int:
    """How many more documents must prove irrelevant, in a row, for the test to pass."""
    return bisect_left(
        range(unread), True, key=lambda further: p_value(relevant, unread, target, further) < 1 - confidence
    )


def relevant_interval(population: int, drawn: int, found: int, confidence: float) -> tuple[int, int]:
    """An exact two-sided interval for the relevant documents in a population, from a random sample of it."""
    tail, possible = (1 - confidence) / 2, range(found, population - (drawn - found) + 1)
    low = bisect_left(possible, True, key=lambda k: _at_most(found - 1, population, k, drawn)[0] < 1 - tail)
    high = bisect_left(possible, True, key=lambda k: _at_most(found, population, k, drawn)[0] <= tail)
    return possible[low], possible[high - 1]
