"""Events as they are on disk.

Every kind and key is spelled out, so that no change of a Python name reaches the file. A key may be added,
if its field has a default. None may be renamed or given another meaning: old logs are never rewritten.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from searchapp.errors import StorageError
from searchapp.records import Mark, Origin, Verdict
from searchapp.session import events
from searchapp.session.events import Action, Author, Event, ServedHit
from searchapp.store.sqlite.sessions import StoredEvent

Json = Mapping[str, Any]
_Value = TypeVar("_Value", bound=Event | ServedHit)


# The kind of each event, and a key for each of its fields, in their order.
_FORMS: dict[type[Event], tuple[str, Sequence[str]]] = {
    events.Marked: ("mark", ["document", "mark", "origin", "reason"]),
    events.Noted: ("note", ["document", "text", "imported"]),
    events.Served: ("page", ["hits", "words_for", "words_against", "last_number", "rewrites"]),
    events.Continued: ("continue", ["kept", "page", "seen"]),
    events.Sampled: ("sample", ["documents", "population", "last_number"]),
    events.Aimed: ("aim", ["target", "confidence", "strict"]),
    events.QueryAdded: ("query", ["text", "narrows"]),
    events.QueryRemoved: ("unquery", ["text"]),
    events.Steered: ("steer", ["members", "label", "muted", "boosted"]),
    events.WordStruck: ("strike", ["word", "struck"]),
    events.Confined: ("confine", ["documents"]),
    events.Criteria: ("criteria", ["text", "reasons"]),
    events.Seconded: ("second", ["first", "share"]),
    events.Paired: ("pair", ["second", "pairing"]),
    events.Resolved: ("resolution", ["document", "mark", "reason", "over"]),
    events.Copied: ("copy", ["original"]),
    events.Received: ("receive", ["reading"]),
    events.Staged: ("stage", ["earlier", "number"]),
    events.Advanced: ("advance", ["later"]),
    events.Undid: ("undo", ["action"]),
    # These are of one kind, and the first whose first key is there is meant.
    events.Began: ("set", ["covariance", "filters", "last_number", "search"]),
    events.Filtered: ("set", ["filters"]),
    events.Focused: ("set", ["focus"]),
    events.StruckListed: ("set", ["struck"]),
    events.Highlighted: ("set", ["include_words", "exclude_words"]),
}
_HIT = [
    "document",
    "score",
    "passage",
    "cluster",
    "proposed",
    "verdict",
    "nearest",
    "words",
    "by_meaning",
    "exploring",
    "vote",
]

# For the keys whose values JSON has no type for.
_READERS: dict[str, Callable[[Any], Any]] = {
    "mark": lambda mark: mark and Mark(mark),
    "over": lambda marks: {session: mark and Mark(mark) for session, mark in marks.items()},
    "pairing": events.Pairing,
    "origin": Origin,
    "verdict": Verdict,
    "vote": Verdict,
    "passage": tuple,
    "hits": lambda hits: [_built(ServedHit, _HIT, hit) for hit in hits],
    "page": lambda page: _event("page", page),
}


def _details(value: Event | ServedHit, keys: Sequence[str]) -> Json:
    details = {key: getattr(value, name) for key, name in zip(keys, value.__match_args__, strict=True)}
    if isinstance(value, events.Served):
        details["hits"] = [_details(hit, _HIT) for hit in value.hits]
    elif isinstance(value, events.Continued):
        details["page"] = _details(value.page, _FORMS[events.Served][1])
    return details


def _built(value_type: type[_Value], keys: Sequence[str], details: Json) -> _Value:
    values = {
        name: _READERS[key](details[key]) if key in _READERS else details[key]
        for key, name in zip(keys, value_type.__match_args__, strict=True)
        if key in details
    }
    return value_type(**values)


def _event(kind: str, details: Json) -> Event:
    for event_type, (own_kind, keys) in _FORMS.items():
        if kind == own_kind and (kind != "set" or keys[0] in details):
            return _built(event_type, keys, details)
    raise StorageError("A session holds a change from a newer searchapp. Upgrade searchapp to open it.")


def write(action: Action) -> Iterator[StoredEvent]:
    """Its first event names the author, and each of the others `continues` it."""
    author = {"actor": action.author.actor, "request": action.author.request}
    for place, event in enumerate(action.events):
        kind, keys = _FORMS[type(event)]
        envelope = {"continues": True} if place else {key: text for key, text in author.items() if text}
        yield StoredEvent(kind, {**_details(event, keys), **envelope})


def read(stored: Iterable[StoredEvent]) -> list[Action]:
    actions = []
    for kind, details, time in stored:
        if not details.get("continues"):
            happened: list[Event] = []
            times: list[float] = []
            author = Author(details.get("actor", ""), details.get("request", ""))
            actions.append(Action(happened, author, times))
        happened.append(_event(kind, details))
        times.append(time)
    return actions
