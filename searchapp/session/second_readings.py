"""Start a second reading, and compare it with the first."""

from collections.abc import Set
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

from searchapp.checks import checked_text
from searchapp.errors import SearchAppError
from searchapp.session.comparison import Comparison
from searchapp.session.events import (
    Author,
    Confined,
    Highlighted,
    Paired,
    Pairing,
    QueryAdded,
    Received,
    Seconded,
    Staged,
)
from searchapp.session.session import Session
from searchapp.session.sessions import Sessions


@dataclass(frozen=True)
class Question:
    """What a reader in another collection needs to know of the session with this `id`."""

    id: str
    name: str
    queries: list[str]
    criteria: str
    reasons: list[str]
    include: list[str]
    exclude: list[str]
    stage: int
    share: float | None

    @classmethod
    def of(cls, session: Session) -> Self:
        state = session.state
        asked = session.id, session.name, session.queries, state.criteria.text, state.criteria.reasons
        return cls(*asked, state.include_words, state.exclude_words, state.stage_number, state.share)


def checked_portion(share: object) -> float:
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 < share <= 1:
        raise SearchAppError("“share” must be a number above 0, and 1 at most.")
    return share


def _drawn(first: Session, share: float, earlier: Set[str]) -> list[str]:
    """That share of the marked works, with any that were drawn `earlier`. Their order says nothing.

    Works are drawn in the order of a fixed hash, so the share stays random as the first reader reads on.
    """
    checked_portion(share)
    if not (read := first.marks):
        raise SearchAppError("The first reader has marked nothing yet.")
    shuffled = sorted(read, key=lambda work: blake2b(f"{first.id} {work}".encode()).digest())
    return sorted({*earlier, *shuffled[: max(round(share * len(read)), 1)]})


class SecondReadings(Sessions):
    """The part of a `Collection` that lets several people screen for one question."""

    def second_reading(self, session_id: str, name: str = "", *, share: float | None = None) -> Session:
        """A session with the same question, criteria and filters, and no marks.

        With a `share`, it covers just that random part of what the first reading has marked.
        """
        first = self.session(self.session(session_id).readers.first)
        state, names = first.journal.state(), [checked_text(name, "name"), f"{first.name} (2)"]
        # Filters that were set late would hide some of what the first reader saw.
        opening = self._same_question(first, limited=share is None) + ([state.stage] if state.stage else [])
        if share is not None:
            opening.append(Confined(_drawn(first, share, set())))
        elif state.among is not None:
            opening.append(Confined(sorted(state.among)))
        with self._store.database.transaction():
            second = self._create_session(names, "", [*opening, Seconded(first.id, share)])
            first.journal.append(Author(), Paired(second.id, Pairing.BLIND))
        return second

    def confine_reading(self, second_id: str, share: float) -> None:
        """Make a second reading cover this share of what the first has marked by now. Earlier draws stay."""
        second = self.session(second_id)
        if (first := second.readers.first) == second.id:
            raise SearchAppError("This session is not a second reading.")
        earlier = set(second.confined_to or ()) if second.state.share else set()
        drawn = _drawn(self.session(first), share, earlier)
        second.journal.append(Author(), Confined(drawn), Seconded(first, share))

    def _reading_for(self, question: Question, ids: Set[str]) -> Session:
        """A session for a reading from another collection. One that has come before is brought up to date."""
        known = (each.summary.id for each in self._listings.all() if each.ties.received == question.id)
        if not (session := next(map(self.session, known), None)):
            opening = self._opening("", None, "diagonal", from_examples=True)
            opening += [QueryAdded(query, narrows=False) for query in question.queries]
            opening += [Highlighted(question.include, question.exclude), Confined([]), Received(question.id)]
            opening += [Staged("", question.stage)] if question.stage > 1 else []
            session = self._create_session([question.name], "", opening)
        session.confine({*ids, *(session.confined_to or ())})
        if question.share != session.state.share:
            session.journal.append(Author(), Seconded("", question.share))
        session.set_criteria(question.criteria, question.reasons)
        return session

    def compare(self, first_id: str | Session, second_id: str | Session) -> Comparison:
        """From now on the agreed decisions of each count the other's marks."""
        one, other = self._given(first_id), self._given(second_id)
        if one.id == other.id:
            raise SearchAppError("Choose two different sessions to compare.")
        if one.journal.state().stage_number != other.journal.state().stage_number:
            raise SearchAppError("These sessions are at different stages, and cannot be compared.")
        with self._store.database.transaction():
            self._join(self.session(one.id), self.session(other.id))
        return Comparison(one, other)

    def _join(self, one: Session, other: Session) -> None:
        """One that stands alone becomes a second reading of the other's first."""
        if one.readers.first != other.readers.first:
            one, other = (other, one) if other.readers.seconds else (one, other)
            if other.readers.seconds:
                raise SearchAppError("Each of these sessions has another reader already.")
            other.journal.append(Author(), Seconded(one.readers.first))
        first = self.session(one.readers.first)
        for session in (one, other):
            if session.id not in first.readers.compared:
                first.journal.append(Author(), Paired(session.id, Pairing.COMPARED))
