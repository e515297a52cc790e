"""The state that reading a session's log in order gives."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from searchapp.records import Filters, Mark, Origin
from searchapp.session import events
from searchapp.session.events import Action, Author, Event, Marked, Noted, Pairing, Served, ServedHit, Setting

_Value = TypeVar("_Value")


class Constraints(NamedTuple):
    """The queries and filters that decide which documents a session may show, `among` all or some records."""

    queries: tuple[str, ...]
    filters: tuple[tuple[str, tuple[str, ...]], ...]
    among: frozenset[str] | None = None


class PageConditions(NamedTuple):
    """The constraints, and the members of the clusters that were muted or in focus."""

    constraints: Constraints
    steered: frozenset[str]


class Occasion(NamedTuple):
    """Where in the log a page was served, and under what conditions."""

    position: int
    conditions: PageConditions


class Draw(NamedTuple):
    """A random sample of the `population` documents that were then unread."""

    position: int
    constraints: Constraints
    documents: list[str]
    population: int
    last_number: int


@dataclass(frozen=True)
class Marking:
    """A standing mark. `position` is its place in the log, and `round` the rounds served before it."""

    document: str
    mark: Mark
    origin: Origin
    position: int
    round: int
    time: float
    reason: str = ""


class Link(NamedTuple):
    """To a second reading, as it has been `since` this time."""

    pairing: Pairing
    since: float


@dataclass(frozen=True)
class Ties:
    """The sessions that a log names: its `first` reading, and its `seconds` with whether each is compared.

    Its `origins` are those that it is a copy or the next stage of. `received` is in another collection.
    """

    first: str = ""
    seconds: Mapping[str, bool] = field(default_factory=dict)
    origins: Sequence[str] = ()
    received: str = ""


class Layer(NamedTuple, Generic[_Value]):
    """What an action laid over earlier values. Undo takes out its layers, and leaves any that came later."""

    action: int
    actor: str
    value: _Value


def _without(action: int, layers: Iterable[Layer[_Value]]) -> tuple[Layer[_Value], ...]:
    return tuple(layer for layer in layers if layer.action != action)


def _over(old: Marking | None, layer: Layer[Marking | None]) -> Marking | None:
    """A correction keeps the document's place in the order of reading."""
    new = layer.value
    if old and new and old.mark is not Mark.SKIP:
        return replace(old, mark=new.mark, time=new.time, reason=new.reason)
    return new


def _can_be_undone(position: int, event: Event) -> bool:
    """Not how the session began, nor a typed note, which there would be no way to bring back."""
    if isinstance(event, Noted):
        return event.imported
    opens = position == 0 or (position == 1 and isinstance(event, events.QueryAdded))
    return isinstance(event, Marked | Setting) and not opens


@dataclass
class State:
    """`markings` are in the order made. `fresh_query` has been added since the last page, and
    `round_query` just before it. The first `seen` hits of that page have been shown one at a time.

    `last_number` is that of the newest document at the last page, or else at the `opening`.
    `steerings`, and the `actions` that can be undone, are by position. `requests` have been carried out, each
    with the action that it took back, if any. `mentioned` holds the id of every record that an event names.
    """

    length: int = 0
    updated: float = 0.0
    opening: Action | None = None
    last_number: int | None = None
    covariance: str = "diagonal"
    queries: list[str] = field(default_factory=list)
    narrowing: list[str] = field(default_factory=list)
    fresh_query: str | None = None
    round_query: str | None = None
    filters: Filters = field(default_factory=dict)
    among: frozenset[str] | None = None
    criteria: events.Criteria = field(default_factory=events.Criteria)
    first_reading: str = ""
    share: float | None = None
    second_readings: dict[str, Link] = field(default_factory=dict)
    resolutions: dict[str, events.Resolved] = field(default_factory=dict)
    originals: tuple[str, ...] = ()
    received: str = ""
    stage: events.Staged | None = None
    later_stage: str = ""
    markings: dict[str, Marking] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    pages: list[Served] = field(default_factory=list)
    occasions: list[Occasion] = field(default_factory=list)
    served: dict[str, ServedHit] = field(default_factory=dict)
    served_before: dict[str, ServedHit] = field(default_factory=dict)
    seen: int = 0
    draws: list[Draw] = field(default_factory=list)
    aim: events.Aimed = field(default_factory=events.Aimed)
    steerings: dict[int, events.Steered] = field(default_factory=dict)
    focus: list[str] = field(default_factory=list)
    struck: list[str] = field(default_factory=list)
    include_words: list[str] = field(default_factory=list)
    exclude_words: list[str] = field(default_factory=list)
    mentioned: set[str] = field(default_factory=set)
    actions: dict[int, Action] = field(default_factory=dict)
    requests: dict[Author, tuple[int, Action] | None] = field(default_factory=dict)
    mark_layers: dict[str, tuple[Layer[Marking | None], ...]] = field(default_factory=dict)
    note_layers: dict[str, tuple[Layer[str], ...]] = field(default_factory=dict)
    setting_layers: list[Layer[tuple[int, Setting]]] = field(default_factory=list)

    @property
    def conditions(self) -> PageConditions:
        """Those in force now."""
        muted: frozenset[str] = frozenset()
        for steering in self.steerings.values():
            muted = (muted.union if steering.muted else muted.difference)(steering.members)
        filters = tuple((facet, tuple(values)) for facet, values in self.filters.items())
        constraints = Constraints(tuple(self.narrowing), filters, self.among)
        return PageConditions(constraints, muted.union(self.focus))

    @property
    def ties(self) -> Ties:
        links = self.second_readings.items()
        seconds = {id_: way is Pairing.COMPARED for id_, (way, _) in links if way is not Pairing.ENDED}
        earlier = (self.stage.earlier,) if self.stage else ()
        return Ties(self.first_reading, seconds, self.originals + earlier, self.received)

    @property
    def stage_number(self) -> int:
        return self.stage.number if self.stage else 1

    def last_action(self, actor: str) -> int | None:
        """The position of what this actor's Undo would take back."""
        return next((p for p, action in reversed(self.actions.items()) if action.author.actor == actor), None)

    def after(self, actions: Iterable[Action]) -> "State":
        """A new state. This one stays as it is, so that other threads can go on reading it."""
        state = replace(self, **{name: copy(value) for name, value in vars(self).items()})
        for action in actions:
            start = state.length
            state.opening = state.opening or action
            if _can_be_undone(start, action.events[0]):
                state.actions[start] = action
            if action.author.request:
                state.requests[action.author] = None
            for event, state.updated in zip(action.events, action.times, strict=True):
                state._apply(event, start, action.author)  # noqa: SLF001
                state.length += 1
        return state

    def _apply(self, event: Event, action: int, author: Author) -> None:
        match event:
            case Marked(id_, mark, origin, reason):
                when = self.length, len(self.pages), self.updated
                marking = Marking(id_, mark, origin, *when, reason) if mark else None
                self._lay_marks(id_, (*self.mark_layers.get(id_, ()), Layer(action, author.actor, marking)))
            case Noted(id_, text):
                self._lay_notes(id_, (*self.note_layers.get(id_, ()), Layer(action, author.actor, text)))
            case Served():
                self.pages.append(event)
                self.occasions.append(Occasion(self.length, self.conditions))
                self._serve(event)
                self.round_query, self.fresh_query = self.fresh_query, None
                self.last_number, self.seen = event.last_number, 0
            case events.Continued(kept, page, seen):
                hits, self.seen = self.pages[-1].hits, seen
                self._withdraw(hits[kept:])
                self._serve(page)
                self.pages[-1] = replace(page, hits=hits[:kept] + page.hits)
            case events.Sampled(documents, population, last_number):
                constraints = self.conditions.constraints
                self.draws.append(Draw(self.length, constraints, documents, population, last_number))
                self.mentioned.update(documents)
            case events.Undid(position):
                position = self._last_marking() if position is None else position
                undone = position, self._undo(position)
                self.requests |= {author: undone} if author.request else {}
            case _ if isinstance(event, events.Arrangement):
                self._arrange(event)
            case _:
                self.setting_layers.append(Layer(action, author.actor, (self.length, event)))
                if isinstance(event, events.QueryAdded) and self.pages and event.text not in self.queries:
                    self.fresh_query = event.text
                elif isinstance(event, events.Began):
                    self.last_number = event.last_number
                self._set(self.length, event)
        if self.fresh_query not in self.queries:
            self.fresh_query = None

    def _serve(self, page: Served) -> None:
        for hit in page.hits:
            if earlier := self.served.get(hit.document):
                self.served_before[hit.document] = earlier
            self.served[hit.document] = hit
        self.mentioned |= page.mentioned

    def _withdraw(self, hits: Iterable[ServedHit]) -> None:
        """Nobody saw these, so it is as if this round had never had them."""
        for hit in hits:
            del self.served[hit.document]
            if earlier := self.served_before.pop(hit.document, None):
                self.served[hit.document] = earlier

    def _arrange(self, arrangement: events.Arrangement) -> None:
        match arrangement:
            case events.Aimed():
                self.aim = arrangement
            case events.Confined(documents):
                self.among = frozenset(documents)
            case events.Criteria():
                self.criteria = arrangement
            case events.Seconded(first, share):
                self.first_reading, self.share = first, share
            case events.Paired(second, pairing):
                self.second_readings[second] = Link(pairing, self.updated)
            case events.Copied(original):
                self.originals = (original, *self.originals)
            case events.Received(reading):
                self.received = reading
            case events.Staged():
                self.stage = arrangement
            case events.Advanced(later):
                self.later_stage = later
            case events.Resolved(document):
                self.resolutions[document] = arrangement
                self.mentioned.add(document)

    def _set(self, position: int, setting: Setting) -> None:
        match setting:
            case events.Began(covariance, filters):
                self.covariance, self.filters = covariance, filters
            case events.QueryAdded(text, narrows):
                self.queries = list(dict.fromkeys([*self.queries, text]))
                self.narrowing = [other for other in self.narrowing if other != text] + (
                    [text] if narrows else []
                )
            case events.QueryRemoved(text):
                self.queries = [query for query in self.queries if query != text]
                self.narrowing = [query for query in self.narrowing if query != text]
            case events.Filtered(filters):
                self.filters = filters
            case events.Steered(members):
                self.steerings[position] = setting
                if setting.muted and not set(members).isdisjoint(self.focus):
                    self.focus = []
                self.mentioned.update(members)
            case events.Focused(members):
                self.focus = members
                self.mentioned.update(members)
            case events.WordStruck(word, struck):
                self.struck = [other for other in self.struck if other != word] + ([word] if struck else [])
            case events.StruckListed(words):
                self.struck = words
            case events.Highlighted(include, exclude):
                self.include_words, self.exclude_words = include, exclude

    def _lay_marks(self, document: str, layers: tuple[Layer[Marking | None], ...]) -> None:
        self.mark_layers[document] = layers
        self.mentioned.add(document)
        old, new = self.markings.get(document), reduce(_over, layers, None)
        if old and not (new and new.position == old.position):
            del self.markings[document]
        if new:
            self.markings[document] = new

    def _lay_notes(self, document: str, layers: tuple[Layer[str], ...]) -> None:
        self.note_layers[document] = layers
        self.mentioned.add(document)
        if layers and layers[-1].value:
            self.notes[document] = layers[-1].value
        else:
            self.notes.pop(document, None)

    def _last_marking(self) -> int:
        return next(p for p, action in reversed(self.actions.items()) if isinstance(action.events[0], Marked))

    def _undo(self, position: int) -> Action:
        action = self.actions.pop(position)
        for event in action.events:
            if isinstance(event, Marked):
                self._lay_marks(event.document, _without(position, self.mark_layers[event.document]))
            elif isinstance(event, Noted):
                self._lay_notes(event.document, _without(position, self.note_layers[event.document]))
        self.markings = in_order(self.markings.values())
        self.setting_layers = list(_without(position, self.setting_layers))
        self.queries, self.steerings, self.focus, self.struck = [], {}, [], []
        self.narrowing, self.include_words, self.exclude_words = [], [], []
        for layer in self.setting_layers:
            self._set(*layer.value)
        return action


def in_order(markings: Iterable[Marking]) -> dict[str, Marking]:
    return {marking.document: marking for marking in sorted(markings, key=attrgetter("position"))}
