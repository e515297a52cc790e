"""Make a category of many works in one step, which can be undone and which overwrites no label."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import chain

from searchapp.categories.categories import Categories
from searchapp.checks import checked_count, checked_text, checked_texts
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Filters, Mark, Progress, no_progress
from searchapp.retrieval.base import Index
from searchapp.retrieval.facets import known_filters
from searchapp.retrieval.results import matching_ids
from searchapp.session import Session
from searchapp.store import Store
from searchapp.store.base import unknown
from searchapp.store.sqlite.labellings import Labelling
from searchapp.text.query_parser import MAX_QUERY_LENGTH
from searchapp.works import checked_label


class Labellings:
    """`changing` surrounds a change, and makes it searchable."""

    def __init__(
        self,
        store: Store,
        index: Index,
        categories: Categories,
        changing: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._store, self._index, self._categories, self._changing = store, index, categories, changing

    def add(
        self, label: str, ids: Iterable[str], *, rejected: Iterable[str] = (), train: bool = True
    ) -> Labelling:
        """Label those of these works that have no label. The `rejected` are known not to belong."""
        store, given, rejected = self._store, checked_texts(ids, "ids"), checked_texts(rejected, "rejected")
        with self._changing():
            label, shown = checked_label(store, label), store.works.shown_as(given)
            for id_ in (id_ for id_ in given if id_ not in shown):
                raise unknown(id_)
            if not (works := store.works.members(given)):
                raise SearchAppError("There are no documents to make a category of.")
            if not (free := self._undecided(works, label)):
                raise SearchAppError("You have decided the category of all these documents already.")
            with store.database.transaction():
                labelling = store.labellings.add(label, free, kept=len(works) - len(free))
                store.rejections.add(rejected, [label], labelling.id)
                store.links.unsettle(free)
        if train:
            self._categories.try_training()  # if it cannot, the labels are still of use
        return labelling

    def from_search(
        self, label: str, query: str, filters: Filters | None, limit: int | None, *, train: bool
    ) -> Labelling:
        query, filters = checked_text(query, "query", MAX_QUERY_LENGTH), known_filters(self._index, filters)
        if not (query.strip() or any(filters.values())):
            raise SearchAppError("Give a query or a filter to make a category of.")
        best = None if limit is None else checked_count(limit, "limit", 1, 10**8)
        return self.add(label, matching_ids(self._store, self._index, query, filters)[:best], train=train)

    def from_session(self, label: str, session: Session, cluster: str | None, *, train: bool) -> Labelling:
        marks = session.marks.items()
        found = session.cluster(cluster).members if cluster else [i for i, mark in marks if mark.is_relevant]
        rejected = [id_ for id_, mark in marks if mark is Mark.IRRELEVANT]
        return self.add(label, [*self._store.works.numbers(found)], rejected=rejected, train=train)

    def undo(self, labelling_id: int, *, progress: Progress = no_progress) -> Labelling:
        """The classifier forgets it too. Labels that were given since, one by one, stay."""
        store, wanted = self._store, checked_count(labelling_id, "labelling", 1, 2**62)
        with self._changing(), store.database.transaction():
            if not (labelling := next((each for each in self.list() if each.id == wanted), None)):
                raise NotFoundError("That has been undone already.")
            store.links.unsettle(store.works.shown_as(store.labellings.remove(wanted)).values())
        if self._categories.report() and not self._categories.try_training(progress):
            self._categories.clear()
        return labelling

    def _undecided(self, works: list[list[str]], label: str) -> list[str]:
        """The shown records of those with no label, unless the user has withheld this one."""
        store, records = self._store, [*chain(*works)]
        decided = {id_ for id_, standing in store.documents.standings(records).items() if standing.label}
        decided |= store.labels.chosen(records).keys()
        decided |= {id_ for id_, labels in store.rejections.all().items() if label in labels}
        return [work[0] for work in works if decided.isdisjoint(work)]

    def list(self) -> list[Labelling]:
        """The latest first."""
        return self._store.labellings.all()
