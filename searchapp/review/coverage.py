"""What has been read of the documents that a session covers, and which of it says anything about the rest."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from searchapp.records import Mark, Origin
from searchapp.retrieval.base import Scope
from searchapp.session.clusters import SessionClusters
from searchapp.session.log import Marking, PageConditions


class Place(NamedTuple):
    """In the order of reading: a position in the log, and a rank on the page there."""

    position: int
    rank: int = 0
    page: int | None = None


class Judgement(NamedTuple):
    """`ranked` if every document that is still unread could have been served in its stead."""

    place: Place
    relevant: bool
    ranked: bool


class Coverage:
    """The `covered` documents are `judged`, `skipped` or `unmarked`. No round offers a skipped one again."""

    def __init__(self, clusters: SessionClusters) -> None:
        self.clusters, self.snapshot, self.store = clusters, clusters.snapshot, clusters.store
        self.state, self.conditions = clusters.state, clusters.state.conditions
        self.scope = self.conditions.constraints.scope
        self.covered = self.snapshot.count(self.scope)
        marked = self.among(clusters.marked, self.scope)
        self.judged = {n: m for n, m in clusters.marked.items() if m.mark is not Mark.SKIP and n in marked}
        self.skipped = marked - self.judged.keys()
        self.unread, self.unmarked = self.covered - len(self.judged), self.covered - len(marked)
        self.unread_scope = replace(self.scope, without=self.judged.keys())
        self._unmarked = replace(self.scope, without=marked)
        self._relevant = {clusters.marked[number].document for number in clusters.relevant}

    def among(self, numbers: Collection[int], scope: Scope) -> set[int]:
        return set(self.snapshot.listed(replace(scope, among=numbers), len(numbers)))

    def first_ids(self, scope: Scope, limit: int = 100) -> list[str]:
        return list(self.store.documents.ids(self.snapshot.listed(scope, limit)).values())

    def arrived_after(self, last_number: int) -> Scope:
        """The unmarked documents that were added later."""
        return replace(self._unmarked, after=last_number)

    def is_steered(self, conditions: PageConditions) -> bool:
        """A cluster whose members are no longer relevant steers nothing."""
        return not self._relevant.isdisjoint(conditions.steered)

    @cached_property
    def judgements(self) -> list[Judgement]:
        """In the order served, not marked: "the rest of this page is irrelevant" would make a false run."""
        return sorted(self._judgements(), key=lambda judgement: judgement.place[:2])

    @cached_property
    def passed_over(self) -> list[str]:
        """The documents that were shown above a later mark and have none themselves."""
        last = max((j.place[:2] for j in self.judgements if j.place.page is not None), default=(0, 0))
        unmarked = self.state.served.keys() - self.state.markings.keys()
        return [document for document in unmarked if self._places[document][0][:2] < last]

    @cached_property
    def _places(self) -> dict[str, list[Place]]:
        places: dict[str, list[Place]] = {}
        for page, (served, occasion) in enumerate(zip(self.state.pages, self.state.occasions, strict=True)):
            for rank, hit in enumerate(served.hits):
                places.setdefault(hit.document, []).append(Place(occasion.position, rank, page))
        return places

    def _place(self, marking: Marking) -> Place:
        if marking.origin is Origin.RANKED:
            for place in reversed(self._places.get(marking.document, ())):
                if place.position < marking.position:
                    return place
        return Place(marking.position)

    def _judgements(self) -> Iterator[Judgement]:
        snapshot, pages = self.snapshot, self.state.pages

        @cache
        def nothing_since(last_number: int) -> bool:
            return last_number >= snapshot.last_number or not snapshot.count(self.arrived_after(last_number))

        @cache
        def open_to_all(conditions: PageConditions) -> bool:
            if self.is_steered(conditions):
                return False
            return conditions.constraints == self.conditions.constraints or (
                snapshot.count(replace(self._unmarked, within=conditions.constraints.scope)) == self.unmarked
            )

        fair = [
            nothing_since(served.last_number) and open_to_all(conditions)
            for served, (_, conditions) in zip(pages, self.state.occasions, strict=True)
        ]
        for marking in self.judged.values():
            place = self._place(marking)
            yield Judgement(place, marking.mark.is_relevant, place.page is not None and fair[place.page])
