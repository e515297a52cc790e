"""The sessions in which several people screen for one question: a first reading and its second readings.

The first reading's log names each second reading, and that one's log names the first. A link counts only
if both say so. So a copy of either stands alone, and a reading whose partner is deleted does too.
"""

from collections.abc import Callable
from contextlib import suppress

from more_itertools import map_reduce

from searchapp.errors import NotFoundError
from searchapp.session.agreement import AgreedDecision, agreed
from searchapp.session.events import Pairing
from searchapp.session.journal import Journal
from searchapp.session.log import State


class Readers:
    """As one of the sessions sees them."""

    def __init__(self, session_id: str, journal: Journal, journal_of: Callable[[str], Journal]) -> None:
        self._id, self._journal, self._journal_of = session_id, journal, journal_of

    def journal(self, session_id: str) -> Journal:
        return self._journal if session_id == self._id else self._journal_of(session_id)

    def _state(self, session_id: str) -> State:
        with suppress(NotFoundError):
            return self.journal(session_id).state()
        return State()

    def _pairing(self, second: str) -> Pairing:
        """Between this second reading and the first that it names."""
        first = self._state(second).first_reading
        link = self._state(first).second_readings.get(second) if first else None
        return link.pairing if link else Pairing.ENDED

    @property
    def first(self) -> str:
        """The id of the first reading, which may be this session."""
        return self._id if self._pairing(self._id) is Pairing.ENDED else self._state(self._id).first_reading

    @property
    def seconds(self) -> dict[str, bool]:
        """The ids of its second readings, and whether each has been compared with it."""
        first = self.first
        return {
            second: link.pairing is Pairing.COMPARED
            for second, link in self._state(first).second_readings.items()
            if link.pairing is not Pairing.ENDED and self._state(second).first_reading == first
        }

    @property
    def compared(self) -> list[str]:
        """The sessions whose marks make this one's agreed decisions, the first reading first."""
        together = [self.first, *(second for second, compared in self.seconds.items() if compared)]
        return together if self._id in together else [self._id]

    def decisions(self) -> dict[str, AgreedDecision]:
        readers = self.compared
        markings = {reader: self.journal(reader).works().markings for reader in readers}
        state, grouping = self.journal(readers[0]).grouped()
        resolutions = map_reduce(state.resolutions.values(), lambda each: grouping.work(each.document))
        works = dict.fromkeys(work for reader in (self._id, *readers) for work in markings[reader])
        return {
            work: agreed(
                {reader: own.get(work) for reader, own in markings.items()}, resolutions.get(work, ())
            )
            for work in works
        }

    def included(self) -> list[str]:
        """The works that go on to the next stage."""
        return [work for work, decision in self.decisions().items() if decision.mark.is_relevant]
