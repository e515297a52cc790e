"""What has been read of the documents that a session covers, and which of it says anything about the rest."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from searchapp.records import Mark, Origin
from searchapp.retrieval.base import Scope
from searchapp.session.clusters import SessionClusters
from searchapp.session.conditions import PageConditions
from searchapp.session.log import Marking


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

    def __init__(self, subtopics: SessionClusters) -> None:
        self.subtopics, self.terms, self.snapshot = subtopics, subtopics.state.terms, subtopics.snapshot
        self.scope = self.terms.bounds.scope
        self.covered = self.snapshot.count(self.scope)
        marked = self.among(subtopics.marked, self.scope)
        self.judged = {n: m for n, m in subtopics.marked.items() if m.mark is not Mark.SKIP and n in marked}
        self.skipped = marked - self.judged.keys()
        self.unread, self.unmarked = self.covered - len(self.judged), self.covered - len(marked)
        self.unread_scope = replace(self.scope, without=self.judged.keys())
        self._unmarked = replace(self.scope, without=marked)
        self._relevant = {subtopics.marked[number].document for number in subtopics.relevant}

    def among(self, numbers: Collection[int], scope: Scope) -> set[int]:
        return set(self.snapshot.listed(replace(scope, among=numbers), len(numbers)))

    def arrived_after(self, last_number: int) -> Scope:
        """The unmarked documents that were added later."""
        return replace(self._unmarked, after=last_number)

    def is_steered(self, terms: PageConditions) -> bool:
        """A cluster whose members are no longer relevant steers nothing."""
        return not self._relevant.isdisjoint(terms.steered)

    @cached_property
    def judgements(self) -> list[Judgement]:
        """In the order served, not marked: "the rest of this page is irrelevant" would make a false run."""
        return sorted(self._judgements(), key=lambda judgement: judgement.place[:2])

    @cached_property
    def passed_over(self) -> list[str]:
        """The documents that were shown above a later mark and have none themselves."""
        state = self.subtopics.state
        last = max((j.place[:2] for j in self.judgements if j.place.page is not None), default=(0, 0))
        unmarked = state.served.keys() - state.markings.keys()
        return [document for document in unmarked if self._places[document][0][:2] < last]

    @cached_property
    def _places(self) -> dict[str, list[Place]]:
        places: dict[str, list[Place]] = {}
        state = self.subtopics.state
        for page, served in enumerate(state.pages):
            for rank, hit in enumerate(served.hits):
                places.setdefault(hit.document, []).append(Place(state.occasions[page].position, rank, page))
        return places

    def _place(self, marking: Marking) -> Place:
        if marking.origin is Origin.RANKED:
            for place in reversed(self._places.get(marking.document, ())):
                if place.position < marking.position:
                    return place
        return Place(marking.position)

    def _judgements(self) -> Iterator[Judgement]:
        snapshot, pages = self.snapshot, self.subtopics.state.pages

        @cache
        def nothing_since(last_number: int) -> bool:
            return last_number >= snapshot.last_number or not snapshot.count(self.arrived_after(last_number))

        @cache
        def open_to_all(terms: PageConditions) -> bool:
            if self.is_steered(terms):
                return False
            return terms.bounds == self.terms.bounds or (
                snapshot.count(replace(self._unmarked, within=terms.bounds.scope)) == self.unmarked
            )

        fair = [
            nothing_since(served.last_number) and open_to_all(terms)
            for served, (_, terms) in zip(pages, self.subtopics.state.occasions, strict=True)
        ]
        for marking in self.judged.values():
            place = self._place(marking)
            yield Judgement(place, marking.mark.is_relevant, place.page is not None and fair[place.page])
