"""Form works from records, and give each its label. Copies are only hidden behind the first, never merged.

A change first notes its records as unsettled, so whatever is interrupted is finished by the next `settle`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from more_itertools import chunked, map_reduce

from searchapp.checks import checked_text
from searchapp.duplicates import Citation, Likeness, compare, partition
from searchapp.errors import SearchAppError
from searchapp.records import UNCATEGORISED, Document
from searchapp.store import Store
from searchapp.store.base import unknown
from searchapp.store.sqlite.works import Pair, Ruling

# A key with more holders than this says little, and comparing each with each would take too long.
_MOST_HOLDERS = 25
_RECORDS, _PAIRS = 10_000, 2000  # at once


class Spelling:
    """Labels that differ only in case or spacing are one category, spelled as it was first."""

    def __init__(self, store: Store) -> None:
        self._exact = set(store.documents.label_names())
        self._spelled = {name.casefold(): name for name in sorted(self._exact)}

    def of(self, label: str | None) -> str | None:
        """None for what is no label."""
        name = " ".join((label or "").split())
        if name.casefold() in ("", UNCATEGORISED):
            return None
        return label if label in self._exact else self._spelled.setdefault(name.casefold(), name)


def checked_label(store: Store, label: object) -> str:
    """As it is spelled in the collection."""
    if (spelled := Spelling(store).of(checked_text(label, "label"))) is None:
        raise SearchAppError(
            "A category needs a name, and “%(name)s” stands for documents that have none.", name=UNCATEGORISED
        )
    return spelled


def set_label(store: Store, document_id: str, label: str | None) -> str | None:
    """Returns the label as it is spelled in the collection."""
    given = checked_text(label or "", "label")
    store.finish_migrating()
    with store.transaction():
        label = checked_label(store, given) if given else None
        work = store.documents.standings(chain(*store.works.members([document_id])))
        if document_id not in work:
            raise unknown(document_id)
        store.labels.keep_own({id_: standing.label for id_, standing in work.items()})
        store.documents.set_labels(dict.fromkeys(work, label))
        store.labels.choose(document_id, label)
    return label


def forget_label(store: Store, document_id: str) -> None:
    """Leave a work without a label. Unlike the choice of none, this leaves no trace where it need not."""
    with store.transaction():
        store.labels.forget(document_id)
        relabel(store, store.works.members([document_id]))
        if any(standing.label for standing in store.documents.standings([document_id]).values()):
            set_label(store, document_id, None)


def relabel(store: Store, works: Sequence[Sequence[str]]) -> None:
    """A work's label is the last that the user chose for any copy, or else the first that a copy came with.

    Failing both, it is what a labelling gave. The labels of deleted copies count too.
    """
    now = {id_: standing.label for id_, standing in store.documents.standings(chain(*works)).items()}
    heirs = store.works.forebears(now)
    forebears, everyone = map_reduce(heirs, heirs.get), [*now, *heirs]
    own, chosen = now | store.labels.own(everyone), store.labels.chosen(everyone)
    order = {id_: position for position, id_ in enumerate(chosen)}
    in_bulk = store.labellings.labels(everyone)
    labels: dict[str, str | None] = {}
    for work in works:
        copies = [*work, *(id_ for member in work for id_ in forebears.get(member, ()))]
        if choosers := [id_ for id_ in copies if id_ in chosen]:
            labels |= dict.fromkeys(work, chosen[max(choosers, key=order.__getitem__)])
        else:
            labels |= {id_: own[id_] for id_ in work}
            labels[work[0]] = next(filter(None, chain(map(own.get, copies), map(in_bulk.get, copies))), None)
    if changed := {id_: label for id_, label in labels.items() if label != now[id_]}:
        store.labels.keep_own({id_: now[id_] for id_ in changed})
        store.documents.set_labels(changed)


def put(store: Store, documents: Sequence[Document]) -> dict[str, str]:
    """Add or replace records, each with the label that it came with. Returns any refusals, by id."""
    ids = [document.id for document in documents]
    with store.transaction():
        store.links.unlink(ids)
        store.splits.expect_change(ids)
        store.links.unsettle(store.works.heirs(ids).values())  # they give back what they inherited
        store.labels.replace_own({document.id: document.label for document in documents})
        chosen = store.labels.chosen(ids)
        labelled = [replace(d, label=chosen[d.id]) if d.id in chosen else d for d in documents]
        old = {id_: (d.title, d.text) for id_, d in store.documents.find(ids).items()}
        rewritten = [d.id for d in documents if d.id in old and old[d.id] != (d.title, d.text)]
        store.rewrites.add(store.documents.numbers(rewritten).values())
        store.topics.forget(rewritten)
        return store.documents.put(labelled)


def settle(store: Store, at_hand: Mapping[str, Citation] | None = None) -> None:
    """Bring the unsettled records' works and labels up to date. Those `at_hand` need not be read."""
    with store.writer.holding():
        store.finish_migrating()
        if not (ids := store.links.unsettled()):
            return
        stored = {id_ for chunk in chunked(ids, _RECORDS) for id_ in _link(store, chunk, at_hand or {})}
        rulings = standing_rulings(store)
        for chunk in chunked(ids, _RECORDS):
            stored -= _regroup(store, stored.intersection(chunk), rulings, at_hand or {})
        store.links.set_settled()


def standing_rulings(store: Store) -> list[Ruling]:
    """The user's decisions, latest first, with heirs in the place of deleted records."""
    rulings = store.links.rulings()
    named = {id_ for ruling in rulings for id_ in (ruling.first, ruling.second)}
    now = {id_: id_ for id_ in named} | store.works.heirs(named)
    stored = store.documents.numbers(now.values())
    moved = (ruling._replace(first=now[ruling.first], second=now[ruling.second]) for ruling in rulings)
    return [ruling for ruling in moved if ruling.first in stored and ruling.second in stored]


def _citations(store: Store, ids: Collection[str], at_hand: Mapping[str, Citation]) -> dict[str, Citation]:
    documents = store.documents.find(id_ for id_ in ids if id_ not in at_hand)
    files = {id_ for id_, record in store.register.find(documents).items() if record.fingerprint.line is None}
    read = {id_: Citation.of(document, whole_file=id_ in files) for id_, document in documents.items()}
    return read | {id_: at_hand[id_] for id_ in ids if id_ in at_hand}


def _link(store: Store, ids: Sequence[str], at_hand: Mapping[str, Citation]) -> Collection[str]:
    """Compare these records with those that share a key. Returns the ones that are stored."""
    citations = _citations(store, ids, at_hand)
    store.works.take_back(citations)
    with store.database.transaction():
        store.register.set_deleted(citations, False)
        store.register.set_deleted((id_ for id_ in ids if id_ not in citations), True)
        store.links.put_keys({id_: citation.keys for id_, citation in citations.items()})
    pairs = {
        (min(id_, other), max(id_, other))
        for own, holders in store.links.sharing_keys(citations, _MOST_HOLDERS + 1)
        for id_ in own
        for other in (holders if len(holders) <= _MOST_HOLDERS else holders[:1])
        if other != id_
    }
    known, links = {**at_hand, **citations}, dict[Pair, Likeness]()
    for chunk in chunked(sorted(pairs), _PAIRS):
        found = _citations(store, set(chain(*chunk)), known)
        links |= {(a, b): compare(found[a], found[b]) for a, b in chunk if a in found and b in found}
    store.links.put({pair: likeness for pair, likeness in links.items() if likeness >= Likeness.POSSIBLE})
    return citations.keys()


def _surroundings(
    store: Store, ids: Iterable[str], rulings: Sequence[Ruling]
) -> tuple[list[list[str]], dict[Pair, Likeness]]:
    """The present works that a change to these records can reach, and the links among them."""
    joined = defaultdict(list)
    for ruling in (ruling for ruling in rulings if ruling.same):
        joined[ruling.first].append(ruling.second)
        joined[ruling.second].append(ruling.first)
    works: list[list[str]] = []
    links: dict[Pair, Likeness] = {}
    reached, edge = set[str](), set(ids)
    while edge:
        works += (found := store.works.members(edge))
        members = set(chain(*found))
        near = {pair: Likeness(n) for pair, n in store.links.of(members).items() if n >= Likeness.LIKELY}
        links |= near
        reached |= members | edge
        edge = {*chain(*near), *chain(*(joined[id_] for id_ in members & joined.keys()))} - reached
    return works, links


def _regroup(
    store: Store, ids: Collection[str], rulings: Sequence[Ruling], at_hand: Mapping[str, Citation]
) -> set[str]:
    """Returns every record that it has dealt with."""
    before, links = _surroundings(store, ids, rulings)
    reached = set(chain(*before))
    links = {pair: likeness for pair, likeness in links.items() if reached.issuperset(pair)}
    decided = [(r.first, r.second, r.same) for r in rulings if r.first in reached and r.second in reached]
    related = {*chain(*links), *(id_ for decision in decided for id_ in decision[:2])}
    numbers = {id_: standing.number for id_, standing in store.documents.standings(reached).items()}
    citations = _citations(store, related, at_hand)
    in_order = {id_: citations[id_] for id_ in sorted(related, key=numbers.__getitem__)}
    works = partition(in_order, links, decided) + [[id_] for id_ in reached - related]
    unchanged = set(map(tuple, before))
    with store.transaction():
        if changed := [work for work in works if tuple(work) not in unchanged]:
            shown = {work[0] for work in before}
            store.rewrites.add([numbers[work[0]] for work in changed if work[0] not in shown])
            store.documents.regroup([numbers[id_] for id_ in work] for work in changed)
        relabel(store, works)
    return reached
