"""Share a page among lanes, each a ranking of the same candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from searchapp.feedback.weighting import Floats, Ints


class Slot(NamedTuple):
    candidate: int
    lane: int


def apportion(shares: Sequence[float], count: int) -> list[int]:
    """The lane of each slot, by Sainte-Laguë's method, under which every top of the page is fair too."""
    taken, lanes = np.zeros(len(shares)), []
    for _ in range(count):
        lanes.append(lane := int(np.argmax(np.array(shares) / (2 * taken + 1))))
        taken[lane] += 1
    return lanes


def fill(scores: Floats, documents: Ints, lanes: Sequence[int]) -> list[Slot]:
    """Each slot takes its lane's best candidate whose document is not yet on the page."""
    scores, slots = scores.copy(), []
    for lane in lanes:
        if not len(documents) or scores[lane, candidate := int(np.argmax(scores[lane]))] == -np.inf:
            break
        scores[:, documents == documents[candidate]] = -np.inf
        slots.append(Slot(candidate, lane))
    return slots
