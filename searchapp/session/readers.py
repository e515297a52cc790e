"""The sessions in which several people screen for one question: a first reading and its second readings.

The first reading's log names each second reading, and that one's log names the first. A link counts only
if both say so. So a copy of either stands alone, and a reading whose partner is deleted does too.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress

from more_itertools import map_reduce

from searchapp.errors import NotFoundError
from searchapp.session.agreement import AgreedDecision, agreed
from searchapp.session.journal import Journal
from searchapp.session.log import State, Ties


class Team:
    """The readings that one session belongs with. It needs only their `Ties`, so a list can afford it."""

    def __init__(self, session_id: str, ties_of: Callable[[str], Ties]) -> None:
        self._id, self._ties_of = session_id, ties_of

    @property
    def first(self) -> str:
        """The id of the first reading, which may be this session."""
        first = self._ties_of(self._id).first
        return first if first and self._id in self._ties_of(first).seconds else self._id

    @property
    def seconds(self) -> dict[str, bool]:
        """The ids of its second readings, and whether each has been compared with it."""
        first = self.first
        named = self._ties_of(first).seconds.items()
        return {second: compared for second, compared in named if self._ties_of(second).first == first}

    @property
    def all(self) -> list[str]:
        return [self.first, *self.seconds]

    @property
    def compared(self) -> list[str]:
        """The sessions whose marks make this one's agreed decisions, the first reading first."""
        together = [self.first, *(second for second, compared in self.seconds.items() if compared)]
        return together if self._id in together else [self._id]

    @property
    def role(self) -> str | None:
        """Whether this is the "first" or a "second" reading, if there are several here or elsewhere."""
        if self.first != self._id or self._ties_of(self._id).received:
            return "second"
        return "first" if self.seconds else None

    @property
    def blind_readings(self) -> list[str]:
        """The readings that this session would give away while another reader is still blind to them.

        They are among the session itself, and those that it is a copy or a later stage of.
        """
        origins = (Team(origin, self._ties_of) for origin in self._ties_of(self._id).origins)
        own = [] if all(self.seconds.values()) else [self._id]
        return own + [reading for origin in origins for reading in origin.blind_readings]


class Readers(Team):
    """With what they have decided."""

    def __init__(self, session_id: str, journal: Journal, journal_of: Callable[[str], Journal]) -> None:
        super().__init__(session_id, self._ties)
        self._journal, self._journal_of = journal, journal_of

    def journal(self, session_id: str) -> Journal:
        return self._journal if session_id == self._id else self._journal_of(session_id)

    def _ties(self, session_id: str) -> Ties:
        with suppress(NotFoundError):
            return self.journal(session_id).state().ties
        return Ties()

    def decisions(self) -> dict[str, AgreedDecision]:
        states = {reader: self.journal(reader).works() for reader in self.compared}
        return dict(self._journal.decisions([*states.values()], lambda: self._decide(states)))

    def _decide(self, states: Mapping[str, State]) -> dict[str, AgreedDecision]:
        readers, markings = list(states), {reader: state.markings for reader, state in states.items()}
        state, grouping = states[readers[0]], self.journal(readers[0]).grouped()[1]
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
