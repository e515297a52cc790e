"""The public face of a session: mark, steer, and ask for the next round."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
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
from searchapp.records import Cluster, Filters, Hit, Mark, Origin, Page, SessionSummary
from searchapp.retrieval.base import Index, Scope
from searchapp.retrieval.facets import all_values, holding, known_filters
from searchapp.retrieval.results import matching_ids
from searchapp.session import events
from searchapp.session.actions import Subject, Undoable, undoable
from searchapp.session.agreement import AgreedDecision
from searchapp.session.clusters import SessionCluster, SessionClusters
from searchapp.session.events import Author, Served, ServedHit, Steered
from searchapp.session.explanations import session_hits
from searchapp.session.journal import Journal
from searchapp.session.log import Marking, State
from searchapp.session.one_at_a_time import OneAtATime
from searchapp.session.readers import Readers
from searchapp.session.round import Round, round_page
from searchapp.store import Store
from searchapp.text.analyzer import PASSAGE_BYTES
from searchapp.text.folding import fold
from searchapp.text.query import EVERYTHING, Node, hard_constraints, plain_words

MAX_QUERIES = 50
MAX_ROUND = 1000
MAX_REASONS = 30


class Session:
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
    def query(self) -> str:
        """The first query, or nothing if the session began from examples."""
        return next(iter(self.queries), "")

    @property
    def queries(self) -> list[str]:
        return list(self.journal.state().queries)

    @property
    def narrowing(self) -> dict[str, bool]:
        """The queries that have exclusions or field conditions, and whether those hold in every round."""
        state = self.journal.state()
        able = (query for query in state.queries if hard_constraints(self._tree(query)) != EVERYTHING)
        return {query: query in state.narrowing for query in able}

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

    @property
    def criteria(self) -> events.Criteria:
        return self.journal.state().criteria

    def set_criteria(self, text: str, reasons: Sequence[str] = ()) -> None:
        """What is to be included, and the reasons on offer for excluding. They hold for every reader."""
        tidied = (checked_reason(reason, Mark.IRRELEVANT) for reason in checked_texts(reasons, "reasons"))
        if len(listed := list(dict.fromkeys(filter(None, tidied)))) > MAX_REASONS:
            raise SearchAppError("A session can list %(limit)d reasons at most.", limit=MAX_REASONS)
        criteria = events.Criteria(checked_text(text, "criteria", MAX_NOTE_LENGTH).strip(), listed)
        with self._store.database.transaction():
            for reader in (self.readers.first, *self.readers.seconds):
                self.readers.journal(reader).append(Author(), criteria)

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

    @property
    def filters(self) -> Filters:
        return dict(self.journal.state().filters)

    @property
    def struck_words(self) -> list[str]:
        return list(self.journal.state().struck)

    @property
    def highlight_words(self) -> dict[str, list[str]]:
        """Those to "include", and those to "exclude"."""
        state = self.journal.state()
        return {"include": list(state.include_words), "exclude": list(state.exclude_words)}

    def served_ids(self) -> list[list[str]]:
        """What each round showed, of the works that the collection still holds."""
        return [[hit.document for hit in page.hits] for page in self.state.pages]

    @property
    def clusters(self) -> list[Cluster]:
        return self.journal.clusters().described

    def summary(self) -> SessionSummary:
        (name, created), state = self._store.sessions.describe(self.id), self.state
        marks = [marking.mark for marking in state.markings.values() if marking.mark is not Mark.SKIP]
        relevant, updated = sum(mark.is_relevant for mark in marks), max(state.updated, created)
        rounds = len(state.pages)
        return SessionSummary(self.id, name, self.query, created, updated, rounds, len(marks), relevant)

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
        with self.journal.serving:
            if after is not None and checked_count(after, "after", 0, 10**9) < self.rounds:
                return self.page()
            number, served, clusters = self._serve(limit, fresh=bool(fresh), explain=True)
        return round_page(number, served, clusters)

    def advance(self, limit: int = 10, *, after: int | None = None, fresh: bool = False) -> int:
        """The same as `next_round`, for a caller who asks for the `page` later. Returns its number."""
        with self.journal.serving:
            if after is not None and checked_count(after, "after", 0, 10**9) < self.rounds:
                return self.rounds
            return self._serve(limit, fresh=bool(fresh), explain=True)[0]

    def next_ids(self, limit: int = 10) -> list[str]:
        """The same round as `next_round`, without the cost of snippets and words: for simulations."""
        with self.journal.serving:
            return [hit.document for hit in self._serve(limit, fresh=False, explain=False)[1].hits]

    def preview(self, limit: int) -> list[ServedHit]:
        """What a round would serve now. Nothing is logged."""
        return Round(self.journal.clusters()).serve(limit, fresh=False, explain=False).hits

    def _serve(self, limit: int, *, fresh: bool, explain: bool) -> tuple[int, Served, SessionClusters]:
        checked_count(limit, "limit", highest=MAX_ROUND)
        clusters = self.journal.clusters()
        served = Round(clusters).serve(limit, fresh=fresh, explain=explain)
        with self.journal.changing(Author()) as change:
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
        state, grouping = self.journal.grouped(ids := checked_texts(ids, "ids"))
        markings = ((grouping.records(id_), grouping.marking(state, id_)) for id_ in ids)
        return {record: marking.mark if marking else None for work, marking in markings for record in work}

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
        """Marks and notes from elsewhere, as one action that replaces nothing. Returns the marks kept."""
        marks = {record: checked_mark(mark) for record, mark in marks.items()}
        with self.journal.changing(self.author, [*marks, *notes]) as change:
            kept = change.mark(marks, reasons or {}, Origin.IMPORTED, only_unmarked=True)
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

    def _tree(self, query: str) -> Node:
        return self._index.snapshot().parse(query).tree

    def add_query(self, query: str) -> None:
        """Its matches get half of the next page. Marks are kept, and nothing leaves the session."""
        self._index.snapshot().count(Scope(self._tree(query)))  # refuses now what could not be answered later
        if not (query := query.strip()):
            raise SearchAppError("The query has no words to search for.")
        with self.journal.changing(self.author) as change:
            if query in change.state.queries:
                return
            if len(change.state.queries) >= MAX_QUERIES:
                raise SearchAppError("A session can hold %(limit)d queries at most.", limit=MAX_QUERIES)
            change.events.append(events.QueryAdded(query, narrows=False))

    def count_unread(self, query: str) -> int:
        """How many of its matches a round could still show."""
        return self._index.snapshot().count(
            Scope(self._tree(query), within=self.journal.clusters().remaining)
        )

    def narrow_by(self, query: str, narrows: bool = True) -> None:
        """Make the exclusions and field conditions of one of its queries hold in every round, or not."""
        self._index.snapshot().count(Scope(hard_constraints(self._tree(query))))
        with self.journal.changing(self.author) as change:
            _require_query(change.state, query)
            if narrows != (query in change.state.narrowing):
                change.events.append(events.QueryAdded(query, bool(narrows)))

    def remove_query(self, query: str) -> None:
        with self.journal.changing(self.author) as change:
            _require_query(change.state, query)
            change.events.append(events.QueryRemoved(query))

    def set_filters(self, filters: Filters) -> None:
        """They hold in every later round, and say nothing about relevance."""
        self.journal.append(self.author, events.Filtered(known_filters(self._index, filters)))

    def facet_values(self, name: str, containing: str = "", *, limit: int = 50) -> dict[str, int]:
        """Search among a facet's values, counted among the unmarked documents that are left."""
        counted, clusters = all_values(self._index, name), self.journal.clusters()
        return holding(clusters.snapshot.facets(clusters.remaining, counted).get(name, {}), containing, limit)

    def set_highlight_words(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        """The user's own words to look out for. They do not change the ranking."""
        words = checked_texts(include, "include"), checked_texts(exclude, "exclude")
        if max(map(len, words)) > 200:
            raise SearchAppError("Up to %(limit)d words of each kind can be highlighted.", limit=200)
        self.journal.append(self.author, events.Highlighted(*words))

    def strike_word(self, word: str, struck: bool = True) -> None:
        """Stop counting a word for or against any document, or count it again."""
        if word := checked_text(word, "word").strip():
            self.journal.append(self.author, events.WordStruck(word, bool(struck)))

    def steer_cluster(
        self,
        cluster_id: str,
        *,
        label: str | None = None,
        muted: bool | None = None,
        boosted: bool | None = None,
        focused: bool | None = None,
    ) -> None:
        """Several changes as one action. Muting ends a boost and a focus, and either of those ends it."""
        cluster, changes = self._cluster(cluster_id), list[events.Event]()
        steered = _together([cluster])
        if focused and (muted or steered.muted):
            muted = False
        if label is not None:
            steered = replace(steered, label=checked_text(label, "label").strip() or None)
        if (muted, boosted) != (None, None):
            steered = replace(steered, muted=bool(muted and not boosted), boosted=bool(boosted))
        if (label, muted, boosted) != (None, None, None):
            changes.append(steered)
        if focused is not None:
            changes.append(events.Focused(cluster.members if focused else []))
        self.journal.append(self.author, *changes)

    def rename_cluster(self, cluster_id: str, label: str) -> None:
        """An empty label brings back the automatic one."""
        self.steer_cluster(cluster_id, label=checked_text(label, "label"))

    def mute_cluster(self, cluster_id: str, muted: bool = True) -> None:
        """Its marks stand, but documents like them go to the back."""
        self.steer_cluster(cluster_id, muted=bool(muted))

    def boost_cluster(self, cluster_id: str, boosted: bool = True) -> None:
        self.steer_cluster(cluster_id, boosted=bool(boosted))

    def merge_clusters(self, cluster_ids: Sequence[str]) -> None:
        """The result keeps the first name that any was given, and any boost, unless the first is muted."""
        if len(set(ids := checked_texts(cluster_ids, "clusters"))) < 2:
            raise SearchAppError("Choose two or more clusters to merge.")
        self.journal.append(self.author, _together(list(map(self._cluster, ids))))

    def focus_cluster(self, cluster_id: str | None) -> None:
        """Draw every result from this cluster alone, or with None from all again."""
        if cluster_id is None:
            self.journal.append(self.author, events.Focused([]))
        else:
            self.steer_cluster(cluster_id, focused=True)

    def cluster(self, cluster_id: str) -> Cluster:
        clusters = self.journal.clusters()
        return clusters.by_member()[self._cluster(cluster_id, clusters).id]

    def cluster_left_by(self, document_id: str) -> Cluster | None:
        """The cluster that a document is in, or was in until its mark was changed, if any of it remains."""
        now, work = (
            self.journal.clusters().by_member(),
            self.journal.grouped([document_id])[1].work(document_id),
        )
        if work in now:
            return now[work]
        before = self.journal.supposing_mark(work, Mark.RELEVANT).clusters().all
        members = (member for cluster in before if work in cluster.members for member in cluster.members)
        return next((now[member] for member in members if member in now), None)

    def _cluster(self, cluster_id: str, among: SessionClusters | None = None) -> SessionCluster:
        """By any copy of any member, so that an id still works after a merge or a regrouping."""
        member = self.journal.grouped()[1].work(checked_text(cluster_id, "cluster"))
        for cluster in (among or self.journal.clusters()).all:
            if member in cluster.members:
                return cluster
        raise NotFoundError("This session has no cluster %(id)r.", id=cluster_id)


def _included_by(session_of: Callable[[str], Session], session_id: str) -> frozenset[str] | None:
    with suppress(NotFoundError):
        return frozenset(session_of(session_id).readers.included())
    return None


def _require_query(state: State, query: str) -> None:
    if query not in state.queries:
        raise NotFoundError("This session has no query %(query)r.", query=query)


def _together(clusters: Sequence[SessionCluster]) -> Steered:
    steerings = [cluster.steering for cluster in clusters]
    members = list(dict.fromkeys(member for cluster in clusters for member in cluster.members))
    label, muted = next((s.label for s in steerings if s.label), None), steerings[0].muted
    return Steered(members, label, muted, boosted=not muted and any(s.boosted for s in steerings))
