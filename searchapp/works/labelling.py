"""A work's label is the last that the user chose for any copy, or else the first that a copy came with."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from searchapp.checks import checked_text
from searchapp.errors import SearchAppError
from searchapp.records import UNCATEGORISED
from searchapp.store import Store
from searchapp.store.base import unknown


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


def set_label(store: Store, document_id: str, label: str | None) -> str | None:
    """Returns the label as it is spelled in the collection."""
    given = checked_text(label or "", "label")
    store.finish_migrating()
    with store.transaction():
        if (label := Spelling(store).of(given)) is None and given:
            raise SearchAppError(
                "A category needs a name, and “%(name)s” stands for documents that have none.",
                name=UNCATEGORISED,
            )
        work = store.documents.standings(chain(*store.works.members([document_id])))
        if document_id not in work:
            raise unknown(document_id)
        store.labels.keep_own({id_: standing.label for id_, standing in work.items()})
        store.documents.set_labels(dict.fromkeys(work, label))
        store.labels.choose(document_id, label)
    return label


def relabel(store: Store, works: Sequence[Sequence[str]]) -> None:
    """The labels of deleted copies count too."""
    now = {id_: standing.label for id_, standing in store.documents.standings(chain(*works)).items()}
    forebears = defaultdict(list)
    for id_, heir in store.works.forebears(now).items():
        forebears[heir].append(id_)
    everyone = [*now, *chain(*forebears.values())]
    own, chosen = now | store.labels.own(everyone), store.labels.chosen(everyone)
    order = {id_: position for position, id_ in enumerate(chosen)}
    labels: dict[str, str | None] = {}
    for work in works:
        copies = [*work, *(id_ for member in work for id_ in forebears.get(member, ()))]
        if choosers := [id_ for id_ in copies if id_ in chosen]:
            labels |= dict.fromkeys(work, chosen[max(choosers, key=order.__getitem__)])
        else:
            labels |= {id_: own[id_] for id_ in work}
            labels[work[0]] = next(filter(None, map(own.get, copies)), None)
    if changed := {id_: label for id_, label in labels.items() if label != now[id_]}:
        store.labels.keep_own({id_: now[id_] for id_ in changed})
        store.documents.set_labels(changed)
