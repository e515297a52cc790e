"""The record of imports, on the cluster. A record and its fingerprint are stored as one row."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b

from searchapp.opensearch.cluster import Json, any_of, bounded, chunked, having, one_of, only, row_of
from searchapp.opensearch.documents import ClusterDocuments
from searchapp.opensearch.records import HIDDEN, SHOWN, Records, row_for
from searchapp.store.imports import (
    CANDIDATES,
    DUPLICATE_KEYS,
    Fingerprint,
    Imported,
    ImportedFile,
    Imports,
    Suspect,
)
from searchapp.store.settings import Settings

_UNSETTLED = "unsettled"
_PRINT = ("id", *Fingerprint._fields)
_BATCH = 1000


def _fingerprint(row: Json) -> Fingerprint:
    return Fingerprint._make(map(row.get, Fingerprint._fields))


class ClusterImports(Imports):
    def __init__(self, records: Records, documents: ClusterDocuments, settings: Settings) -> None:
        self._records, self._documents, self._settings = records, documents, settings
        self._cluster, self._ledger = records.cluster, records.ledger.index

    @contextmanager
    def settling(self, ids: Collection[str]) -> Iterator[list[str]]:
        unsettled = self._settings.get(_UNSETTLED, [])
        self._settings.set(_UNSETTLED, [*{*unsettled, *ids}])
        yield unsettled
        self._settings.set(_UNSETTLED, [])

    def _files(self, query: Json) -> Iterator[ImportedFile]:
        for row in self._cluster.scan(self._ledger, query, {}, order=["key"]):
            yield ImportedFile._make(map(row.get, ImportedFile._fields))

    def files_like(self, file: ImportedFile) -> list[ImportedFile]:
        traits = ({"term": {name: getattr(file, name)}} for name in ("name", "location", "checksum"))
        return list(self._files(any_of(*traits)))

    def files_under(self, folder: str) -> list[ImportedFile]:
        # In the order of characters, 0 follows the slash.
        return list(self._files(bounded("location", gt=f"{folder}/", lt=f"{folder}0")))

    def put_files(self, files: Iterable[ImportedFile]) -> None:
        self._cluster.write(self._ledger, ({"_id": file.key, "_source": file._asdict()} for file in files))

    def forget_empty_files(self) -> None:
        for keys in chunked((file.key for file in self._files(having("key"))), _BATCH):
            empty = set(keys) - {bucket["key"] for bucket in self._buckets("file", keys, 1)}
            self._cluster.write(self._ledger, ({"_op_type": "delete", "_id": key} for key in empty))

    def count(self, file: ImportedFile) -> int:
        return self._records.count({"term": {"file": file.key}})

    def records(self, file: ImportedFile) -> dict[str, Fingerprint]:
        return {
            row["id"]: _fingerprint(row) for row in self._records.scan({"term": {"file": file.key}}, *_PRINT)
        }

    def put(self, files: Collection[ImportedFile], records: Sequence[Imported]) -> dict[str, str]:
        """A file is recorded before its records, but as complete only after them."""
        origins = {r.document.id: {"file": r.file, **r.fingerprint._asdict()} for r in records}
        self.put_files(file._replace(records=None) for file in files)
        refused = self._documents.put_rows(
            [row_for(r.document) | origins[r.document.id] for r in records if r.changed]
        )
        unchanged = self._records.where(
            "id", (r.document.id for r in records if not r.changed), "file", *_PRINT
        )
        self._records.amend(
            {
                row["number"]: origins[row["id"]]
                for row in unchanged
                if any(row.get(name) != value for name, value in origins[row["id"]].items())
            }
        )
        wanting = {origins[id_]["file"] for id_ in refused}
        self.put_files(file for file in files if file.records is not None and file.key not in wanting)
        return refused

    def suspects(self, ids: Iterable[str]) -> Iterator[Suspect]:
        for rows in chunked(self._records.where("id", ids, *_PRINT), _BATCH):
            holders = {
                key: self._first_holders(key, {row[key] for row in rows if key in row})
                for key in DUPLICATE_KEYS
            }
            listed = one_of("separated", [row["id"] for row in rows])
            separated = {
                row["separated"] for row in self._cluster.scan(self._ledger, listed, {}, order=["separated"])
            }
            for row in rows:
                alike = (other for key in DUPLICATE_KEYS for other in holders[key].get(row.get(key), ()))
                earlier = {
                    other["id"]: _fingerprint(other) for other in alike if other["number"] < row["number"]
                }
                if earlier and row["id"] not in separated:
                    yield Suspect(row["id"], _fingerprint(row), earlier)

    def _first_holders(self, key: str, values: Collection[int]) -> dict[int | None, list[Json]]:
        """For each value that several records have."""
        shared = [bucket["key"] for bucket in self._buckets(key, values, 2)]
        first = {"first": {"top_hits": {"size": CANDIDATES, "sort": ["number"], **only("number", *_PRINT)}}}
        return {
            b["key"]: list(map(row_of, b["first"]["hits"]["hits"]))
            for b in self._buckets(key, shared, 2, aggs=first)
        }

    def _buckets(self, field: str, values: Collection[int], least: int, **more: Json) -> list[Json]:
        if not values:
            return []
        terms = {"field": field, "size": len(values), "min_doc_count": least}
        return self._cluster.aggregate(self._records.index, one_of(field, values), {"terms": terms, **more})[
            "buckets"
        ]

    def group_dois(self, document_id: str) -> set[int]:
        shown = self._documents.numbers([document_id]).values()
        rows = self._records.scan(any_of(one_of("number", shown), one_of("duplicate_of", shown)), "doi")
        return {row["doi"] for row in rows if "doi" in row}

    def separate(self, document_id: str) -> None:
        key = blake2b(
            json.dumps(document_id).encode(), digest_size=16
        ).hexdigest()  # an `_id` has 512 bytes at most
        self._cluster.write(self._ledger, [{"_id": key, "_source": {"separated": document_id}}])

    def shown_ids(self) -> Iterator[str]:
        return (row["id"] for row in self._records.scan(SHOWN, "id"))

    def categories(self, ids: Iterable[str]) -> dict[str, str | None]:
        rows = self._records.where("id", ids, "id", "label", "predicted")
        return {row["id"]: row.get("label") or row.get("predicted") for row in rows}

    def primaries(self, shown: Iterable[str] | None = None) -> dict[str, str]:
        if shown is None:
            hidden = list(self._records.scan(HIDDEN, "id", "duplicate_of"))
        else:
            numbers = (row["number"] for row in self._records.where("id", shown, "number"))
            hidden = self._records.where("duplicate_of", numbers, "id", "duplicate_of")
        ids = self._documents.ids(row["duplicate_of"] for row in hidden)
        return {
            row["id"]: ids[row["duplicate_of"]] for row in sorted(hidden, key=lambda row: row["duplicate_of"])
        }
