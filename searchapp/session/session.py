"""The public face of a session: mark, steer, and ask for the next round."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Self

from searchapp.checks import (
    MAX_NOTE_LENGTH,
    checked_count,
    checked_mark,
    checked_reason,
    checked_text,
    checked_texts,
)
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Hit, Mark, Origin, Page, SessionSummary
from searchapp.retrieval.base import Index
from searchapp.retrieval.results import matching_ids
from searchapp.session import events
from searchapp.session.actions import Subject, Undoable, merged_note, undoable
from searchapp.session.agreement import AgreedDecision
from searchapp.session.clusters import SessionClusters
from searchapp.session.comparison import Comparison
from searchapp.session.events import Author, Served, ServedHit
from searchapp.session.explanations import session_hits
from searchapp.session.journal import Journal
from searchapp.session.log import Marking, State
from searchapp.session.one_at_a_time import OneAtATime
from searchapp.session.readers import Readers
from searchapp.session.round import Round, round_page
from searchapp.session.steering import Steering
from searchapp.store import Store
from searchapp.text.analyzer import PASSAGE_BYTES
from searchapp.text.folding import fold
from searchapp.text.query_parser import plain_words

MAX_ROUND = 1000
MAX_REASONS = 30


class Session(Steering):
    """Every change is on disk when its method returns. Safe to share between threads."""

    def __init__(
        self, session_id: str, store: Store, index: Index, session_of: Callable[[str], "Session"]
    ) -> None:
        self.id = session_id
        self._store, self._index, self._session_of = store, index, session_of
        self.journal = Journal(session_id, store, index, partial(_included_by, session_of))
        self.author = Author()
        self.one_at_a_time = OneAtATime(self.journal)

    def acting_as(self, actor: str, request: str = "") -> Self:
        """The same session, for a user whose actions only they can undo.

        With a `request` key it makes one change, and none if a change has been made under that key before.
        """
        session = copy(self)
        session.author = Author(checked_text(actor, "actor"), checked_text(request, "request"))
        return session

    def paused(self) -> Self:
        """For reading: the session as it is at this moment, so that the parts of a page agree."""
        session = copy(self)
        session.journal = self.journal.paused()
        return session

    @property
    def state(self) -> State:
        """What the log says of the works that the collection holds now. Read it; do not change it."""
        return self.journal.works()

    @property
    def name(self) -> str:
        return self._store.sessions.describe(self.id)[0]

    @property
    def marks(self) -> dict[str, Mark]:
        """By the id that is shown for each work, in the order made."""
        return {document: marking.mark for document, marking in self.state.markings.items()}

    @property
    def reasons(self) -> dict[str, str]:
        """Why each was excluded, where that was said."""
        return {document: m.reason for document, m in self.state.markings.items() if m.reason}

    @property
    def readers(self) -> Readers:
        return Readers(self.id, self.journal, lambda other: self._session_of(other).journal)

    @property
    def earlier_stage(self) -> "Session | None":
        """The session whose inclusions this one covers, unless that has been deleted."""
        stage = self.journal.state().stage
        return self._existing(stage.earlier) if stage else None

    @property
    def later_stage(self) -> "Session | None":
        """The next stage, if it has been begun. As with readers, both logs must name each other."""
        for reader in self.readers.compared:
            later = self._existing(self.readers.journal(reader).state().later_stage)
            if later and (stage := later.journal.state().stage) and stage.earlier == reader:
                return later
        return None

    def _existing(self, session_id: str) -> "Session | None":
        with suppress(NotFoundError):
            self._store.sessions.describe(session_id)
            return self._session_of(session_id)
        return None

    def agreed_decisions(self) -> dict[str, AgreedDecision]:
        """Its own marks, together with any resolutions and the marks of readers it has been compared with."""
        return self.readers.decisions()

    def agreed_notes(self) -> dict[str, str]:
        """The notes of those same readers. A second reader's begin with that reader's name."""
        first, *seconds = map(self._reading, self.readers.compared)
        notes = first.notes
        for second, name in ((second, second.name) for second in seconds):
            for work, note in second.notes.items():
                notes[work] = f"{notes.get(work, '')}\n\n{name}: {note}".lstrip()
        return notes

    def comparisons(self) -> list[Comparison]:
        """Of the first reading with each second one, where the readers have chosen to compare."""
        first, *seconds = map(self._reading, self.readers.compared)
        return [Comparison(first, second) for second in seconds]

    def _reading(self, session_id: str) -> "Session":
        return self if session_id == self.id else self._session_of(session_id)

    @property
    def criteria(self) -> events.Criteria:
        return self.journal.state().criteria

    def set_criteria(
        self, text: str, reasons: Sequence[str] = (), *, seen: events.Criteria | None = None
    ) -> bool:
        """What is to be included, and the reasons on offer for excluding, for every reader and later stage.

        What someone else has changed since they were `seen` is kept as well. Returns whether there was any.
        """
        tidied = (checked_reason(reason, Mark.IRRELEVANT) for reason in checked_texts(reasons, "reasons"))
        if len(listed := list(dict.fromkeys(filter(None, tidied)))) > MAX_REASONS:
            raise SearchAppError("A session can list %(limit)d reasons at most.", limit=MAX_REASONS)
        criteria = events.Criteria(checked_text(text, "criteria", MAX_NOTE_LENGTH).strip(), listed)
        with self._store.database.transaction():
            return self._revise_criteria(seen or self.criteria, criteria) != criteria

    def _revise_criteria(self, seen: events.Criteria, written: events.Criteria) -> events.Criteria:
        current = self.criteria
        lists = ("\n".join(each.reasons) for each in (seen, current, written))
        merged = events.Criteria(
            merged_note(seen.text, current.text, written.text), merged_note(*lists).splitlines()
        )
        for reader in self.readers.all:
            self.readers.journal(reader).append(Author(), merged)
        if later := self._reading(self.readers.first).later_stage:
            later._revise_criteria(current, merged)  # noqa: SLF001
        return merged

    @property
    def confined_to(self) -> list[str] | None:
        """The only documents that it covers, or None if it covers the collection."""
        among = self.state.among
        return None if among is None else sorted(set(self._store.works.shown_as(among).values()))

    def confine(self, ids: Iterable[str]) -> None:
        """Cover only these documents from now on. Marks on others are kept."""
        among = frozenset(checked_texts(ids, "ids"))
        with self.journal.changing(Author()) as change:
            if among != change.state.among:
                change.events.append(events.Confined(sorted(among)))

    @property
    def notes(self) -> dict[str, str]:
        return dict(self.state.notes)

    @property
    def rounds(self) -> int:
        return len(self.journal.state().pages)

    def served_ids(self) -> list[list[str]]:
        """What each round showed, of the works that the collection still holds."""
        return [[hit.document for hit in page.hits] for page in self.state.pages]

    def summary(self) -> SessionSummary:
        (name, created), state = self._store.sessions.describe(self.id), self.state
        marks = [marking.mark for marking in state.markings.values() if marking.mark is not Mark.SKIP]
        relevant, updated = sum(mark.is_relevant for mark in marks), max(state.updated, created)
        counts, team = (len(state.pages), len(marks), relevant), self.readers
        return SessionSummary(
            self.id, name, self.query, created, updated, *counts, team.role, bool(team.blind_readings)
        )

    def history(self) -> list[Marking]:
        """The standing marks, in the order made."""
        return list(self.state.markings.values())

    def find(self, text: str) -> list[str]:
        """The documents that have all these words, best first, and then those whose notes have them."""
        words = plain_words(text, (snapshot := self._index.snapshot()).analyzer, snapshot.fields)
        # A word is required even if it is the only one, so that nothing matches by meaning alone.
        query = " AND ".join(word if "*" in word else f'"{word}"' for word in words) or text
        wanted = [word.strip("*") for word in words] or [fold(text)]
        noted = (id_ for id_, note in self.notes.items() if all(word in fold(note) for word in wanted))
        return list(dict.fromkeys([*matching_ids(self._store, self._index, query, {}), *noted]))

    def rename(self, name: str) -> None:
        if not checked_text(name, "name").strip():
            raise SearchAppError("A session's name cannot be empty.")
        self._store.sessions.rename(self.id, name.strip())

    def next_round(self, limit: int = 10, *, after: int | None = None, fresh: bool = False) -> Page:
        """The best unmarked documents.

        With `after`, a round is served only if that one is the latest, so that a repeated request gets
        the same page. With `fresh`, documents that were shown and left unmarked come last.
        """
        served = self._serve(limit, after, fresh=bool(fresh), explain=True)
        return round_page(*served) if served else self.page()

    def advance(self, limit: int = 10, *, after: int | None = None, fresh: bool = False) -> int:
        """The same as `next_round`, for a caller who asks for the `page` later. Returns its number."""
        served = self._serve(limit, after, fresh=bool(fresh), explain=True)
        return served[0] if served else self.rounds

    def next_ids(self, limit: int = 10) -> list[str]:
        """The same round as `next_round`, without the cost of snippets and words: for simulations."""
        served = self._serve(limit, None, fresh=False, explain=False)
        return [hit.document for hit in served[1].hits] if served else []

    def preview(self, limit: int) -> list[ServedHit]:
        """What a round would serve now. Nothing is logged."""
        return Round(self.journal.clusters()).serve(limit, fresh=False, explain=False).hits

    def _serve(
        self, limit: int, after: int | None, *, fresh: bool, explain: bool
    ) -> tuple[int, Served, SessionClusters] | None:
        """None if a round has been served since that one."""
        latest = math.inf if after is None else checked_count(after, "after", 0, 10**9)
        with self.journal.serving:
            if after is not None and self.rounds > latest:
                return None
            checked_count(limit, "limit", highest=MAX_ROUND)
            clusters = self.journal.clusters()
            served = Round(clusters).serve(limit, fresh=fresh, explain=explain)
            with self.journal.changing(Author()) as change:
                if len(change.state.pages) > latest:  # by another process
                    return None
                change.events.append(served)
        return len(change.state.pages) + 1, served, clusters

    def page(self, number: int | None = None) -> Page:
        """A round that was served, the latest by default, with the marks that its hits have now."""
        clusters = self.journal.clusters()
        pages = clusters.state.pages
        number = len(pages) if number is None else number
        if not isinstance(number, int) or not 1 <= number <= len(pages):
            raise NotFoundError("This session has no round %(number)s.", number=number)
        return round_page(number, pages[number - 1], clusters)

    def hits(self, ids: Iterable[str]) -> list[Hit]:
        """Any documents as this session shows them, with their marks and notes."""
        clusters = self.journal.clusters()
        shown = self._store.works.shown_as(ids := checked_texts(ids, "ids"))
        served = [
            clusters.state.served.get(work) or ServedHit(work, 0, (0, PASSAGE_BYTES))
            for work in dict.fromkeys(shown[id_] for id_ in ids if id_ in shown)
        ]
        return session_hits(served, clusters)

    def mark(
        self,
        document_id: str,
        mark: Mark | str | None,
        *,
        reason: str | None = None,
        origin: Origin | None = None,
    ) -> None:
        """Set a mark, or with None take it away. An irrelevant one keeps its `reason` until given another."""
        self.mark_many({checked_texts([document_id], "id")[0]: mark}, reason=reason, origin=origin)

    def mark_many(
        self,
        marks: Mapping[str, Mark | str | None],
        *,
        reason: str | None = None,
        origin: Origin | None = None,
        only_unmarked: bool = False,
    ) -> None:
        """All or none, as one action to undo. The origin of a served document's mark is `RANKED`."""
        if not isinstance(marks, Mapping):
            raise SearchAppError("“marks” must map document ids to marks.")
        given = (None if mark is None else checked_mark(mark) for mark in marks.values())
        checked = dict(zip(checked_texts(marks.keys(), "id"), given, strict=True))
        reasons = {id_: checked_reason(reason, mark) for id_, mark in checked.items() if reason is not None}
        with self.journal.changing(self.author, checked) as change:
            change.mark(checked, reasons, origin, only_unmarked=only_unmarked)

    def marks_of(self, ids: Iterable[str]) -> dict[str, Mark | None]:
        """The mark that holds for each of these records, and for the other copies of their works."""
        return {record: marking.mark if marking else None for record, marking in self._markings_of(ids)}

    def reasons_of(self, ids: Iterable[str]) -> dict[str, str]:
        """In the same way, for those that have one."""
        return {record: each.reason for record, each in self._markings_of(ids) if each and each.reason}

    def _markings_of(self, ids: Iterable[str]) -> list[tuple[str, Marking | None]]:
        state, grouping = self.journal.grouped(ids := checked_texts(ids, "ids"))
        return [(record, grouping.marking(state, id_)) for id_ in ids for record in grouping.records(id_)]

    def note(self, document_id: str, text: str, *, seen: str | None = None) -> str:
        """Write over the note as it was `seen`, or else over one's own. Returns the note as it stands.

        What someone else has written meanwhile is kept beside the text.
        """
        [record] = checked_texts([document_id], "id")
        with self.journal.changing(self.author, [record]) as change:
            current = change.grouping.note(change.state, record)
            # Notes that were put together may be longer than one, and must still be open to editing.
            checked_text(text, "note", max(MAX_NOTE_LENGTH, len(current)))
            if change.is_repeat:
                return current
            return change.note(record, text, seen if seen is None else checked_text(seen, "seen", 10**7))

    def take_in(
        self, marks: Mapping[str, Mark], notes: Mapping[str, str], reasons: Mapping[str, str] | None = None
    ) -> dict[str, Mark]:
        """Marks and notes from elsewhere, as one action. Returns the marks that were kept instead.

        It replaces nothing, except that a second reader's file replaces the marks of their earlier files.
        """
        marks = {id_: checked_mark(mark) for id_, mark in marks.items()}
        is_second = self.readers.first != self.id
        with self.journal.changing(self.author, [*marks, *notes]) as change:
            again = {id_: mark for id_, mark in marks.items() if is_second and change.is_imported(id_)}
            change.mark(again, dict.fromkeys(again, "") | dict(reasons or {}), Origin.IMPORTED)
            others = {id_: mark for id_, mark in marks.items() if id_ not in again}
            kept = change.mark(others, reasons or {}, Origin.IMPORTED, only_unmarked=True)
            for record, text in notes.items():
                change.note(record, text, "", imported=True)
        return kept

    @property
    def last_action(self) -> Undoable | None:
        """What `undo` would take back."""
        state, grouping = self.journal.grouped()
        position = state.last_action(self.author.actor)
        return None if position is None else undoable(position, state.actions[position], state, grouping)

    def undo(self) -> list[str]:
        """Take back one's own last action. Returns the ids of the documents that it marked."""
        undone = self.take_back()
        return undone.documents if undone else []

    def take_back(self, only: Subject | None = None) -> Undoable | None:
        """The same as `undo`, saying what it was. With `only`, an action of another kind is refused."""
        _, grouping = self.journal.grouped()
        with self.journal.changing(self.author) as change:
            state = change.state
            if earlier := state.requests.get(self.author):
                return undoable(*earlier, state, grouping)
            if (position := state.last_action(self.author.actor)) is None:
                return None
            action = undoable(position, state.actions[position], state, grouping)
            if only and action.subject is not only:
                raise SearchAppError("That is no longer your last action, so nothing was undone.")
            change.events.append(events.Undid(position))
        return action


def _included_by(session_of: Callable[[str], Session], session_id: str) -> frozenset[str] | None:
    with suppress(NotFoundError):
        return frozenset(session_of(session_id).readers.included())
    return None
