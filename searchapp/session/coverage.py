"""What has been read of the documents that a session covers, and which of it says anything about the rest."""

from collections.abc import Collection, Mapping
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
    exploring: bool = False


class Judgement(NamedTuple):
    """`ranked` if every document that is still unread could have been served in its stead.

    It is `exploring` if that holds only within a blind spot.
    """

    number: int
    place: Place
    relevant: bool
    ranked: bool
    exploring: bool


class Coverage:
    """The `covered` documents are `judged`, `skipped` or `unmarked`. No round offers a skipped one again.

    What has been `decided` includes the documents that the filters now leave out.
    """

    def __init__(self, clusters: SessionClusters) -> None:
        self.clusters, self.snapshot, self.store = clusters, clusters.snapshot, clusters.store
        self.state, self.conditions = clusters.state, clusters.state.conditions
        self.scope = clusters.scope(self.conditions.constraints)
        self.covered = self.snapshot.count(self.scope)
        marked = self.among(clusters.marked, self.scope)
        self.decided = {n: m for n, m in clusters.marked.items() if m.mark is not Mark.SKIP}
        self.judged = {number: marking for number, marking in self.decided.items() if number in marked}
        self.skipped = marked - self.judged.keys()
        self.unread, self.unmarked = self.covered - len(self.judged), self.covered - len(marked)
        self.unread_scope = replace(self.scope, without=self.judged.keys())
        self.unmarked_scope = replace(self.scope, without=marked)
        self._relevant = {clusters.marked[number].document for number in clusters.relevant}

    def among(self, numbers: Collection[int], scope: Scope) -> set[int]:
        return set(self.snapshot.listed(replace(scope, among=numbers), len(numbers)))

    def first_ids(self, scope: Scope, limit: int = 100) -> list[str]:
        return list(self.store.documents.ids(self.snapshot.listed(scope, limit)).values())

    def arrived_after(self, last_number: int) -> Scope:
        """The unmarked documents that were added later."""
        return replace(self.unmarked_scope, after=last_number)

    def unseen_by(self, last_number: int, rewrites: int) -> list[Scope]:
        """The unmarked documents that were added after a page, and the others that were rewritten."""
        scopes = [self.arrived_after(last_number)] if last_number < self.snapshot.last_number else []
        if rewritten := {n for n in self.store.rewrites.since(rewrites) if n <= last_number}:
            scopes.append(replace(self.unmarked_scope, among=rewritten))
        return scopes

    def is_steered(self, conditions: PageConditions) -> bool:
        """A cluster whose members are no longer relevant steers nothing."""
        return not self._relevant.isdisjoint(conditions.steered)

    def in_reading_order(self, markings: Mapping[int, Marking]) -> list[tuple[Place, int]]:
        """As served, not as marked: "the rest of this page is irrelevant" would make a false run."""
        placed = ((self._place(marking), number) for number, marking in markings.items())
        return sorted(placed, key=lambda pair: pair[0][:2])

    @cached_property
    def judgements(self) -> list[Judgement]:
        judgements, fair_pages = [], self._fair_pages()
        for place, number in self.in_reading_order(self.judged):
            fair, relevant = place.page in fair_pages, self.judged[number].mark.is_relevant
            ranked, exploring = fair and not place.exploring, fair and place.exploring
            judgements.append(Judgement(number, place, relevant, ranked, exploring))
        return judgements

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
                places.setdefault(hit.document, []).append(
                    Place(occasion.position, rank, page, hit.exploring)
                )
        return places

    def _place(self, marking: Marking) -> Place:
        if marking.origin is Origin.RANKED:
            for place in reversed(self._places.get(marking.document, ())):
                if place.position < marking.position:
                    return place
        return Place(marking.position)

    def _fair_pages(self) -> set[int]:
        """Those that could have shown any document that is still unread."""
        snapshot, pages = self.snapshot, self.state.pages

        @cache
        def nothing_since(last_number: int, rewrites: int) -> bool:
            return not any(map(snapshot.count, self.unseen_by(last_number, rewrites)))

        @cache
        def open_to_all(conditions: PageConditions) -> bool:
            if self.is_steered(conditions):
                return False
            return conditions.constraints == self.conditions.constraints or (
                snapshot.count(self.unmarked_scope.inside(self.clusters.scope(conditions.constraints)))
                == self.unmarked
            )

        return {
            place
            for place, (page, (_, conditions)) in enumerate(zip(pages, self.state.occasions, strict=True))
            if nothing_since(page.last_number, page.rewrites) and open_to_all(conditions)
        }
