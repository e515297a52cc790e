"""Which parts of a collection lack evidence of their own, and how much of a page goes to getting it.

A ranking that has learned to pass over some part finds nothing there, however much it holds, and the finds
thin out just as if they had run out. So each part is an urn of its own, and the ranking earns credit in it
only by finds in it.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import ceil
from typing import NamedTuple

from searchapp.feedback.urn import LEAST_BIAS, Urn, fewest_missed, most_bias
from searchapp.retrieval.base import Scope
from searchapp.session import parts
from searchapp.session.clusters import SessionClusters
from searchapp.session.coverage import Coverage, Judgement
from searchapp.session.events import Aimed
from searchapp.session.parts import Part, PartKind, Regions

# Words carry over to any part but another language. So only there must every single miss be ruled out,
# and elsewhere a group of this size.
SMALLEST_GROUP = 10
# The ranking is blind to these by its nature, so they get only part of the misses that the target allows.
_LEAST_SHARES = {PartKind.LANGUAGE: 0.5, PartKind.NO_ABSTRACT: 0.5}

# No slot is spent until so many results have been judged, and the latest hold so few finds.
_FIRST_RESULTS, _LATEST_RESULTS, _FEW_FINDS = 50, 20, 2
# Another language gets one slot in so many, or more while its last few results hold a find.
_EVERY, _EVERY_IF_FRUITFUL, _FRUITFUL_RESULTS = 5, 2, 10


class Uncovered(NamedTuple):
    """A part with its `outcomes` so far, in which `more` documents must prove irrelevant."""

    part: Part
    outcomes: list[bool]
    more: int


def _urn(
    judgements: Iterable[Judgement], unread: int, missed: int, most: float, least: float = LEAST_BIAS
) -> Urn:
    # A find made outside the ranking is one that the ranking had not made, so it too ends a run.
    counted = [j for j in judgements if j.ranked or j.relevant]
    ranked = [j.relevant for j in counted if j.ranked]
    return Urn([j.relevant for j in counted], ranked, unread, missed, most, least)


class BlindSpots:
    """`whole` is the urn of all that the session covers."""

    def __init__(self, coverage: Coverage, aim: Aimed) -> None:
        self._coverage, self._aim = coverage, aim
        self._found = sum(j.relevant for j in coverage.judgements)
        most = most_bias(self._found, aim.target, aim.confidence)
        self.whole = _urn(coverage.judgements, coverage.unread, fewest_missed(self._found, aim.target), most)

    @cached_property
    def regions(self) -> Regions:
        return Regions(self._coverage)

    def all(self) -> list[Uncovered]:
        coverage = self._coverage
        exact = *parts.languages(coverage), *parts.without_abstracts(coverage), *parts.sources(coverage)
        return self._uncovered([*exact, *self.regions] if coverage.unmarked else [])

    def other_language(self) -> list[Uncovered]:
        """The one that has the fewer finds. It is worth knowing of long before the end."""
        spots = self._uncovered(parts.languages(self._coverage))
        return [spot for spot in spots if 2 * sum(spot.outcomes) < self._found]

    def _uncovered(self, among: Iterable[Part]) -> list[Uncovered]:
        return [spot for spot in map(self._examine, among) if spot.more]

    def _examine(self, part: Part) -> Uncovered:
        own = [j for j in self._coverage.judgements if j.number in part.judged]
        found = sum(j.relevant for j in own)
        share = min(_LEAST_SHARES.get(part.kind, 1) + found / max(self._found, 1), 1)
        missed = ceil(share * self.whole.missed)
        if part.kind is not PartKind.LANGUAGE:
            missed = max(missed, SMALLEST_GROUP - found)
        as_ranked = (j._replace(ranked=j.ranked or j.exploring) for j in own)
        urn = _urn(as_ranked, part.unmarked, missed, self.whole.most_bias, least=1)
        return Uncovered(part, list(urn.relevant), urn.further_reading(self._aim.confidence))


def slots(clusters: SessionClusters, limit: int) -> Iterator[tuple[Scope, int]]:
    """Where a page of `limit` results is to explore, and with how many at most."""
    outcomes = [relevant for _, relevant in clusters.outcomes]
    if len(outcomes) < _FIRST_RESULTS or sum(outcomes[-_LATEST_RESULTS:]) > _FEW_FINDS:
        return
    coverage, aim = Coverage(clusters), clusters.state.aim
    if coverage.is_steered(coverage.conditions):
        return
    spots = BlindSpots(coverage, aim)
    if spots.whole.p_value() < 1 - aim.confidence:  # nothing else is left to do
        uncovered = spots.all()
        yield from ((part.scope, more) for part, _, more in uncovered if part.scope)
        if regions := [spot for spot in uncovered if not spot.part.scope]:
            yield spots.regions.draw([spot.part for spot in regions]), sum(spot.more for spot in regions)
        return
    for part, own, more in spots.other_language():
        every = _EVERY_IF_FRUITFUL if any(own[-_FRUITFUL_RESULTS:]) else _EVERY
        # Counted from the first mark, so that pages of one or two get their share too.
        due = (len(coverage.judged) + limit) // every - len(coverage.judged) // every
        assert part.scope
        yield part.scope, min(due, more)
