"""What an Undo takes back, in a user's terms."""

from dataclasses import dataclass
from enum import StrEnum

from searchapp.records import Origin
from searchapp.session import events
from searchapp.session.events import Action, Marked, Noted
from searchapp.session.log import State
from searchapp.session.works import Grouping


class Subject(StrEnum):
    MARKS = "marks"
    SAMPLED_MARKS = "sampled_marks"
    IMPORTED_MARKS = "imported_marks"
    CLUSTERS = "clusters"
    FOCUS = "focus"
    QUERIES = "queries"
    FILTERS = "filters"
    WORDS = "words"


@dataclass(frozen=True)
class Undoable:
    """An action, with the `documents` whose marks or notes it changed.

    It is `overlaid` if someone has changed the same thing since. That change stands after an Undo.
    """

    subject: Subject
    documents: list[str]
    overlaid: bool


def _subject(event: events.Event) -> Subject:
    match event:
        case Marked(origin=Origin.IMPORTED) | Noted():
            return Subject.IMPORTED_MARKS
        case Marked(origin=origin):
            return Subject.SAMPLED_MARKS if origin is Origin.SAMPLED else Subject.MARKS
        case events.Steered():
            return Subject.CLUSTERS
        case events.Focused():
            return Subject.FOCUS
        case events.QueryAdded() | events.QueryRemoved():
            return Subject.QUERIES
        case events.Filtered():
            return Subject.FILTERS
    return Subject.WORDS


def _is_overlaid(position: int, event: events.Event, state: State) -> bool:
    later = (layer.value[1] for layer in state.setting_layers if layer.action > position)
    match event:
        case Marked(document):
            return any(layer.action > position for layer in state.mark_layers[document])
        case Noted(document):
            return any(layer.action > position for layer in state.note_layers[document])
        case events.Steered(members):
            return any(isinstance(e, events.Steered) and set(members) & set(e.members) for e in later)
        case events.Filtered() | events.Focused() | events.Highlighted():
            return any(type(other) is type(event) for other in later)
    return False


def undoable(position: int, action: Action, state: State, grouping: Grouping) -> Undoable:
    records = (event.document for event in action.events if isinstance(event, Marked | Noted))
    return Undoable(
        _subject(action.events[0]),
        list(dict.fromkeys(map(grouping.work, records))),
        any(_is_overlaid(position, event, state) for event in action.events),
    )
