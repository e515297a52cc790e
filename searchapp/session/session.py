"""The public face of a session: mark, steer, and ask for the next round."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace

from searchapp.checks import (
    MAX_NOTE_LENGTH,
    checked_count,
    checked_filters,
    checked_mark,
    checked_text,
    checked_texts,
)
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Cluster, Filters, Hit, Mark, Origin, Page, SessionSummary
from searchapp.retrieval.index import Index
from searchapp.retrieval.snapshot import Scope
from searchapp.session.journal import Journal
from searchapp.session.log import Marking, Served, ServedHit, State
from searchapp.session.pages import round_page, session_hits
from searchapp.session.rounds import Round
from searchapp.session.subtopics import Subtopic, Subtopics
from searchapp.store import Store
from searchapp.store.documents import unknown
from searchapp.store.sessions import Event
from searchapp.text.passages import PASSAGE_BYTES
from searchapp.text.query import parse

MAX_QUERIES = 50
MAX_ROUND = 1000


class Session:
    """Every change is on disk when its method returns. Safe to share between threads."""

    def __init__(self, session_id: str, store: Store, index: Index) -> None:
        self.id = session_id
        self._store, self._index = store, index
        self.journal = Journal(session_id, store, index)

    @property
    def state(self) -> State:
        """Everything that the log says. Read it; do not change it."""
        return self.journal.state()

    @property
    def name(self) -> str:
        return self._store.sessions.describe(self.id)[0]

    @property
    def query(self) -> str:
        """The first query, or nothing if the session began from examples."""
        return next(iter(self.state.queries), "")

    @property
    def queries(self) -> list[str]:
        return list(self.state.queries)

    @property
    def marks(self) -> dict[str, Mark]:
        """By document id, in the order made."""
        return {document: marking.mark for document, marking in self.state.markings.items()}

    @property
    def notes(self) -> dict[str, str]:
        return {document: note for document, note in self.state.notes.items() if note}

    @property
    def rounds(self) -> int:
        return len(self.state.pages)

    @property
    def clusters(self) -> list[Cluster]:
        return self.journal.clusters(self.journal.subtopics())

    def summary(self) -> SessionSummary:
        (name, created), state = self._store.sessions.describe(self.id), self.state
        marks = [marking.mark for marking in state.markings.values() if marking.mark is not Mark.SKIP]
        relevant, updated = sum(mark.is_relevant for mark in marks), max(state.updated, created)
        return SessionSummary(
            self.id, name, self.query, created, updated, len(state.pages), len(marks), relevant
        )

    def history(self) -> list[Marking]:
        """The standing marks, in the order made."""
        return list(self.state.markings.values())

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
            number, served, subtopics = self._serve(limit, fresh=bool(fresh), explain=True)
        return round_page(number, served, subtopics, self.journal.clusters(subtopics), self._store)

    def next_ids(self, limit: int = 10) -> list[str]:
        """The same round as `next_round`, without the cost of snippets and words: for simulations."""
        with self.journal.serving:
            return [hit.document for hit in self._serve(limit, fresh=False, explain=False)[1].hits]

    def preview(self, limit: int) -> list[ServedHit]:
        """What a round would serve now. Nothing is logged."""
        return Round(self.journal.subtopics(), self._store).serve(limit, fresh=False, explain=False).hits

    def _serve(self, limit: int, *, fresh: bool, explain: bool) -> tuple[int, Served, Subtopics]:
        checked_count(limit, "limit", highest=MAX_ROUND)
        subtopics = self.journal.subtopics()
        served = Round(subtopics, self._store).serve(limit, fresh=fresh, explain=explain)
        with self.journal.changing() as (state, events):
            events.append(Event("page", vars(served) | {"hits": [vars(hit) for hit in served.hits]}))
        return len(state.pages) + 1, served, subtopics

    def page(self, number: int | None = None) -> Page:
        """A round that was served, the latest by default, with the marks that its hits have now."""
        subtopics = self.journal.subtopics()
        pages = subtopics.state.pages
        number = len(pages) if number is None else number
        if not isinstance(number, int) or not 1 <= number <= len(pages):
            raise NotFoundError("This session has no round %(number)s.", number=number)
        return round_page(number, pages[number - 1], subtopics, self.journal.clusters(subtopics), self._store)

    def hits(self, ids: Iterable[str]) -> list[Hit]:
        """Any documents as this session shows them, with their marks and notes."""
        subtopics = self.journal.subtopics()
        known = subtopics.state.served
        served = [
            known.get(id_) or ServedHit(id_, 0, (0, PASSAGE_BYTES)) for id_ in checked_texts(ids, "ids")
        ]
        return session_hits(served, subtopics, self.journal.clusters(subtopics), self._store)

    def mark(self, document_id: str, mark: Mark | str | None, *, origin: Origin | None = None) -> None:
        """Set a mark, or with None take it away."""
        self.mark_many({checked_texts([document_id], "id")[0]: mark}, origin=origin)

    def mark_many(self, marks: Mapping[str, Mark | str | None], *, origin: Origin | None = None) -> None:
        """All or none, as one action to undo. The origin of a served document's mark is `RANKED`."""
        checked = {id_: None if mark is None else checked_mark(mark) for id_, mark in marks.items()}
        self._check_known(checked)
        with self.journal.changing() as (state, events):
            for document, mark in checked.items():
                old = state.markings.get(document)
                if mark != (old.mark if old else None):
                    source = origin or (Origin.RANKED if document in state.served else Origin.CHOSEN)
                    details = {
                        "document": document,
                        "mark": mark,
                        "origin": source,
                        "continues": bool(events),
                    }
                    events.append(Event("mark", details))

    def _check_known(self, ids: Iterable[str]) -> None:
        """What the session has shown is not looked up, so it can be marked while a cluster is down."""
        state = self.state
        if new := [id_ for id_ in ids if id_ not in state.markings and id_ not in state.served]:
            known = self._store.documents.numbers(new)
            if missing := [id_ for id_ in new if id_ not in known]:
                raise unknown(missing[0])

    def undo(self) -> list[str]:
        """Take back the last action that changed marks. Returns the ids of its documents."""
        with self.journal.changing() as (state, events):
            events += [Event("undo", {})] if state.replaced else []
        return list(state.replaced[-1]) if state.replaced else []

    def note(self, document_id: str, text: str) -> None:
        self._check_known(checked_texts([document_id], "id"))
        self.journal.append("note", document=document_id, text=checked_text(text, "note", MAX_NOTE_LENGTH))

    def add_query(self, query: str) -> None:
        """Its matches get half of the next page. Marks are kept."""
        self._index.snapshot().count(Scope(parse(query).tree))  # refuses now what could not be answered later
        if not (query := query.strip()):
            raise SearchAppError("The query has no words to search for.")
        with self.journal.changing() as (state, events):
            if len(state.queries) >= MAX_QUERIES:
                raise SearchAppError("A session can hold %(limit)d queries at most.", limit=MAX_QUERIES)
            events += [] if query in state.queries else [Event("query", {"text": query})]

    def remove_query(self, query: str) -> None:
        with self.journal.changing() as (state, events):
            if query not in state.queries:
                raise NotFoundError("This session has no query %(query)r.", query=query)
            events.append(Event("unquery", {"text": query}))

    def set_filters(self, filters: Filters) -> None:
        """They hold in every later round, and say nothing about relevance."""
        self.journal.append("set", filters=checked_filters(filters))

    def set_highlight_words(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        """The user's own words to look out for. They do not change the ranking."""
        words = {
            "include_words": checked_texts(include, "include"),
            "exclude_words": checked_texts(exclude, "exclude"),
        }
        if max(map(len, words.values())) > 200:
            raise SearchAppError("Up to %(limit)d words of each kind can be highlighted.", limit=200)
        self.journal.append("set", **words)

    def strike_word(self, word: str, struck: bool = True) -> None:
        """Stop counting a word for or against any document, or count it again."""
        word = checked_text(word, "word").strip()
        with self.journal.changing() as (state, events):
            words = [other for other in state.struck if other != word] + ([word] if struck and word else [])
            events.append(Event("set", {"struck": words}))

    def rename_cluster(self, cluster_id: str, label: str) -> None:
        """An empty label brings back the automatic one."""
        self._steer([cluster_id], label=checked_text(label, "label").strip() or None)

    def mute_cluster(self, cluster_id: str, muted: bool = True) -> None:
        """Its marks stand, but documents like them go to the back."""
        self._steer([cluster_id], muted=bool(muted), boosted=False)

    def boost_cluster(self, cluster_id: str, boosted: bool = True) -> None:
        self._steer([cluster_id], boosted=bool(boosted), muted=False)

    def merge_clusters(self, cluster_ids: Sequence[str]) -> None:
        """The result keeps the steering of the first."""
        if len(set(ids := checked_texts(cluster_ids, "clusters"))) < 2:
            raise SearchAppError("Choose two or more clusters to merge.")
        self._steer(ids)

    def focus_cluster(self, cluster_id: str | None) -> None:
        """Draw every result from this cluster alone, or with None from all again."""
        self.journal.append("set", focus=[] if cluster_id is None else self._subtopic(cluster_id).members)

    def _subtopic(self, cluster_id: str) -> Subtopic:
        """By any member, so that an id still works after its cluster has merged with an older one."""
        for subtopic in self.journal.subtopics().all:
            if cluster_id in subtopic.members:
                return subtopic
        raise NotFoundError("This session has no cluster %(id)r.", id=cluster_id)

    def _steer(self, cluster_ids: Sequence[str], **changes: str | bool | None) -> None:
        subtopics = [self._subtopic(cluster_id) for cluster_id in cluster_ids]
        members = list(dict.fromkeys(member for subtopic in subtopics for member in subtopic.members))
        details = asdict(replace(subtopics[0].steering, members=members)) | changes
        del details["position"]
        self.journal.append("steer", **details)
