"""The log names records, but marks and notes belong to works. Every view of a session gets them from here."""

from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from more_itertools import map_reduce

from searchapp.errors import StorageError
from searchapp.records import Mark
from searchapp.session.events import Served, ServedHit
from searchapp.session.log import Marking, Occasion, PageConditions, State, in_order
from searchapp.store import Store
from searchapp.text.analyzer import PASSAGE_BYTES


def highest(marks: Iterable[Mark]) -> Mark:
    """Of marks that meet on one work. Losing a find would be worse than reading it again."""
    return min(marks, key=list(Mark).index)


@dataclass(frozen=True, eq=False)
class Grouping:
    """How the `known` records were grouped at a revision of the store.

    `moved` gives the record that is shown in place of each that is not, or None if its whole work has gone.
    """

    revision: Hashable = None
    known: Set[str] = frozenset()
    moved: Mapping[str, str | None] = field(default_factory=dict)

    def updated(self, store: Store, ids: Set[str]) -> "Grouping":
        """While OpenSearch is down this one has to do, since marks must still be taken."""
        with suppress(StorageError):
            base = self if (revision := store.revision()) == self.revision else Grouping(revision)
            if not (new := ids - base.known):
                return base
            shown = store.works.shown_as(new)
            moved = {id_: shown.get(id_) for id_ in new if shown.get(id_) != id_}
            return Grouping(revision, base.known | new, {**base.moved, **moved})
        return self

    @cached_property
    def _copies(self) -> dict[str, list[str]]:
        hidden = map_reduce(sorted(self.moved), self.moved.get)
        return {shown: [shown, *records] for shown, records in hidden.items() if shown}

    def holds(self, record: str) -> bool:
        """Whether any of its work is known to be in the collection."""
        return record in self.known and self.moved.get(record, record) is not None

    def work(self, record: str) -> str:
        """The id that its work goes by. One that has gone keeps its own, and its mark, until it returns."""
        return self.moved.get(record) or record

    def records(self, record: str) -> list[str]:
        """All of its work that the session knows of."""
        return self._copies.get(self.work(record), [record])

    def marking(self, state: State, record: str) -> Marking | None:
        """The highest mark of its work, at the place where the work was first judged that way."""
        if not (found := [state.markings[id_] for id_ in self.records(record) if id_ in state.markings]):
            return None
        mark = highest(marking.mark for marking in found)
        alike = sorted((m for m in found if m.mark is mark or m.mark.is_relevant), key=lambda m: m.position)
        reason = next((m.reason for m in alike if m.reason), "")
        return replace(alike[0], document=self.work(record), mark=mark, reason=reason)

    def note(self, state: State, record: str) -> str:
        """Every note of its work, the oldest first."""
        noted = [id_ for id_ in self.records(record) if id_ in state.notes]
        noted.sort(key=lambda id_: (state.note_layers[id_][0].action, id_))
        return "\n\n".join(dict.fromkeys(state.notes[id_] for id_ in noted))

    def resolved(self, state: State) -> State:
        """With each work once, under the id that is shown, and without those that have gone."""
        if state.mentioned.isdisjoint(self.moved):
            return state

        @cache
        def shown_conditions(conditions: PageConditions) -> PageConditions:
            return conditions._replace(steered=frozenset(self._works(conditions.steered)))

        alone = [m for id_, m in state.markings.items() if id_ not in self.moved and id_ not in self._copies]
        joint = [marking for work in self._copies if (marking := self.marking(state, work))]
        pages = list(map(self._page, state.pages))
        occasions = [Occasion(position, shown_conditions(own)) for position, own in state.occasions]
        return replace(
            state,
            markings=in_order(alone + joint),
            notes={work: self.note(state, work) for work in self._works(state.notes)},
            pages=pages,
            occasions=occasions,
            served={hit.document: hit for page in pages for hit in page.hits},
            draws=[draw._replace(documents=self._works(draw.documents)) for draw in state.draws],
            steerings={p: replace(s, members=self._works(s.members)) for p, s in state.steerings.items()},
            focus=self._works(state.focus),
        )

    def _works(self, records: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.moved.get(id_, id_) for id_ in records))))

    def _page(self, page: Served) -> Served:
        if page.mentioned.isdisjoint(self.moved):
            return page
        hits: dict[str, ServedHit] = {}
        for hit in page.hits:
            if work := self.moved.get(hit.document, hit.document):
                if work != hit.document:  # whose passage lies in another text
                    hit = replace(hit, document=work, passage=(0, PASSAGE_BYTES))
                if hit.cluster in self.moved or hit.nearest in self.moved:
                    near = hit.cluster, hit.nearest
                    cluster, nearest = (id_ and self.moved.get(id_, id_) for id_ in near)
                    hit = replace(hit, cluster=cluster, nearest=nearest)
                hits.setdefault(work, hit)
        return replace(page, hits=list(hits.values()))
