"""How many finds the next documents will bring, from every recall curve that fits the reading so far.

In each curve the chance of a find starts at some level and falls away around some depth: early for a narrow
subject, and late for a broad one. The constants were chosen on public collections; see docs/stopping.md.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special

HORIZON = 100
COVERAGE = 0.9

_LEVELS = special.expit(np.linspace(-3, 5, 9))
_STEEPNESSES = 2, 4
_DEPTHS, _DEEPEST = 12, 0.2  # so many depths, up to this share of all the documents or far beyond those read
_RECENCY = 2  # a result counts by this power of its place, since the ranking changes as it learns
_SURPRISE = 0.7  # the standard deviation, in log odds, by which a thin yield strays from its curve
_LOG_ODDS = np.linspace(-10, 7, 86)
_STRETCHES = 12  # in which the reading is counted, so that a long session costs no more


def forecast(relevant: Sequence[bool], unread: int) -> tuple[int, int]:
    """An interval for the finds among the next `HORIZON` documents, or among all the `unread` if fewer."""
    read, ahead = len(relevant), min(unread, HORIZON)
    depths = np.geomspace(1, max(_DEEPEST * (read + unread), 3 * read, 10), _DEPTHS)
    level, depth, steepness = (axis.reshape(-1, 1) for axis in np.meshgrid(_LEVELS, depths, _STEEPNESSES))

    def chances(places: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.asarray(level / (1 + (places / depth) ** steepness))

    edges = np.unique(np.linspace(0, read, _STRETCHES + 1).astype(int))
    finds, middles = np.diff(np.cumsum([0, *relevant])[edges]), (edges[:-1] + edges[1:]) / 2
    past = chances(middles)
    fits = (finds * np.log(past) + (np.diff(edges) - finds) * np.log1p(-past)) @ (middles / read) ** _RECENCY
    expected = chances(read + np.linspace(0.05, 0.95, 10) * ahead).mean(axis=1, keepdims=True)
    # A ranking learns from its finds, so the richer the yield, the likelier it is to rise.
    deviations = (_LOG_ODDS - special.logit(expected) - expected) / (_SURPRISE + expected)
    strayed = special.softmax(-(deviations**2) / 2, axis=1)
    at_most = special.bdtr(np.arange(ahead), ahead, special.expit(_LOG_ODDS)[:, np.newaxis])
    distribution, tail = special.softmax(fits) @ strayed @ at_most, (1 - COVERAGE) / 2
    return int((distribution <= tail).sum()), int((distribution < 1 - tail).sum())
