"""Show the records of one work once. Nothing is merged or deleted, so a group can always be split."""

from collections.abc import Iterable

from searchapp.errors import SearchAppError
from searchapp.importing.likeness import are_duplicates
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.imports import Imports


def _original(store: Store, document: Document) -> str | None:
    imports = Imports(store.database)
    fingerprint = imports.fingerprint(document.id)
    for id_, other in imports.candidates(document.id).items():
        whole_files = None in (fingerprint.line, other.line)
        if not are_duplicates(store.documents.get(id_), document, whole_files=whole_files):
            continue
        # A record without a DOI must not bridge two that have different ones.
        if fingerprint.doi in (None, other.doi) or imports.group_dois(id_) <= {fingerprint.doi}:
            return id_
    return None


def group_duplicates(store: Store, ids: Iterable[str]) -> list[str]:
    """Hide those of these stored records that repeat an earlier one, and return their ids."""
    hidden = []
    for id_ in Imports(store.database).with_candidates(ids):
        if original := _original(store, store.documents.get(id_)):
            store.documents.group(id_, original)
            hidden.append(id_)
    return hidden


def release(store: Store, document_id: str) -> list[str]:
    """Undo what hides this record, or hides others behind it. Returns the ids now shown."""
    hidden = store.documents.numbers([document_id]).get(document_id) != store.documents.number(document_id)
    ids = [document_id] if hidden else [record.id for record in store.documents.duplicates(document_id)]
    for id_ in ids:
        store.documents.ungroup(id_)
    return ids


def duplicate_groups(store: Store) -> list[list[Document]]:
    """Every group, with the record that is shown first."""
    groups: dict[str, list[str]] = {}
    for hidden, shown in Imports(store.database).primaries().items():
        groups.setdefault(shown, [shown]).append(hidden)
    documents = store.documents.find(id_ for group in groups.values() for id_ in group)
    return [[documents[id_] for id_ in group] for group in groups.values()]


def separate(store: Store, document_id: str) -> None:
    """Take a duplicate out of its group for good. Given the record that is shown, split its whole group."""
    with store.database.transaction():
        if not (ids := release(store, document_id)):
            raise SearchAppError("The document %(id)s has no duplicates.", id=document_id)
        for id_ in ids:
            Imports(store.database).separate(id_)
