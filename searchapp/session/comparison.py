"""Two readings side by side."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from searchapp.checks import checked_mark, checked_reason, checked_texts
from searchapp.errors import SearchAppError
from searchapp.records import Mark
from searchapp.session.agreement import cohens_kappa
from searchapp.session.events import Author, Paired, Pairing, Resolved
from searchapp.session.log import Marking

if TYPE_CHECKING:
    from searchapp.session.session import Session


@dataclass(frozen=True)
class ComparisonSummary:
    """What a `Comparison` says at one moment."""

    both: int
    table: list[list[int]]
    agreement: float | None
    kappa: float | None
    marked_since: int
    conflicts: list[str]
    different_reasons: list[str]
    resolved: list[str]
    only_first: list[str]
    only_second: list[str]


def _decided(session: "Session") -> dict[str, Marking]:
    return {work: each for work, each in session.state.markings.items() if each.mark is not Mark.SKIP}


class Comparison:
    """It answers for the marks as they are when it is asked. A skip decides nothing."""

    def __init__(self, first: "Session", second: "Session") -> None:
        self.first, self.second = first, second

    def summary(self) -> ComparisonSummary:
        paused = Comparison(self.first.paused(), self.second.paused())
        return ComparisonSummary(*(getattr(paused, field.name) for field in fields(ComparisonSummary)))

    def _pairs(self) -> dict[str, tuple[Marking, Marking]]:
        theirs = _decided(self.second)
        return {work: (own, theirs[work]) for work, own in _decided(self.first).items() if work in theirs}

    def _votes(self) -> list[tuple[bool, bool]]:
        return [(first.mark.is_relevant, second.mark.is_relevant) for first, second in self._pairs().values()]

    @property
    def both(self) -> int:
        """How many works both have decided."""
        return len(self._pairs())

    @property
    def table(self) -> list[list[int]]:
        """Those works, with a row for the first reader's yes and no, and a column for the second's."""
        counts = Counter(self._votes())
        return [[counts[first, second] for second in (True, False)] for first in (True, False)]

    @property
    def agreement(self) -> float | None:
        """The share of them on which the readers' own marks agree."""
        votes = self._votes()
        return sum(first == second for first, second in votes) / len(votes) if votes else None

    @property
    def kappa(self) -> float | None:
        """Cohen's, on the same marks. None while it is undefined."""
        return cohens_kappa(self._votes())

    @property
    def marked_since(self) -> int:
        """How many of them were marked after the blindness ended, and so may not be independent."""
        links = self.first.readers.journal(self.first.readers.first).state().second_readings
        since = max((links[id_].since for id_ in (self.first.id, self.second.id) if id_ in links), default=0)
        return sum(max(first.time, second.time) > since for first, second in self._pairs().values())

    @property
    def conflicts(self) -> list[str]:
        """What one included and the other excluded, and nobody has resolved."""
        resolved, pairs = set(self.resolved), self._pairs().items()
        return [
            work
            for work, (a, b) in pairs
            if a.mark.is_relevant != b.mark.is_relevant and work not in resolved
        ]

    @property
    def different_reasons(self) -> list[str]:
        """What both excluded, each for a reason of their own. The first reading's counts until resolved."""
        resolved, pairs = set(self.resolved), self._pairs().items()
        return [
            work for work, (a, b) in pairs if len({a.reason, b.reason} - {""}) > 1 and work not in resolved
        ]

    @property
    def resolved(self) -> list[str]:
        return [work for work, decision in self.first.agreed_decisions().items() if decision.resolved]

    @property
    def only_first(self) -> list[str]:
        theirs = _decided(self.second)
        return [work for work in _decided(self.first) if work not in theirs]

    @property
    def only_second(self) -> list[str]:
        return Comparison(self.second, self.first).only_first

    def resolve(self, document_id: str, mark: Mark | str | None, *, reason: str = "") -> None:
        """Record the agreed decision beside the readers' marks, or with None take it back."""
        [record], readers = checked_texts([document_id], "id"), self.first.readers
        if (ruling := None if mark is None else checked_mark(mark)) is Mark.SKIP:
            raise SearchAppError("A resolution includes or excludes. It cannot skip.")
        reason, compared = checked_reason(reason, ruling), self._compared()
        grouped = {reader: readers.journal(reader).grouped([record]) for reader in compared}
        markings = {reader: grouping.marking(state, record) for reader, (state, grouping) in grouped.items()}
        over = {reader: marking.mark if marking else None for reader, marking in markings.items()}
        with readers.journal(compared[0]).changing(Author(), [record]) as change:
            if not any(over.values()):
                raise SearchAppError("Neither reader has marked %(id)r.", id=record)
            earlier = (id_ for id_ in change.grouping.records(record) if id_ in change.state.resolutions)
            change.events += [
                Resolved(id_, ruling, reason, over) for id_ in dict.fromkeys([record, *earlier])
            ]

    def hide(self) -> None:
        """Make the readers blind again, as after a pilot. Resolutions count again at the next comparison."""
        self._pair(Pairing.BLIND)

    def separate(self) -> None:
        """Make each session stand alone."""
        self._pair(Pairing.ENDED)

    def _pair(self, pairing: Pairing) -> None:
        first = self._compared()[0]
        seconds = (Paired(id_, pairing) for id_ in (self.first.id, self.second.id) if id_ != first)
        self.first.readers.journal(first).append(Author(), *seconds)

    def _compared(self) -> list[str]:
        if self.second.id not in (compared := self.first.readers.compared):
            raise SearchAppError("These readings are not being compared.")
        return compared
