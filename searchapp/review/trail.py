"""What a session's log says that its state forgets: the terms on which each page and sample was drawn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from searchapp.records import Filters
from searchapp.retrieval.snapshot import Scope
from searchapp.session import Session
from searchapp.session.log import State
from searchapp.store import Store
from searchapp.store.sessions import Event
from searchapp.text.query import And, parse, standing

SAMPLE_EVENT = "sample"


@dataclass(frozen=True)
class Bounds:
    """The queries and filters that decide which documents a session may show."""

    queries: tuple[str, ...] = ()
    filters: tuple[tuple[str, tuple[str, ...]], ...] = ()

    def filtered(self, filters: Filters) -> "Bounds":
        return Bounds(self.queries, tuple((facet, tuple(values)) for facet, values in filters.items()))

    @property
    def scope(self) -> Scope:
        conditions = dict.fromkeys(standing(parse(text).tree) for text in self.queries)
        return Scope(And(tuple(conditions)), dict(self.filters))


class Terms(NamedTuple):
    """Bounds, and the members of the clusters that were muted or in focus."""

    bounds: Bounds = Bounds()
    muted: frozenset[str] = frozenset()
    focus: frozenset[str] = frozenset()


class Draw(NamedTuple):
    """A random sample of the `population` documents that were then unread."""

    position: int
    bounds: Bounds
    documents: list[str]
    population: int
    last_number: int


@dataclass
class Trail:
    """`pages` holds each page's position in the log and its terms. `terms` are those in force now."""

    length: int = 0
    terms: Terms = field(default_factory=Terms)
    pages: list[tuple[int, Terms]] = field(default_factory=list)
    draw: Draw | None = None

    def after(self, events: Iterable[Event]) -> "Trail":
        trail = replace(self, pages=self.pages.copy())
        for event in events:
            if event.kind == "page":
                trail.pages.append((trail.length, trail.terms))
            elif event.kind == SAMPLE_EVENT:
                trail.draw = Draw(trail.length, trail.terms.bounds, **event.details)
            elif event.kind != "mark":
                trail.terms = _changed(trail.terms, event.kind, event.details)
            trail.length += 1
        return trail


def _changed(terms: Terms, kind: str, details: Mapping[str, Any]) -> Terms:
    bounds, muted, focus = terms
    match kind:
        case "query":
            bounds = replace(bounds, queries=(*bounds.queries, details["text"]))
        case "unquery":
            bounds = replace(
                bounds, queries=tuple(text for text in bounds.queries if text != details["text"])
            )
        case "steer":
            members = frozenset(details["members"])
            muted = muted | members if details.get("muted") else muted - members
        case "set":
            bounds = bounds.filtered(details["filters"]) if "filters" in details else bounds
            focus = frozenset(details.get("focus", focus))
    return Terms(bounds, muted, focus)


_latest: WeakKeyDictionary[Session, Trail] = WeakKeyDictionary()


def trail_of(session: Session, state: State, store: Store) -> Trail:
    """As far as `state` has read. Only the events since the last call are fetched."""
    trail = _latest.get(session)
    if not trail or trail.length > state.length:
        trail = Trail()
    if missing := state.length - trail.length:
        trail = _latest[session] = trail.after(store.sessions.events(session.id, trail.length)[:missing])
    return trail
