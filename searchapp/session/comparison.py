"""Two readings side by side."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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
    """Two readings at one moment. A skip decides nothing."""

    both: int
    """How many works both have decided."""
    table: list[list[int]]
    """Those works, with a row for the first reader's yes and no, and a column for the second's."""
    agreement: float | None
    """The share of them on which the readers' own marks agree."""
    kappa: float | None
    """Cohen's, on the same marks. None while it is undefined."""
    marked_since: int
    """How many of them were marked after the blindness ended, and so may not be independent."""
    conflicts: list[str]
    """What one included and the other excluded, and nobody has resolved."""
    different_reasons: list[str]
    """What both excluded, each for a reason of their own. The first reading's counts until resolved."""
    resolved: list[str]
    only_first: list[str]
    only_second: list[str]


def _decided(session: "Session") -> dict[str, Marking]:
    return {work: each for work, each in session.state.markings.items() if each.mark is not Mark.SKIP}


def _summary(first: "Session", second: "Session") -> ComparisonSummary:
    ours, theirs = _decided(first), _decided(second)
    pairs = {work: (ours[work], theirs[work]) for work in ours if work in theirs}
    votes = [(a.mark.is_relevant, b.mark.is_relevant) for a, b in pairs.values()]
    counts, decisions = Counter(votes), first.agreed_decisions()
    unresolved = [(work, a, b) for work, (a, b) in pairs.items() if not decisions[work].resolved]
    links = first.readers.journal(first.readers.first).state().second_readings
    since = max((links[id_].since for id_ in (first.id, second.id) if id_ in links), default=0)
    return ComparisonSummary(
        both=len(pairs),
        table=[[counts[a, b] for b in (True, False)] for a in (True, False)],
        agreement=sum(a == b for a, b in votes) / len(votes) if votes else None,
        kappa=cohens_kappa(votes),
        marked_since=sum(max(a.time, b.time) > since for a, b in pairs.values()),
        conflicts=[work for work, a, b in unresolved if a.mark.is_relevant != b.mark.is_relevant],
        different_reasons=[work for work, a, b in unresolved if len({a.reason, b.reason} - {""}) > 1],
        resolved=[work for work, decision in decisions.items() if decision.resolved],
        only_first=[work for work in ours if work not in theirs],
        only_second=[work for work in theirs if work not in ours],
    )


class Comparison:
    """It has each field of a `ComparisonSummary`, for the marks as they are when it is asked."""

    def __init__(self, first: "Session", second: "Session") -> None:
        self.first, self.second = first, second

    def summary(self) -> ComparisonSummary:
        return _summary(self.first.paused(), self.second.paused())

    def __getattr__(self, name: str) -> Any:
        if name in ComparisonSummary.__dataclass_fields__:
            return getattr(self.summary(), name)
        raise AttributeError(f"'Comparison' object has no attribute {name!r}")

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
