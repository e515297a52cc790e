"""The one rule for deleting: what the user has marked, noted, labelled or given a PDF goes only if named."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain

from searchapp.errors import NotFoundError, SearchAppError
from searchapp.store import Store
from searchapp.store.base import unknown
from searchapp.store.sqlite.works import Pair
from searchapp.works.sketches import sketch

_MOST_HEIRS = 25  # to choose among, so that a work of thousands of copies takes no longer


@dataclass(frozen=True)
class Deletion:
    """So many records go, and so many are `kept` for a mark, a note, a label or a PDF.

    When an import is undone, the records that it changed or removed are `restored`, and those that it
    `shared` with a later import stay.
    """

    deleted: int
    kept: int
    restored: int = 0
    shared: int = 0


def _heirs(work: Sequence[str], going: Set[str], links: Mapping[Pair, int]) -> Iterator[tuple[str, str]]:
    """The copy that is most like each one that goes, in case the work is split later."""
    staying = [id_ for id_ in work if id_ not in going][:_MOST_HEIRS] or work[:1]
    for id_ in (id_ for id_ in work if id_ in going and id_ not in staying):
        yield id_, max(staying, key=lambda other: links.get((min(id_, other), max(id_, other)), 0))


class Deleter:
    """`annotated` gives the ids that have a mark or a note in any session."""

    def __init__(self, store: Store, annotated: Callable[[], set[str]]) -> None:
        self._store, self._annotated = store, annotated

    def _valued(self) -> set[str]:
        """The shown records of the works that hold something of the user's."""
        labelled = (id_ for id_, label in self._store.labels.chosen().items() if label)
        attached = (each.document for each in self._store.attachments.attached() if each.document)
        return set(self._store.works.shown_as({*self._annotated(), *labelled, *attached}).values())

    def dispensable(self, ids: Collection[str]) -> set[str]:
        """Those that are stored, but for the last copy of each valued work."""
        going = set(self._store.documents.numbers(ids))
        works = self._store.works.members(self._valued() & going) if going else []
        return going - {work[0] for work in works if going.issuperset(work)}

    def delete(self, ids: Collection[str]) -> int:
        """These records, or none if one is unknown. No undoing of an import brings them back."""
        store = self._store
        with store.transaction():
            stored = store.documents.numbers(ids)
            for id_ in (id_ for id_ in ids if id_ not in stored):
                raise unknown(id_)
            # So that one of them is known again even if it returns edited.
            valued = store.documents.find(stored.keys() & chain(*store.works.members(self._valued())))
            store.register.set_sketches({id_: sketch(document) for id_, document in valued.items()})
            gone = [id_ for work in store.works.members(stored) if stored.keys() >= set(work) for id_ in work]
            self.withdraw(stored.keys())
            store.attachments.remove_from([*gone, *store.works.forebears(gone)])
            store.imports.forget_changes(stored)
        return len(stored)

    def delete_source(self, name: str, *, dry_run: bool) -> Deletion:
        store = self._store
        with nullcontext() if dry_run else store.transaction():
            if not (ids := store.documents.ids_from(name)):
                raise NotFoundError("No document comes from %(name)s.", name=name)
            if list(store.register.sources_like(name).values()).count(name) > 1:
                raise SearchAppError(
                    "Several files are called %(name)s. Undo the import of the one that should go.", name=name
                )
            going = self.dispensable(ids)
            if not dry_run:
                kept = store.splits.of(set(ids) - going)  # their parts go, so they must be whole again
                store.splits.put(split._replace(way=None, stale=True) for split in kept)
                self.delete(going)
        return Deletion(len(going), len(ids) - len(going))

    def withdraw(self, ids: Collection[str]) -> None:
        """Take stored records out. Another copy of each work inherits their marks, notes and labels."""
        if not (going := set(ids)):
            return
        store = self._store
        works, links = store.works.members(going), store.links.of(going)
        heirs = {id_: heir for work in works for id_, heir in _heirs(work, going, links)}
        copies = store.documents.standings({*heirs, *heirs.values()})
        with store.database.transaction():
            store.labels.keep_own({id_: standing.label for id_, standing in copies.items()})
            store.links.unlink(going)
            store.splits.expect_change(going)
            store.links.unsettle(chain(*works))
            store.works.bequeath(heirs)
        store.documents.delete(going)
