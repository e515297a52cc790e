"""Show the records of one work once. Nothing is merged or deleted, so a group can always be split."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from searchapp.errors import SearchAppError
from searchapp.importing.likeness import are_duplicates
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.imports import Suspect

_SUSPECTS = 50  # whose documents are read at once


def _original(store: Store, suspect: Suspect, documents: Mapping[str, Document]) -> str | None:
    fingerprint = suspect.fingerprint
    for id_, other in suspect.earlier.items():
        whole_files = None in (fingerprint.line, other.line)
        if not are_duplicates(documents[id_], documents[suspect.id], whole_files=whole_files):
            continue
        # A record without a DOI must not bridge two that have different ones.
        if fingerprint.doi in (None, other.doi) or store.imports.group_dois(id_) <= {fingerprint.doi}:
            return id_
    return None


def group_duplicates(store: Store, ids: Iterable[str]) -> list[str]:
    """Hide those of these stored records that repeat an earlier one, and return their ids."""
    hidden, suspects = [], store.imports.suspects(ids)
    while batch := list(islice(suspects, _SUSPECTS)):
        documents = store.documents.find({id_ for suspect in batch for id_ in (suspect.id, *suspect.earlier)})
        for suspect in batch:
            if original := _original(store, suspect, documents):
                store.documents.group(suspect.id, original)
                hidden.append(suspect.id)
    return hidden


def release(store: Store, ids: Sequence[str]) -> list[str]:
    """Undo what hides these records, or hides others behind them. Returns the ids now shown."""
    hidden = [id_ for id_, shown in store.documents.shown_as(ids).items() if shown != id_]
    released = list(dict.fromkeys([*hidden, *store.imports.primaries(ids)]))
    for id_ in released:
        store.documents.ungroup(id_)
    return released


def duplicate_groups(store: Store) -> list[list[Document]]:
    """Every group, with the record that is shown first."""
    groups: dict[str, list[str]] = {}
    for hidden, shown in store.imports.primaries().items():
        groups.setdefault(shown, [shown]).append(hidden)
    documents = store.documents.find(id_ for group in groups.values() for id_ in group)
    return [[documents[id_] for id_ in group] for group in groups.values()]


def separate(store: Store, document_id: str) -> None:
    """Take a duplicate out of its group for good. Given the record that is shown, split its whole group."""
    with store.transaction():
        store.documents.number(document_id)
        if not (ids := release(store, [str(document_id)])):
            raise SearchAppError("The document %(id)s has no duplicates.", id=document_id)
        for id_ in ids:
            store.imports.separate(id_)
