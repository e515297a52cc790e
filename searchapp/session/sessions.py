"""A collection's sessions: start, find, copy, delete, and recall those like a new query."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from searchapp.checks import checked_filters, checked_text, checked_texts
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.feedback.weighting import QUERY_WEIGHTS, tf_idf
from searchapp.records import Filters, Mark, Origin, SessionSummary
from searchapp.retrieval.index import Index
from searchapp.retrieval.snapshot import Scope
from searchapp.session.journal import events_since
from searchapp.session.session import Session
from searchapp.store import Store
from searchapp.store.sessions import Event
from searchapp.text.query import parse, standing

RESEMBLANCE = 0.45  # the cosine from which two queries count as alike
_NAME_LENGTH = 80


class _Listing(NamedTuple):
    """What lists need of a session, as of the `length` events of which the last came at `updated`."""

    summary: SessionSummary
    queries: list[str]
    length: int
    updated: float


class Sessions:
    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        # One object for each session in use, so that its state and clusters need not be read again.
        self._in_use: WeakValueDictionary[str, Session] = WeakValueDictionary()
        self._session = lru_cache(maxsize=64)(self._open)
        self._listed: dict[str, _Listing] = {}

    def _open(self, session_id: str) -> Session:
        return self._in_use.setdefault(session_id, Session(session_id, self._store, self._index))

    def get(self, session_id: str) -> Session:
        self._store.sessions.describe(session_id)
        return self._session(str(session_id))

    def summaries(self) -> list[SessionSummary]:
        return [listing.summary for listing in self._listings()]

    def annotated_ids(self) -> set[str]:
        """The records that hold a standing mark or a note in any session."""
        ids: set[str] = set()
        for session_id in self._store.sessions.ids():
            with suppress(NotFoundError):  # deleted meanwhile
                state = self._open(session_id).state
                ids.update(state.markings, (id_ for id_, note in state.notes.items() if note))
        return ids

    def _listings(self) -> list[_Listing]:
        """The most recently used first. Only a log that has changed is read again."""
        listed = {}
        for session_id in self._store.sessions.ids():
            with suppress(NotFoundError):  # deleted meanwhile
                listed[session_id] = self._listing(session_id)
        self._listed = listed
        return sorted(listed.values(), key=lambda listing: -listing.summary.updated)

    def _listing(self, session_id: str) -> _Listing:
        known = self._listed.get(session_id)
        if known and events_since(self._store, session_id, known.length, known.updated) == []:
            name, _ = self._store.sessions.describe(session_id)
            return known._replace(summary=replace(known.summary, name=name))
        session = self._open(session_id)  # past the cache, from which a long list would push those in use
        state = session.state
        return _Listing(session.summary(), state.queries, state.length, state.updated)

    def start(
        self,
        query: str,
        relevant: Iterable[str],
        irrelevant: Iterable[str],
        name: str | None,
        filters: Filters | None,
        like: str | None,
        covariance: str,
    ) -> Session:
        if covariance not in ("diagonal", "full"):
            raise SearchAppError("The covariance is diagonal or full.")
        for condition in (tree := parse(query).tree, standing(tree)):
            self._index.snapshot().count(Scope(condition))  # refuses now what could not be answered later
        marks = dict.fromkeys(checked_texts(relevant, "relevant"), Mark.RELEVANT)
        for document in checked_texts(irrelevant, "irrelevant"):
            if marks.setdefault(document, Mark.IRRELEVANT) is Mark.RELEVANT:
                raise SearchAppError("%(id)r cannot be both relevant and irrelevant.", id=document)
        examples = [self._store.documents.get(document) for document in marks]
        events = [Event("set", {"covariance": covariance, "filters": checked_filters(filters)})]
        events += [Event("query", {"text": query.strip()})] if query.strip() else []
        events += self._inheritance(self.get(like)) if like is not None else []
        events += [
            Event("mark", {"document": d, "mark": m, "origin": Origin.CHOSEN}) for d, m in marks.items()
        ]
        if len(events) == 1:
            raise SearchAppError("A session starts from a query, from examples or from both.")
        names = [checked_text(name or "", "name"), query, *(e.title or e.text for e in examples[:1]), "…"]
        name = next(" ".join(text.split())[:_NAME_LENGTH] for text in names if text.strip())
        return self._session(self._store.sessions.create(name, events))

    def _inheritance(self, earlier: Session) -> list[Event]:
        """Its clusters, with their names. Its irrelevant marks answered another question, and stay behind."""
        marks, events = earlier.marks, []
        for subtopic in earlier.journal.subtopics().all:
            if not subtopic.steering.muted:
                details = [
                    {"document": d, "mark": marks[d], "origin": Origin.IMPORTED} for d in subtopic.members
                ]
                events += [Event("mark", detail) for detail in details]
                events.append(Event("steer", {"members": subtopic.members, "label": subtopic.steering.label}))
        return events

    def copy(self, session_id: str, name: str | None) -> Session:
        original = self.get(session_id)
        name = checked_text(name or f"{original.name} (2)", "name")
        return self._session(self._store.sessions.create(name, self._store.sessions.events(session_id)))

    def delete(self, session_id: str) -> None:
        self._store.sessions.delete(session_id)

    def resembling(self, query: str) -> list[SessionSummary]:
        """Sessions that found something with a query like this one, the most alike first."""
        fruitful = [listing for listing in self._listings() if listing.summary.relevant]
        asked = [(listing.summary, text) for listing in fruitful for text in listing.queries]
        if not asked:
            return []
        snapshot = self._index.snapshot()
        queries = snapshot.query_features([parse(text) for text in [query, *(text for _, text in asked)]])
        rows = tf_idf(queries.counts, snapshot.vocabulary.idf * QUERY_WEIGHTS[snapshot.vocabulary.kinds])
        # Shared words, or the same meaning: a dense cosine runs higher, so it counts from further up.
        alike = np.maximum(
            (rows[1:] @ rows[[0]].T).toarray()[:, 0], queries.vectors[1:] @ queries.vectors[0] - 0.3
        )
        order = np.argsort(-alike, kind="stable")
        return list(dict.fromkeys(asked[place][0] for place in order if alike[place] >= RESEMBLANCE))
