"""Write records in short transactions, so that a review can go on during an import."""

from dataclasses import replace
from typing import NamedTuple

from searchapp.importing.duplicates import group_duplicates, release
from searchapp.importing.likeness import digest
from searchapp.importing.report import FileReport
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.imports import Fingerprint, ImportedFile, Imports

_RECORDS = 10_000
_CHARACTERS = 16_000_000


class Pending(NamedTuple):
    """A record that is new if its document has no id. One that has not `changed` is only noted."""

    document: Document
    fingerprint: Fingerprint
    file: ImportedFile
    report: FileReport
    changed: bool = True


def _new_id(number: int) -> str:
    return f"{number & (1 << 64) - 1:016x}"


class Batch:
    def __init__(self, store: Store) -> None:
        self._store, self._imports = store, Imports(store.database)
        self._files: dict[int, ImportedFile] = {}
        self._traits: set[object] = set()
        self._records: list[Pending] = []
        self._characters = 0

    def holds_file_like(self, file: ImportedFile) -> bool:
        return not self._traits.isdisjoint((file.name, file.location))

    def put_file(self, file: ImportedFile) -> None:
        self._files[file.key] = file
        self._traits.update((file.name, file.location))

    def put(self, record: Pending) -> None:
        self._records.append(record)
        self._characters += len(record.document.text)
        if len(self._records) >= _RECORDS or self._characters >= _CHARACTERS:
            self.flush()

    def _identified(self) -> list[Document]:
        """An id comes from the record's source and content, so a deleted record returns to its marks."""
        ids = {n: _new_id(r.fingerprint.whole) for n, r in enumerate(self._records) if not r.document.id}
        taken = set(self._store.documents.numbers(ids.values()))
        for place, id_ in ids.items():
            record = self._records[place]
            while id_ in taken:
                id_ = _new_id(digest(f"{id_} {record.file.key} {record.fingerprint.line}"))
                taken.update(self._store.documents.numbers([id_]))
            taken.add(id_)
            ids[place] = id_
        return [
            replace(r.document, id=ids[n]) if n in ids else r.document for n, r in enumerate(self._records)
        ]

    def flush(self) -> None:
        with self._store.database.transaction():
            records = list(zip(self._identified(), self._records, strict=True))
            changed = {document.id: record for document, record in records if record.changed}
            self._imports.put_files(self._files.values())
            if changed:
                self._store.documents.put(document for document, record in records if record.changed)
            self._imports.put_records((document.id, r.file.key, r.fingerprint) for document, r in records)
            # An edit may have made a record a duplicate, or stopped it being one.
            edited = [id_ for id_, record in changed.items() if record.document.id]
            released = [freed for id_ in edited for freed in release(self._store, id_)]
            for id_ in group_duplicates(self._store, [*changed, *released]):
                if id_ in changed and not changed[id_].document.id:
                    changed[id_].report.duplicates += 1
        self._files, self._traits, self._records, self._characters = {}, set(), [], 0
