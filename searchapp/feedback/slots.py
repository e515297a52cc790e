"""Share a page among lanes, each a ranking of the same candidates. Lane 0 is the session as a whole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from searchapp.scoring.arrays import Floats, Ints

SHARPNESS = 4  # a lane accepted twice as often gets 16 times the share
WHOLE_SHARE = 0.7  # for each cluster, when all pay alike
# A lone example is owed this share of each page until it has company, or this many results have failed.
TRIAL_SHARE = 0.35
TRIAL_RESULTS = 20
BOOST_SHARE = 0.5
_RESERVED_AT_MOST = 0.9


class Acceptance(NamedTuple):
    """Of the `shown` results that have been judged, `accepted` were relevant.

    An `example` is a lone document that the user brought, and that no ranking led to.
    """

    accepted: int = 0
    shown: int = 0
    example: bool = False
    boosted: bool = False


class Slot(NamedTuple):
    candidate: int
    lane: int


def shares(whole: Acceptance, clusters: Sequence[Acceptance]) -> Floats:
    """Each lane's share of the page, from its acceptance rate and whatever it is owed."""
    if len(clusters) < 2:
        return np.ones(1, np.float32)
    rates = np.array(
        [(acceptance.accepted + 1) / (acceptance.shown + 3) for acceptance in (whole, *clusters)]
    )
    earned = rates**SHARPNESS * [WHOLE_SHARE * len(clusters), *[1] * len(clusters)]
    boosted = np.array([False, *(acceptance.boosted for acceptance in clusters)])
    owed = np.array([0, *(TRIAL_SHARE * (p.example and p.shown < TRIAL_RESULTS) for p in clusters)])
    owed += BOOST_SHARE * boosted / max(boosted.sum(), 1)
    owed *= min(1, _RESERVED_AT_MOST / max(owed.sum(), 1e-9))
    return (owed + (1 - owed.sum()) * earned / earned.sum()).astype(np.float32)


def apportion(whole: Acceptance, clusters: Sequence[Acceptance], count: int) -> list[int]:
    """The lane of each slot, by Sainte-Laguë's method, under which every top of the page is fair too."""
    portions = shares(whole, clusters)
    taken, lanes = np.zeros(len(portions)), []
    for _ in range(count):
        lanes.append(lane := int(np.argmax(portions / (2 * taken + 1))))
        taken[lane] += 1
    # However well the others pay, an untried cluster gets a turn, on up to a fifth of the page.
    untried = [lane for lane in range(1, len(portions)) if not taken[lane] and not clusters[lane - 1].shown]
    spare = [place for place in reversed(range(count)) if lanes[place] in lanes[:place]]
    for place, lane in zip(spare[: count // 5], untried, strict=False):
        lanes[place] = lane
    return lanes


def fill(scores: dict[int, Floats], documents: Ints, lanes: Sequence[int]) -> list[Slot]:
    """Each slot takes its lane's best candidate whose document is not yet on the page."""
    queues = {lane: iter(np.argsort(-own, kind="stable").tolist()) for lane, own in scores.items()}
    slots: dict[int, Slot] = {}
    for lane in lanes:
        if (candidate := next((c for c in queues[lane] if documents[c] not in slots), None)) is not None:
            slots[documents[candidate]] = Slot(candidate, lane)
    return list(slots.values())
