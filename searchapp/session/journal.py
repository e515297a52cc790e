"""Read and extend a session's log, keeping what was last derived from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from searchapp.records import Cluster
from searchapp.retrieval.index import Index
from searchapp.session.log import State
from searchapp.session.naming import describe
from searchapp.session.subtopics import Subtopics
from searchapp.store import Store
from searchapp.store.sessions import Event


def events_since(store: Store, session_id: str, length: int, updated: float) -> list[Event] | None:
    """What follows the first `length` events, or None if the last of those is no longer the one of `updated`.

    A log only grows, until a backup is restored over it.
    """
    if not length:
        return store.sessions.events(session_id)
    events = store.sessions.events(session_id, length - 1)
    return events[1:] if events and events[0].time == updated else None


class Journal:
    """Every read first catches up with the log, so other tabs, threads and processes need no other state."""

    def __init__(self, session_id: str, store: Store, index: Index) -> None:
        self._id, self._store, self._index = session_id, store, index
        self._state = State()
        self._subtopics: Subtopics | None = None
        self._described: tuple[Subtopics, list[Cluster]] | None = None
        self.serving = Lock()

    def state(self) -> State:
        state = self._state
        events = events_since(self._store, self._id, state.length, state.updated)
        if events is None:
            self._store.sessions.describe(self._id)  # refuses a session that is gone
            state, events, self._subtopics = State(), self._store.sessions.events(self._id), None
        if events:
            state = self._state = state.after(events)
        return state

    @contextmanager
    def changing(self) -> Iterator[tuple[State, list[Event]]]:
        """The state, and a list of events to append. Nobody else can write in between."""
        events: list[Event] = []
        with self._store.database.transaction():
            yield self.state(), events
            self._store.sessions.append(self._id, events)

    def append(self, kind: str, **details: object) -> None:
        self._store.sessions.append(self._id, [Event(kind, details)])

    def subtopics(self) -> Subtopics:
        state, snapshot, last = self.state(), self._index.snapshot(), self._subtopics
        if last and last.state is state and last.snapshot is snapshot:
            return last
        subtopics = self._subtopics = Subtopics(state, snapshot, self._store, last)
        return subtopics

    def clusters(self, subtopics: Subtopics) -> list[Cluster]:
        described = self._described
        if not described or described[0] is not subtopics:
            described = self._described = subtopics, describe(subtopics, self._store)
        return described[1]
