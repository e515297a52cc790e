"""Two readings side by side."""

from searchapp.checks import checked_mark, checked_reason, checked_texts
from searchapp.errors import SearchAppError
from searchapp.records import Mark
from searchapp.session.agreement import cohens_kappa
from searchapp.session.events import Resolved
from searchapp.session.log import Marking
from searchapp.session.session import Session


def _decided(session: Session) -> dict[str, Marking]:
    return {
        work: marking for work, marking in session.state.markings.items() if marking.mark is not Mark.SKIP
    }


class Comparison:
    """It answers for the marks as they are now, unless the sessions are paused. A skip decides nothing."""

    def __init__(self, first: Session, second: Session) -> None:
        self.first, self.second = first, second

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
    def agreement(self) -> float | None:
        """The share of those on which their own marks agree."""
        votes = self._votes()
        return sum(first == second for first, second in votes) / len(votes) if votes else None

    @property
    def kappa(self) -> float | None:
        """Cohen's, on the same marks. None while it is undefined."""
        return cohens_kappa(self._votes())

    @property
    def conflicts(self) -> list[str]:
        """What one included and the other excluded, and nobody has resolved."""
        decisions = self.first.agreed_decisions()
        differing = (w for w, (a, b) in self._pairs().items() if a.mark.is_relevant != b.mark.is_relevant)
        return [work for work in differing if decisions[work].unresolved]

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
        if self.second.id not in (compared := readers.compared):
            raise SearchAppError("These readings are no longer being compared.")
        grouped = {reader: readers.journal(reader).grouped([record]) for reader in compared}
        markings = {reader: grouping.marking(state, record) for reader, (state, grouping) in grouped.items()}
        over = {reader: marking.mark if marking else None for reader, marking in markings.items()}
        with readers.journal(compared[0]).changing(self.first.author, [record]) as change:
            if not any(over.values()):
                raise SearchAppError("Neither reader has marked %(id)r.", id=record)
            earlier = (id_ for id_ in change.grouping.records(record) if id_ in change.state.resolutions)
            for id_ in dict.fromkeys([record, *earlier]):
                change.events.append(Resolved(id_, ruling, checked_reason(reason, ruling), over))
