"""Start a second reading, and compare it with the first."""

from searchapp.checks import checked_text
from searchapp.errors import SearchAppError
from searchapp.session.comparison import Comparison
from searchapp.session.events import Author, Confined, Paired, Pairing, Seconded
from searchapp.session.session import Session
from searchapp.session.sessions import Sessions


class SecondReadings(Sessions):
    """The part of a `Collection` that lets several people screen for one question."""

    def second_reading(self, session_id: str, name: str = "") -> Session:
        """A session with the same question, criteria and filters, and no marks."""
        first = self.session(self.session(session_id).readers.first)
        opening = self._same_question(first, limited=True)
        if (among := first.journal.state().among) is not None:
            opening.append(Confined(sorted(among)))
        if stage := first.journal.state().stage:
            opening.append(stage)
        with self._store.database.transaction():
            names = [checked_text(name, "name"), f"{first.name} (2)"]
            second = self._create_session(names, "", [*opening, Seconded(first.id)])
            first.journal.append(Author(), Paired(second.id, Pairing.BLIND))
        return second

    def compare(self, first_id: str | Session, second_id: str | Session) -> Comparison:
        """From now on the agreed decisions of each count the other's marks."""
        one, other = self._given(first_id), self._given(second_id)
        if one.id == other.id:
            raise SearchAppError("Choose two different sessions to compare.")
        if len({(stage := each.journal.state().stage) and stage.number for each in (one, other)}) > 1:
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
