"""Turn what a user meant into events, and say what an Undo would take back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from more_itertools import map_reduce

from searchapp.records import Mark, Origin
from searchapp.session import events
from searchapp.session.events import Action, Author, Event, Marked, Noted
from searchapp.session.log import State
from searchapp.session.works import Grouping, highest


def merged_note(seen: str, current: str, text: str) -> str:
    """`text` was written over `seen`, but the note is now `current`. No line that either added is lost."""
    if current == seen:
        return text
    before, theirs, mine = seen.splitlines(), current.splitlines(), text.splitlines()
    kept = [line for line in theirs if line in mine or line not in before]
    added = [line for line in mine if line not in theirs and line not in before]
    return "\n".join(kept + added).strip("\n")


@dataclass
class Change:
    """An action in the making. Nobody else can write until its `events` are logged."""

    state: State
    grouping: Grouping
    author: Author
    events: list[Event] = field(default_factory=list)

    @property
    def is_repeat(self) -> bool:
        """This request has been carried out before, and its answer was lost."""
        return self.author in self.state.requests

    def is_imported(self, record: str) -> bool:
        """Whether its work has a mark from a file, which nobody has changed here."""
        marked = (id_ for id_ in self.grouping.records(record) if id_ in self.state.markings)
        latest = (self.state.mark_layers[id_][-1].value for id_ in marked)
        return {marking.origin for marking in latest if marking} == {Origin.IMPORTED}

    def mark(
        self,
        marks: Mapping[str, Mark | None],
        reasons: Mapping[str, str],
        origin: Origin | None,
        *,
        only_unmarked: bool = False,
    ) -> dict[str, Mark]:
        """Returns the marks that `only_unmarked` left standing. A reason stays until another is given."""
        kept: dict[str, Mark] = {}
        for work, records in map_reduce(marks, self.grouping.work).items():
            if (old := self.grouping.marking(self.state, work)) and only_unmarked:
                kept |= dict.fromkeys(records, old.mark)
                continue
            given = [mark for record in records if (mark := marks[record])]
            mark = highest(given) if given else None
            standing = old.reason if old and old.mark is mark else ""
            reason = next((reasons[id_] for id_ in records if id_ in reasons), standing)
            self._mark_work(records, mark, reason if mark and mark.allows(reason) else "", origin)
        return kept

    def _mark_work(self, named: list[str], mark: Mark | None, reason: str, origin: Origin | None) -> None:
        """Every copy that has a mark takes this one, so that none can outrank it."""
        state, copies = self.state, self.grouping.records(named[0])
        origin = origin or (Origin.RANKED if any(id_ in state.served for id_ in copies) else Origin.CHOSEN)
        for record in (id_ for id_ in copies if id_ in named or id_ in state.markings):
            old = state.markings.get(record)
            # Agreeing with someone else is logged, so that the mark outlasts their Undo.
            agrees = old and state.mark_layers[record][-1].actor != self.author.actor
            if agrees or (mark, reason) != ((old.mark, old.reason) if old else (None, "")):
                self.events.append(Marked(record, mark, origin, reason))

    def note(self, record: str, text: str, seen: str | None, *, imported: bool = False) -> str:
        """Without `seen`, the actor is taken to know only a note that they wrote. Returns the work's note."""
        state, current = self.state, self.grouping.note(self.state, record)
        noted = [id_ for id_ in self.grouping.records(record) if id_ in state.notes]
        if seen is None:
            writers = {state.note_layers[id_][-1].actor for id_ in noted}
            seen = current if writers == {self.author.actor} else ""
        if (text := merged_note(seen, current, text)) != current:
            self.events += [Noted(id_, text, imported) for id_ in dict.fromkeys([record, *noted])]
        return text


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
