"""Share a page among rankings of the same candidates: the session's, and one for each cluster."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from searchapp.scoring.arrays import Floats, Ints

Ranking = int | None
"""A cluster's, by its place in the evidence, or None for that of the session as a whole."""

SHARPNESS = 4  # a ranking accepted twice as often gets 16 times the share
PRIOR_RESULTS = 3  # a ranking starts with so many at the session's usual rate
SESSION_SHARE = 0.7  # for each cluster, when all are accepted alike
PROVEN_SHARE = 0.25  # of its share, for a cluster that the session's ranking serves already
HANDOVER = 30  # results, by which that has doubled: in a long review one model beats several
# A lone example is owed this share of each page until it has company, or this many results have failed.
TRIAL_SHARE = 0.3
TRIAL_RESULTS = 20
BOOST_SHARE = 0.5
_RESERVED_AT_MOST = 0.9


class Acceptance(NamedTuple):
    """Of the `shown` results that have been judged, `accepted` were relevant.

    An `example` is a lone document that the user brought. A cluster is `proven` if the session's ranking
    found its first member, or once had nothing else to go on.
    """

    accepted: int = 0
    shown: int = 0
    example: bool = False
    boosted: bool = False
    proven: bool = False


class Slot(NamedTuple):
    candidate: int
    ranking: Ranking
    score: float


def shares(session: Acceptance, clusters: Sequence[Acceptance]) -> Floats:
    """The session's share of the page and then each cluster's, from how often it is accepted and its due."""
    accepted, shown = np.array([(own.accepted, own.shown) for own in (session, *clusters)]).T
    usual = (accepted.sum() + 1) / (shown.sum() + 3)
    rates = (accepted + PRIOR_RESULTS * usual) / (shown + PRIOR_RESULTS)
    earned = rates**SHARPNESS * [1, *(PROVEN_SHARE if own.proven else 1 for own in clusters)]
    earned[0] *= SESSION_SHARE * len(clusters) * (1 + (shown.sum() / HANDOVER) ** 2)
    boosted = np.array([False, *(own.boosted for own in clusters)])
    on_trial = (own.example and not own.proven and own.shown < TRIAL_RESULTS for own in clusters)
    owed = TRIAL_SHARE * np.array([False, *on_trial])
    owed += BOOST_SHARE * boosted / max(boosted.sum(), 1)
    owed *= min(1, _RESERVED_AT_MOST / max(owed.sum(), 1e-9))
    return (owed + (1 - owed.sum()) * earned / earned.sum()).astype(np.float32)


def apportion(session: Acceptance, clusters: Sequence[Acceptance], count: int) -> list[Ranking]:
    """The ranking of each slot, by Sainte-Laguë's method, under which every top of the page is fair too."""
    if len(clusters) < 2:
        return [None] * count
    portions, taken, slots = shares(session, clusters), np.zeros(1 + len(clusters)), list[Ranking]()
    for _ in range(count):
        winner = int(np.argmax(portions / (2 * taken + 1)))
        taken[winner] += 1
        slots.append(winner - 1 if winner else None)
    # However well the others do, an untried cluster gets a turn, on up to a fifth of the page.
    untried = [n for n, own in enumerate(clusters) if n not in slots and not own.shown]
    spare = [place for place in reversed(range(count)) if slots[place] in slots[:place]]
    for place, cluster in zip(spare[: count // 5], untried, strict=False):
        slots[place] = cluster
    return slots


def fill(scores: Mapping[Ranking, Floats], documents: Ints, rankings: Sequence[Ranking]) -> list[Slot]:
    """Each slot takes its ranking's best candidate whose document is not yet on the page."""
    queues = {ranking: iter(np.argsort(-own, kind="stable").tolist()) for ranking, own in scores.items()}
    slots: dict[int, Slot] = {}
    for ranking in rankings:
        if (candidate := next((c for c in queues[ranking] if documents[c] not in slots), None)) is not None:
            slots[documents[candidate]] = Slot(candidate, ranking, float(scores[ranking][candidate]))
    return list(slots.values())
