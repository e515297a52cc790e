"""Read and extend a session's log, keeping what was last derived from it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Lock

from searchapp.records import Cluster
from searchapp.retrieval.index import Index
from searchapp.session import stored
from searchapp.session.changes import Change
from searchapp.session.events import Action, Author, Event
from searchapp.session.log import State
from searchapp.session.naming import describe
from searchapp.session.subtopics import Subtopics
from searchapp.session.works import Grouping
from searchapp.store import Store
from searchapp.store.sessions import StoredEvent


def events_since(store: Store, session_id: str, length: int, updated: float) -> list[StoredEvent] | None:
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
        self._grouping = Grouping()
        self._resolved: tuple[State, Grouping, State] | None = None
        self._subtopics: Subtopics | None = None
        self._described: tuple[Subtopics, list[Cluster]] | None = None
        self.serving = Lock()

    def state(self) -> State:
        """By record, as it was logged."""
        state = self._state
        events = events_since(self._store, self._id, state.length, state.updated)
        if events is None:
            self._store.sessions.describe(self._id)  # refuses a session that is gone
            state, events, self._subtopics = State(), self._store.sessions.events(self._id), None
        if events:
            state = self._state = state.after(stored.read(events))
        return state

    def grouped(self, ids: Iterable[str] = ()) -> tuple[State, Grouping]:
        """The state by record, and the works of its records and of these."""
        state = self.state()
        grouping = self._grouping = self._grouping.updated(self._store, state.mentioned.union(ids))
        return state, grouping

    def works(self) -> State:
        """By work, as the collection is now."""
        (state, grouping), last = self.grouped(), self._resolved
        if not (last and last[0] is state and last[1] is grouping):
            last = self._resolved = state, grouping, grouping.resolved(state)
        return last[2]

    @contextmanager
    def changing(self, author: Author, ids: Iterable[str] = ()) -> Iterator[Change]:
        """All or none. The works of `ids` are looked up first, so that no writer waits for the network."""
        grouping = self.grouped(ids)[1] if ids else self._grouping
        with self._store.database.transaction():
            yield (change := Change(self.state(), grouping, author.actor))
            if author.request not in change.state.requests:
                self._store.sessions.append(self._id, stored.write(Action(change.events, author)))

    def append(self, author: Author, *events: Event) -> None:
        with self.changing(author) as change:
            change.events += events

    def subtopics(self) -> Subtopics:
        snapshot, state, last = self._index.snapshot(), self.works(), self._subtopics
        if last and last.state is state and last.snapshot is snapshot:
            return last
        subtopics = self._subtopics = Subtopics(state, snapshot, self._store, last)
        return subtopics

    def clusters(self, subtopics: Subtopics) -> list[Cluster]:
        described = self._described
        if not described or described[0] is not subtopics:
            described = self._described = subtopics, describe(subtopics, self._store)
        return described[1]
