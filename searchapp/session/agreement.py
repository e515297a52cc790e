"""What several readers' marks on a work come to, and how well two readers agree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from searchapp.records import NOT_RETRIEVED, Mark
from searchapp.session.events import Resolved
from searchapp.session.log import Marking
from searchapp.session.works import highest


@dataclass(frozen=True)
class AgreedDecision:
    """A conflict that is `unresolved` counts as relevant, since what is dropped is never seen again."""

    mark: Mark
    reason: str = ""
    resolved: bool = False
    unresolved: bool = False

    @property
    def not_retrieved(self) -> bool:
        return (self.mark, self.reason) == (Mark.SKIP, NOT_RETRIEVED)


def _dissenters(marks: Mapping[str, Mark | None], ruling: Mark) -> set[str]:
    decided = {reader: mark for reader, mark in marks.items() if mark and mark is not Mark.SKIP}
    return {reader for reader, mark in decided.items() if mark.is_relevant != ruling.is_relevant}


def _stands(resolution: Resolved, marks: Mapping[str, Mark | None]) -> bool:
    """Until one of its readers leaves, or a reader whom it did not overrule decides against it."""
    if not resolution.mark or not resolution.over.keys() <= marks.keys():
        return False
    return _dissenters(marks, resolution.mark) <= _dissenters(resolution.over, resolution.mark)


def agreed(markings: Mapping[str, Marking | None], resolutions: Iterable[Resolved]) -> AgreedDecision:
    """`markings` are by reader, the first reader's first. Each copy of a work may bring a resolution."""
    marks = {reader: marking.mark if marking else None for reader, marking in markings.items()}
    rulings = [(r.mark, r.reason) for r in resolutions if r.mark and _stands(r, marks)]
    own = [(marking.mark, marking.reason) for marking in markings.values() if marking]
    votes = [mark for mark, _ in rulings or own]
    mark = highest(votes)
    if mark.is_relevant and Mark.IRRELEVANT in votes:
        return AgreedDecision(mark, unresolved=True)
    # A resolution that gives no reason has that of a reader whom it upheld.
    reasons = (reason for given, reason in rulings + own if given is mark and reason)
    return AgreedDecision(mark, next(reasons, ""), resolved=bool(rulings))


def cohens_kappa(votes: Sequence[tuple[bool, bool]]) -> float | None:
    """Agreement beyond chance (Cohen, 1960). None if both readers gave one and the same answer throughout."""
    size, alike = len(votes), sum(first == second for first, second in votes)
    first_yes, second_yes = sum(first for first, _ in votes), sum(second for _, second in votes)
    by_chance = first_yes * second_yes + (size - first_yes) * (size - second_yes)
    return (size * alike - by_chance) / (size**2 - by_chance) if by_chance < size**2 else None
