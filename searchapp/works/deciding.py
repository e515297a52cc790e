"""Duplicates as the user sees them: the groups, the doubtful pairs, and decisions that can be undone."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, combinations, groupby

from searchapp.checks import checked_count, checked_texts
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Document
from searchapp.store import Store
from searchapp.works.grouping import standing_rulings

_LARGEST_SPLIT = 200  # a ruling is kept for each pair
_MOST_DOUBTS = 10  # a record that may be any of more works than this has only a common title


@dataclass(frozen=True)
class Decision:
    """The user `joined` these `records`, or kept the first apart from the others."""

    id: int
    time: float | None
    joined: bool
    records: list[str]


class Duplicates:
    """Records are named by id. `changing` surrounds a change, and makes it searchable."""

    def __init__(self, store: Store, changing: Callable[[], AbstractContextManager[None]]) -> None:
        self._store, self._changing = store, changing

    def groups(self) -> list[list[str]]:
        """Each work that has several records, with the one that is shown first."""
        return self._store.works.with_copies()

    def possible(self) -> list[tuple[str, str]]:
        """Pairs of shown records that may be one work, and that the user has not decided on."""
        store = self._store
        links = list(store.links.of())
        apart = [(ruling.first, ruling.second) for ruling in standing_rulings(store) if not ruling.same]
        numbers = store.documents.numbers({*chain(*links, *apart)})
        doubted, decided = (
            {tuple(sorted((numbers[a], numbers[b]))) for a, b in pairs if a in numbers and b in numbers}
            for pairs in (links, apart)
        )
        doubts = Counter(chain(*(doubted := {(a, b) for a, b in doubted if a != b})))
        pairs = sorted((a, b) for a, b in doubted - decided if max(doubts[a], doubts[b]) <= _MOST_DOUBTS)
        ids = store.documents.ids(chain(*pairs))
        return [(ids[a], ids[b]) for a, b in pairs if a in ids and b in ids]

    def records(self, ids: Sequence[str]) -> list[Document]:
        """Those that are stored, each as it came from its own file."""
        found = self._store.documents.find(checked_texts(ids, "ids"))
        return [found[id_] for id_ in ids if id_ in found]

    def join(self, first: str, second: str) -> Decision:
        """Make the works of these two records one."""
        with self._changing():
            one, other = self._work(first), self._work(second)
            if one == other:
                raise SearchAppError("These records are one work already.")
            return self._decide([(one[0], id_, True) for id_ in (*other, *one[1:])])

    def keep_apart(self, first: str, second: str) -> Decision:
        """Say that two records are different works. If they are in one, `second` is taken out."""
        with self._changing():
            one, other = self._work(first), self._work(second)
            if str(first) == str(second):
                raise SearchAppError("Choose two different records.")
            if one == other:
                return self._take_out(str(second), one)
            return self._decide([(one[0], other[0], False)])

    def separate(self, document_id: str) -> Decision:
        """Take a duplicate out of its work. Given the record that is shown, split the whole work."""
        with self._changing():
            if len(work := self._work(document_id)) == 1:
                raise SearchAppError("The document %(id)s has no duplicates.", id=document_id)
            if str(document_id) != work[0]:
                return self._take_out(str(document_id), work)
            if len(work) > _LARGEST_SPLIT:
                raise SearchAppError("At most %(limit)d records can be split at once.", limit=_LARGEST_SPLIT)
            return self._decide([(a, b, False) for a, b in combinations(work, 2)])

    def decisions(self) -> list[Decision]:
        """The latest first."""
        decisions = []
        for number, group in groupby(self._store.links.rulings(), lambda ruling: ruling.decision):
            rulings = list(group)
            records = list(dict.fromkeys(id_ for ruling in rulings for id_ in (ruling.first, ruling.second)))
            decisions.append(Decision(number, rulings[0].time, rulings[0].same, records))
        return decisions

    def undo(self, decision_id: int) -> None:
        checked_count(decision_id, "decision", 1, 10**9)
        with self._changing():
            if not (found := [decision for decision in self.decisions() if decision.id == decision_id]):
                raise NotFoundError("There is no such decision, or it has been undone.")
            store, [decision] = self._store, found
            records = list(chain(*store.works.members(decision.records)))
            unrelated = self._with_unrelated_heirs(decision.records) if decision.joined else []
            with store.database.transaction():
                store.links.unsettle(records)
                store.links.withdraw(decision_id)
                store.works.disinherit(unrelated)

    def _with_unrelated_heirs(self, ids: Sequence[str]) -> list[str]:
        """The deleted ones whose heir has nothing in common with them but a decision."""
        heirs = self._store.works.heirs(ids)
        hashes = {
            id_: {record.fingerprint.doi, record.fingerprint.title, record.fingerprint.text} - {None}
            for id_, record in self._store.register.find({*heirs, *heirs.values()}).items()
        }
        return [id_ for id_, heir in heirs.items() if hashes.get(id_, set()).isdisjoint(hashes.get(heir, ()))]

    def _work(self, document_id: str) -> list[str]:
        self._store.documents.get(document_id)  # refuses one that is not stored
        [work] = self._store.works.members([str(document_id)])
        return work

    def _take_out(self, document_id: str, work: Sequence[str]) -> Decision:
        """The others stay together, even if this record was what linked them."""
        first, *others = (id_ for id_ in work if id_ != document_id)
        apart = [(document_id, id_, False) for id_ in (first, *others)]
        return self._decide([*apart, *((first, id_, True) for id_ in others)])

    def _decide(self, rulings: Sequence[tuple[str, str, bool]]) -> Decision:
        with self._store.database.transaction():
            self._store.links.unsettle(id_ for ruling in rulings for id_ in ruling[:2])
            self._store.links.decide(rulings)
        return self.decisions()[0]
