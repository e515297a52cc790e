"""What several readers' marks on a work come to, and how well two readers agree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from searchapp.records import Mark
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
    votes = rulings or [(m.mark, m.reason) for m in markings.values() if m and m.mark is not Mark.SKIP]
    votes = votes or [(m.mark, m.reason) for m in markings.values() if m]
    mark = highest(mark for mark, _ in votes) if votes else Mark.SKIP
    if len({mark.is_relevant for mark, _ in votes}) > 1:
        return AgreedDecision(mark, unresolved=True)
    return AgreedDecision(mark, next((reason for _, reason in votes if reason), ""), resolved=bool(rulings))


def cohens_kappa(votes: Sequence[tuple[bool, bool]]) -> float | None:
    """Agreement beyond chance (Cohen, 1960). None if both readers gave one and the same answer throughout."""
    size, alike = len(votes), sum(first == second for first, second in votes)
    first_yes, second_yes = sum(first for first, _ in votes), sum(second for _, second in votes)
    by_chance = first_yes * second_yes + (size - first_yes) * (size - second_yes)
    return (size * alike - by_chance) / (size**2 - by_chance) if by_chance < size**2 else None
