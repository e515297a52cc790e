"""A session's log of events, and the state that reading it in order gives."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from searchapp.records import Filters, Mark, Origin, Span, Verdict
from searchapp.store.sessions import Event


@dataclass(frozen=True)
class Marking:
    """A standing mark. `position` is its place in the log, and `round` the rounds served before it."""

    document: str
    mark: Mark
    origin: Origin
    position: int
    round: int
    time: float


@dataclass(frozen=True)
class ServedHit:
    """The hit belongs with `cluster`. It was `proposed` by it, or else by the session as a whole."""

    document: str
    score: float
    passage: Span
    cluster: str | None = None
    proposed: bool = False
    verdict: Verdict = Verdict.UNDECIDED
    nearest: str | None = None
    words: list[str] = field(default_factory=list)
    by_meaning: bool = False


@dataclass(frozen=True)
class Served:
    """A page as it was served. `last_number` is that of the newest document in the collection then."""

    hits: list[ServedHit]
    words_for: list[str]
    words_against: list[str]
    last_number: int


@dataclass(frozen=True)
class Steering:
    """The user's wishes for the cluster that had these members."""

    position: int
    members: list[str]
    label: str | None = None
    muted: bool = False
    boosted: bool = False


@dataclass
class State:
    """`markings` are in the order made. `fresh_query` has been added since the last page."""

    length: int = 0
    updated: float = 0.0
    covariance: str = "diagonal"
    queries: list[str] = field(default_factory=list)
    fresh_query: str | None = None
    filters: Filters = field(default_factory=dict)
    markings: dict[str, Marking] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    pages: list[Served] = field(default_factory=list)
    served: dict[str, ServedHit] = field(default_factory=dict)
    steerings: list[Steering] = field(default_factory=list)
    focus: list[str] = field(default_factory=list)
    struck: list[str] = field(default_factory=list)
    include_words: list[str] = field(default_factory=list)
    exclude_words: list[str] = field(default_factory=list)
    # For each action that can be undone, the markings that it replaced.
    replaced: list[dict[str, Marking | None]] = field(default_factory=list)

    def after(self, events: Iterable[Event]) -> "State":
        """A new state. This one stays as it is, so that other threads can go on reading it."""
        state = replace(self, **{name: copy(value) for name, value in vars(self).items()})
        for event in events:
            state._apply(event)
            state.length, state.updated = state.length + 1, event.time
        return state

    def _apply(self, event: Event) -> None:
        details = event.details
        match event.kind:
            case "set":  # covariance, filters, focus, struck, include_words or exclude_words
                vars(self).update(details)
            case "query":
                self.queries.append(details["text"])
                self.fresh_query = details["text"] if self.pages else None
            case "unquery":
                self.queries.remove(details["text"])
                self.fresh_query = None if self.fresh_query == details["text"] else self.fresh_query
            case "mark":
                self._mark(details, event.time)
            case "undo":
                for document, marking in self.replaced.pop().items():
                    self.markings.pop(document, None)
                    self.markings |= {document: marking} if marking else {}
                self.markings = dict(sorted(self.markings.items(), key=lambda item: item[1].position))
            case "note":
                self.notes[details["document"]] = details["text"]
            case "steer":
                self.steerings.append(Steering(self.length, **details))
            case "page":
                hits = [ServedHit(**hit | {"verdict": Verdict(hit["verdict"])}) for hit in details["hits"]]
                self.pages.append(Served(**{**details, "hits": hits}))
                self.served |= {hit.document: hit for hit in hits}
                self.fresh_query = None

    def _mark(self, details: Mapping[str, Any], time: float) -> None:
        document = details["document"]
        old = self.markings.get(document)
        earlier = self.replaced.pop() if details.get("continues") else {}
        earlier[document] = old
        self.replaced.append(earlier)
        if details["mark"] is None:
            del self.markings[document]
        elif old and old.mark is not Mark.SKIP:
            # A correction keeps the document's place in the order of reading.
            self.markings[document] = Marking(
                document, Mark(details["mark"]), old.origin, old.position, old.round, time
            )
        else:
            self.markings.pop(document, None)
            mark, origin = Mark(details["mark"]), Origin(details["origin"])
            self.markings[document] = Marking(document, mark, origin, self.length, len(self.pages), time)
