"""Read and extend a session's log, keeping what was last derived from it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from threading import Lock
from typing import Self

from searchapp.records import Mark, Origin
from searchapp.retrieval.base import Index
from searchapp.session import stored
from searchapp.session.actions import Change
from searchapp.session.agreement import AgreedDecision
from searchapp.session.clusters import SessionClusters
from searchapp.session.events import Action, Author, Event, Marked
from searchapp.session.log import State
from searchapp.session.works import Grouping
from searchapp.store import Store
from searchapp.store.base import unknown

Decisions = Mapping[str, AgreedDecision]


@dataclass
class _Latest:
    """What was last derived, each with what it was derived from."""

    state: State = field(default_factory=State)
    grouping: Grouping = field(default_factory=Grouping)
    resolved: tuple[State, Grouping, frozenset[str] | None, State] | None = None
    clusters: SessionClusters | None = None
    decisions: tuple[Sequence[State], Decisions] | None = None


def _staged(works: State, included: frozenset[str]) -> State:
    """What has been decided in a stage stays in it, whatever the earlier stage says later."""
    decided = (work for work, marking in works.markings.items() if marking.mark is not Mark.SKIP)
    return replace(works, among=(included if works.among is None else included & works.among).union(decided))


class Journal:
    """Every read first catches up with the log, so other tabs, threads and processes need no other state."""

    def __init__(
        self, session_id: str, store: Store, index: Index, included_by: Callable[[str], frozenset[str] | None]
    ) -> None:
        """`included_by` gives what an earlier stage has included, or None if that has been deleted."""
        self._id, self._store, self._index, self._included_by = session_id, store, index, included_by
        self._latest = _Latest()
        self._moment: tuple[State, Grouping] | None = None
        self.serving = Lock()

    def paused(self) -> Self:
        """One whose reads all answer for this moment."""
        journal = copy(self)
        journal._moment, journal._included_by = self.grouped(), cache(self._included_by)  # noqa: SLF001
        return journal

    def release(self) -> None:
        """Let go of the index's snapshot, and so of its files."""
        self._latest.clusters = None

    def supposing(self, state: State) -> Self:
        """One whose reads all answer for a state that is not in the log."""
        journal = copy(self)
        journal._moment, journal._latest = (state, self.grouped()[1]), copy(self._latest)  # noqa: SLF001
        return journal

    def supposing_mark(self, record: str, mark: Mark) -> Self:
        self.clusters()  # so that the supposed clusters need only one step more
        state, grouping = self.grouped([record])
        marks = [Marked(id_, mark, Origin.RANKED) for id_ in grouping.records(record)]
        return self.supposing(state.after([Action(marks, times=[state.updated] * len(marks))]))

    def _caught_up(self) -> State:
        latest, state = self._latest, self._latest.state
        events = self._store.sessions.events(self._id, max(state.length - 1, 0))
        # A log only grows, so the last event read is still there, unless a backup has been restored.
        if state.length and events and events[0].time == state.updated:
            del events[0]
        elif state.length or not events:
            self._store.sessions.describe(self._id)  # refuses a session that is gone
            state, events, latest.clusters = State(), self._store.sessions.events(self._id), None
        if events:
            state = latest.state = state.after(stored.read(events))
        return state

    def state(self) -> State:
        """By record, as it was logged."""
        return self._moment[0] if self._moment else self._caught_up()

    def grouped(self, ids: Collection[str] = ()) -> tuple[State, Grouping]:
        """The state by record, and the works of its records and of these."""
        if self._moment and self._moment[1].known >= set(ids):
            return self._moment
        state, latest = self.state(), self._latest
        grouping = latest.grouping = latest.grouping.updated(self._store, state.mentioned.union(ids))
        return state, grouping

    def works(self) -> State:
        """By work, as the collection is now."""
        (state, grouping), last = self.grouped(), self._latest.resolved
        included = self._included_by(state.stage.earlier) if state.stage else None
        if not (last and last[0] is state and last[1] is grouping and last[2] == included):
            works = grouping.resolved(state)
            if included is not None:
                works = _staged(works, included)
            last = self._latest.resolved = state, grouping, included, works
        return last[3]

    def _works_of(self, ids: Collection[str]) -> Grouping:
        """What the log names is never refused, so it can be marked while OpenSearch is down."""
        state, grouping = self.grouped(ids)
        if doubtful := [id_ for id_ in ids if id_ not in state.mentioned and not grouping.holds(id_)]:
            known = self._store.works.numbers(doubtful)
            if missing := [id_ for id_ in doubtful if id_ not in known]:
                raise unknown(missing[0])
        return grouping

    @contextmanager
    def changing(self, author: Author, ids: Collection[str] = ()) -> Iterator[Change]:
        """All or none. The works of `ids` are looked up first, so that no writer waits for the network."""
        grouping = self._works_of(ids) if ids else self._latest.grouping
        with self._store.database.transaction():
            yield (change := Change(self._caught_up(), grouping, author))
            if not change.is_repeat:
                action = Action(change.events, author)
                self._store.sessions.append(self._id, change.state.length, stored.write(action))

    def append(self, author: Author, *events: Event) -> None:
        with self.changing(author) as change:
            change.events += events

    def clusters(self) -> SessionClusters:
        snapshot, state, last = self._index.snapshot(), self.works(), self._latest.clusters
        if not (last and last.state is state and last.snapshot is snapshot):
            last = self._latest.clusters = SessionClusters(state, snapshot, self._store, last)
        return last

    def decisions(self, states: Sequence[State], decide: Callable[[], Decisions]) -> Decisions:
        """What its readers' `states` come to. One page asks many times."""
        if not ((last := self._latest.decisions) and [*map(id, last[0])] == [*map(id, states)]):
            last = self._latest.decisions = states, decide()
        return last[1]
