"""A collection's sessions: start, find, copy, delete, and recall those like a new query."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from itertools import count
from weakref import WeakValueDictionary

import numpy as np
from scipy import sparse

from searchapp.checks import checked_text, checked_texts
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Filters, Mark, Origin, SessionSummary
from searchapp.retrieval.base import Index, Scope
from searchapp.retrieval.facets import session_filters
from searchapp.scoring.weights import QUERY_WEIGHTS, tf_idf
from searchapp.session import stored
from searchapp.session.events import (
    Action,
    Author,
    Began,
    Copied,
    Event,
    Highlighted,
    Marked,
    QueryAdded,
    Steered,
)
from searchapp.session.listings import Listings
from searchapp.session.session import Session
from searchapp.store import Store
from searchapp.text.query import hard_constraints
from searchapp.text.query_parser import parse

RESEMBLANCE = 0.45  # the cosine from which two queries count as alike
_NAME_LENGTH = 80

_parsed = lru_cache(4096)(parse)


class Sessions:
    """The part of a `Collection` that keeps its sessions."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        # One object for each session in use, so that its state and clusters need not be read again.
        self._in_use: WeakValueDictionary[str, Session] = WeakValueDictionary()
        self._recent_session = lru_cache(maxsize=64)(self._open_session)
        self._listings = Listings(store, self._open_session, self._recent_session)

    def _open_session(self, session_id: str) -> Session:
        session = Session(session_id, self._store, self._index, self._recent_session)
        return self._in_use.setdefault(session_id, session)

    def session(self, session_id: str) -> Session:
        self._store.sessions.describe(session_id)
        return self._recent_session(str(session_id))

    def _given(self, session: str | Session) -> Session:
        """A session is given in place of its id when it is paused, or acts as someone."""
        return session if isinstance(session, Session) else self.session(session)

    def sessions(self) -> list[SessionSummary]:
        """The most recently used first. Those that are `blind` come without their counts."""
        return [listing.summary for listing in self._listings.all()]

    def marking_together(self) -> AbstractContextManager[object]:
        """A block for marks alone, in any sessions. It saves all or none as it ends, in one write."""
        return self._store.database.transaction()

    def _annotated_ids(self) -> set[str]:
        """The records that hold a standing mark or a note in any session."""
        ids: set[str] = set()
        for session_id in self._store.sessions.ids():
            with suppress(NotFoundError):  # deleted meanwhile
                state = self._open_session(session_id).journal.state()
                ids.update(state.markings, state.notes)
        return ids

    def start_session(
        self,
        query: str | None = "",
        relevant: Iterable[str] = (),
        irrelevant: Iterable[str] = (),
        *,
        name: str | None = None,
        filters: Filters | None = None,
        like: str | None = None,
        covariance: str = "diagonal",
        actor: str = "",
    ) -> Session:
        """`like` is the id of an earlier session whose clusters to start from."""
        query = "" if query is None else query
        if covariance not in ("diagonal", "full"):
            raise SearchAppError("The covariance is diagonal or full.")
        marks = dict.fromkeys(checked_texts(relevant or (), "relevant"), Mark.RELEVANT)
        for document in checked_texts(irrelevant or (), "irrelevant"):
            if marks.setdefault(document, Mark.IRRELEVANT) is Mark.RELEVANT:
                raise SearchAppError("%(id)r cannot be both relevant and irrelevant.", id=document)
        examples = [self._store.documents.get(document) for document in marks]
        opening = self._opening(query, filters, covariance, from_examples=bool(marks))
        opening += self._inheritance(self.session(like)) if like is not None else []
        if len(opening) == 1 and not marks:
            raise SearchAppError("A session starts from a query, from examples or from both.")
        names = [checked_text(name or "", "name"), query, *(e.title or e.text for e in examples[:1])]
        marked = ([Marked(document, mark, Origin.CHOSEN)] for document, mark in marks.items())
        return self._create_session(names, actor, opening, *marked)

    def session_begun(self, query: str, *, actor: str, since: float) -> Session | None:
        """The first session that this actor has begun from this search since then."""
        for session_id in self._store.sessions.ids(since):
            with suppress(NotFoundError):  # deleted meanwhile
                match self._open_session(session_id).journal.state().opening:
                    # A copy is made later than it began.
                    case Action([Began(search=search), *_], author, [time, *_]) if time >= since:
                        if (search, author.actor) == (query.strip(), actor):
                            return self.session(session_id).acting_as(actor)
        return None

    def session_for_search(
        self, query: str, filters: Filters | None, *, name: str = "", actor: str, since: float
    ) -> Session:
        """One session for a search that was opened at `since`, however often its page asks for one."""
        opening = self._opening(query, filters, "diagonal", from_examples=False)
        with self._store.database.transaction():  # another process may be asked at the same moment
            begun = self.session_begun(query, actor=actor, since=since)
            return begun or self._create_session([query, name], actor, opening)

    def _opening(
        self, query: str, filters: Filters | None, covariance: str, *, from_examples: bool
    ) -> list[Event]:
        snapshot = self._index.snapshot()
        for condition in (tree := snapshot.parse(query).tree, hard_constraints(tree)):
            snapshot.count(Scope(condition))  # refuses now what could not be answered later
        query, filters = query.strip(), session_filters(self._store, self._index, filters)
        began = Began(covariance, filters, snapshot.last_number, None if from_examples else query)
        return [began, QueryAdded(query)] if query else [began]

    def _same_question(self, earlier: Session, *, limited: bool) -> list[Event]:
        """An opening with its queries, criteria and highlighted words and, if `limited`, its filters."""
        state, last_number = earlier.journal.state(), self._index.snapshot().last_number
        return [
            Began(state.covariance, state.filters if limited else {}, last_number),
            *(QueryAdded(query, narrows=limited and query in state.narrowing) for query in state.queries),
            Highlighted(state.include_words, state.exclude_words),
            state.criteria,
            state.aim,
        ]

    def _create_session(self, names: Iterable[str], actor: str, *actions: Sequence[Event]) -> Session:
        name = next((" ".join(text.split())[:_NAME_LENGTH] for text in names if text.strip()), "…")
        author = Author(checked_text(actor, "actor"))
        log = [event for events in actions for event in stored.write(Action(events, author))]
        return self._recent_session(self._store.sessions.create(name, log)).acting_as(actor)

    def _inheritance(self, earlier: Session) -> list[Event]:
        """Its clusters, with their names. Its irrelevant marks answered another question, and stay behind."""
        clusters, events = earlier.journal.clusters(), list[Event]()
        for cluster in clusters.all:
            if not cluster.steering.muted:
                markings = (clusters.state.markings[member] for member in cluster.members)
                events += [Marked(marking.document, marking.mark, Origin.IMPORTED) for marking in markings]
                events.append(Steered(cluster.members, cluster.steering.label))
        return events

    def copy_session(self, session_id: str, name: str | None = None) -> Session:
        original = self.session(session_id)
        taken = set(self._store.sessions.heads().values())
        numbered = (f"{original.name} ({number})" for number in count(2))
        name = checked_text(name or next(free for free in numbered if free not in taken), "name")
        log = [*self._store.sessions.events(session_id), *stored.write(Action([Copied(original.id)]))]
        return self._recent_session(self._store.sessions.create(name, log))

    def delete_session(self, session_id: str) -> None:
        self._store.sessions.delete(session_id)
        self._listings.forget(session_id)

    def similar_sessions(self, query: str) -> list[SessionSummary]:
        """Sessions that found something with a query like this one, the most alike first."""
        fruitful = [listing for listing in self._listings.all() if listing.summary.relevant]
        asked = [(listing.summary, text) for listing in fruitful for text in listing.queries]
        if not asked:
            return []
        features = self._index.snapshot().features
        queries = features.of_queries([parse(query), *(_parsed(text) for _, text in asked)])
        counts, vocabulary = queries.counts, features.vocabulary
        columns, places = np.unique(counts.indices, return_inverse=True)  # of the vocabulary's millions
        counts = sparse.csr_array((counts.data, places, counts.indptr), (len(queries), len(columns)))
        rows = tf_idf(counts, vocabulary.idf[columns] * QUERY_WEIGHTS[vocabulary.kinds[columns]])
        # Shared words, or the same meaning: a dense cosine runs higher, so it counts from further up.
        by_words = (rows[1:] @ rows[[0]].T).toarray()[:, 0]
        alike = np.maximum(by_words, queries.vectors[1:] @ queries.vectors[0] - 0.3)
        order = np.argsort(-alike, kind="stable")
        return list(dict.fromkeys(asked[place][0] for place in order if alike[place] >= RESEMBLANCE))
