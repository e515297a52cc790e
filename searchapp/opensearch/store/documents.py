"""Documents on OpenSearch. It has no transactions, so steps are ordered to be safe to stop."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from operator import itemgetter

from more_itertools import chunked, map_reduce

from searchapp.errors import Message, unstorable
from searchapp.opensearch.client import RESULT_WINDOW, Client
from searchapp.opensearch.dsl import Json, all_of, any_of, bounded, bucket_counts, having, one_of, only
from searchapp.opensearch.ledger import Ledger
from searchapp.records import Document, Prediction
from searchapp.store.base import (
    BATCH,
    Documents,
    Predictions,
    Standing,
    StoredDocument,
    sample_key,
    source_of,
)
from searchapp.store.sqlite.splits import SplitTable

# A document's postings travel in one request, and those of a longer one could pass OpenSearch's 100 MB.
MAX_CHARACTERS = 1_000_000
_WHOLE_PAGE = 500

STORED = having("id")
HIDDEN = having("duplicate_of")
SHOWN = all_of(STORED, but=[HIDDEN])

_LABELLED = all_of(SHOWN, having("label"))
_SEEN = having("confidence")
_UNLABELLED = all_of(SHOWN, but=[having("label")])


def row_for(document: Document) -> Json:
    parts = [document.title, document.text, dict(document.metadata), dict(document.fields)]
    content = json.dumps(parts, ensure_ascii=False)
    try:
        f"{document.id}{document.label}{content}".encode()
    except UnicodeEncodeError:
        raise unstorable() from None
    return {
        "id": document.id,
        "label": document.label,
        "source": source_of(document),
        "content": content,
        "size": len(content),
    }


def document_in(row: Json) -> Document:
    title, text, metadata, fields = json.loads(row["content"])
    return Document(row["id"], title, text, row.get("label"), metadata, fields)


class Records:
    """The index of records, as rows. Whatever is written can be read at once."""

    def __init__(self, client: Client, ledger: Ledger) -> None:
        self.client, self.ledger = client, ledger
        self.index = f"{client.address.name}-records"

    def count(self, query: Json) -> int:
        return self.client.count(self.index, query)

    def scan(
        self, query: Json, *fields: str, order: Sequence[object] = ("number",), limit: int | None = None
    ) -> Iterator[Json]:
        """These fields and the number, or with no fields whole rows."""
        parts, page = (only("number", *fields), RESULT_WINDOW) if fields else ({}, _WHOLE_PAGE)
        return self.client.scan(self.index, query, parts, order=order, limit=limit, page=page)

    def where(self, field: str, values: Iterable[object], *fields: str) -> list[Json]:
        """The stored records that have one of these values, in the order of their numbers."""
        chunks = chunked(set(values), RESULT_WINDOW - 1)
        rows = (row for chunk in chunks for row in self.scan(all_of(STORED, one_of(field, chunk)), *fields))
        return sorted(rows, key=itemgetter("number"))

    def put(self, rows: Collection[Json], revision: int) -> dict[str, str]:
        """Write whole rows. Returns the reason for each that was refused, by id."""
        too_long = Message(
            "A document on OpenSearch can be %(limit)d characters long at most.", limit=MAX_CHARACTERS
        )
        refused: dict[str, str] = {row["id"]: too_long for row in rows if row["size"] > MAX_CHARACTERS}
        sent = {str(row["number"]): row for row in rows if row["id"] not in refused}
        stamp = {"revision": revision, "written": revision}
        actions = (
            {"_id": key, "_source": row | stamp | {"lot": sample_key(row["number"])}}
            for key, row in sent.items()
        )
        causes = self.client.bulk(self.index, actions)
        return refused | {sent[key]["id"]: cause for key, cause in causes.items()}

    def tombstone(self, numbers: Iterable[int], revision: int) -> None:
        stamp = {"revision": revision, "written": revision, "size": 0}
        self.client.write(self.index, ({"_id": n, "_source": {"number": n, **stamp}} for n in numbers))

    def amend(self, changes: Mapping[int, Json], revision: int | None = None) -> None:
        """Set some fields, by number. With a `revision`, the records are indexed again."""
        stamp = {"revision": revision} if revision else {}
        actions = ({"_op_type": "update", "_id": n, "doc": row | stamp} for n, row in changes.items())
        self.client.write(self.index, actions)

    def revise(self, changes: Mapping[int, Json]) -> None:
        if changes:
            with self.ledger.revising() as state:
                self.amend(changes, state.revision)


def _shown_number(row: Json) -> int:
    return row.get("duplicate_of") or row["number"]


def _entry(row: Json, duplicates: Sequence[Json]) -> StoredDocument:
    group = [document_in(record) for record in (row, *duplicates)]
    return StoredDocument.of(row["number"], group, row.get("predicted"), row.get("confidence"))


def _even_quotas(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """What a small class cannot fill goes to the larger ones."""
    quotas = {}
    for place, label in enumerate(sorted(sizes, key=sizes.__getitem__)):
        quotas[label] = min(sizes[label], max(total // (len(sizes) - place), 1))
        total -= quotas[label]
    return quotas


class OpenSearchDocuments(Documents):
    def __init__(self, records: Records, splits: SplitTable) -> None:
        self._records, self._splits = records, splits

    def __len__(self) -> int:
        return self._records.count(STORED)

    def __iter__(self) -> Iterator[Document]:
        return map(document_in, self._records.scan(STORED))

    def find(self, ids: Iterable[str]) -> dict[str, Document]:
        return {row["id"]: document_in(row) for row in self._records.where("id", ids)}

    def numbers(self, ids: Iterable[str]) -> dict[str, int]:
        return {row["id"]: _shown_number(row) for row in self._records.where("id", ids, "id", "duplicate_of")}

    def ids(self, numbers: Iterable[int]) -> dict[int, str]:
        return {row["number"]: row["id"] for row in self._records.where("number", numbers, "id")}

    def standings(self, ids: Iterable[str]) -> dict[str, Standing]:
        rows = self._records.where("id", ids, "id", "duplicate_of", "label")
        return {row["id"]: Standing(row["number"], _shown_number(row), row.get("label")) for row in rows}

    def ids_from(self, source: str) -> list[str]:
        return [row["id"] for row in self._records.where("source", [source], "id")]

    def shown_ids(self) -> Iterator[str]:
        return (row["id"] for row in self._records.scan(SHOWN, "id"))

    def entries(self, numbers: Iterable[int]) -> dict[int, StoredDocument]:
        wanted = set(numbers)
        query = all_of(STORED, any_of(one_of("number", wanted), one_of("duplicate_of", wanted)))
        rows = list(self._records.scan(query)) if wanted else []
        copies = map_reduce(rows, lambda row: row.get("duplicate_of"))
        asked = {row["number"]: row for row in rows if row["number"] in wanted}
        return self._splits.cut_short({n: _entry(row, copies.get(n, [])) for n, row in asked.items()})

    def put(self, documents: Sequence[Document]) -> dict[str, str]:
        given = {document.id: row_for(document) for document in documents}
        old = {row["id"]: row for row in self._records.where("id", given)}
        changed = {id_: row for id_, row in given.items() if not row.items() <= old.get(id_, {}).items()}
        if not changed:
            return {}
        new = len(changed.keys() - old.keys())
        with self._records.ledger.revising(new) as state:
            numbers = count(state.last_number - new + 1)
            whole = [
                (old.get(id_) or {"number": next(numbers)}) | row | {"predicted": None, "confidence": None}
                for id_, row in changed.items()
            ]
            self._records.amend({n: {} for row in whole if (n := row.get("duplicate_of"))}, state.revision)
            return self._records.put(whole, state.revision)

    def delete(self, ids: Iterable[str]) -> None:
        rows = self._records.where("id", ids, "duplicate_of")
        numbers = {row["number"] for row in rows}
        changes: dict[int, Json] = {n: {} for n in set(map(_shown_number, rows)) - numbers}
        copies = self._records.where("duplicate_of", numbers, "duplicate_of")
        left = (row for row in copies if row["number"] not in numbers)
        heirs = map_reduce(left, itemgetter("duplicate_of"), itemgetter("number"))
        for first, *others in heirs.values():
            changes |= {first: {"duplicate_of": None}} | {other: {"duplicate_of": first} for other in others}
        with self._records.ledger.revising() as state:
            self._records.amend(changes, state.revision)
            # Duplicates first, so that none is ever left behind a record that has gone.
            hidden = {row["number"] for row in rows if "duplicate_of" in row}
            self._records.tombstone(hidden, state.revision)
            self._records.tombstone(numbers - hidden, state.revision)

    def set_labels(self, labels: Mapping[str, str | None]) -> None:
        for label in set(labels.values()):
            row_for(Document("", label=label))  # refuses what cannot be stored
        rows = self._records.where("id", labels, "id")
        self._records.revise({row["number"]: {"label": labels[row["id"]]} for row in rows})

    def label_names(self) -> list[str]:
        return list(self._label_sizes(having("label")))

    def _label_sizes(self, query: Json) -> dict[str, int]:
        terms = {"terms": {"field": "label", "size": RESULT_WINDOW}}
        return bucket_counts(self._records.client.aggregate(self._records.index, query, terms))

    def categories(self, ids: Iterable[str]) -> dict[str, str | None]:
        rows = self._records.where("id", ids, "id", "label", "predicted")
        return {row["id"]: row.get("label") or row.get("predicted") for row in rows}

    def labels(self, enough: int | None = None) -> dict[str, str]:
        records = self._records
        if enough is None or self.count_labelled() <= enough:
            return {row["id"]: row["label"] for row in records.scan(_LABELLED, "id", "label")}
        labels: dict[str, str] = {}
        for label, quota in _even_quotas(self._label_sizes(_LABELLED), enough).items():
            query = all_of(SHOWN, {"term": {"label": label}})
            rows = records.scan(query, "id", order=[{"lot": "desc"}], limit=quota)
            labels |= {row["id"]: label for row in rows}
        return labels

    def count_labelled(self) -> int:
        return self._records.count(_LABELLED)

    def regroup(self, works: Iterable[Sequence[int]]) -> None:
        changes = {n: {"duplicate_of": None if n == work[0] else work[0]} for work in works for n in work}
        self._records.revise(changes)

    def primaries(self, shown: Iterable[str] | None = None) -> dict[str, str]:
        if shown is None:
            hidden = list(self._records.scan(HIDDEN, "id", "duplicate_of"))
        else:
            numbers = (row["number"] for row in self._records.where("id", shown, "number"))
            hidden = self._records.where("duplicate_of", numbers, "id", "duplicate_of")
        ids = self.ids(row["duplicate_of"] for row in hidden)
        return {row["id"]: ids[row["duplicate_of"]] for row in sorted(hidden, key=itemgetter("duplicate_of"))}

    def count_duplicates(self) -> int:
        return self._records.count(HIDDEN)

    def count_sources(self, last_number: int) -> list[tuple[str, int, int]]:
        records, query = self._records, all_of(STORED, bounded("number", lte=last_number))
        by_source = {"name": {"terms": {"field": "source", "missing_bucket": True}}}
        pages: Json = {"size": RESULT_WINDOW, "sources": [by_source]}
        aggregation = {"composite": pages, "aggs": {"hidden": {"value_count": {"field": "duplicate_of"}}}}
        counts = []
        while buckets := records.client.aggregate(records.index, query, aggregation)["buckets"]:
            counts += [(b["key"]["name"] or "", b["doc_count"], b["hidden"]["value"]) for b in buckets]
            pages["after"] = buckets[-1]["key"]
        return counts


class OpenSearchPredictions(Predictions):
    def __init__(self, records: Records) -> None:
        self._records = records

    def unlabelled(self, new_only: bool) -> Iterator[list[str]]:
        rows = self._records.scan(all_of(_UNLABELLED, but=[_SEEN] if new_only else []), "id")
        return chunked((row["id"] for row in rows), BATCH)

    def count_unlabelled(self) -> int:
        return self._records.count(_UNLABELLED)

    def sample(self, size: int) -> list[str]:
        return [
            row["id"] for row in self._records.scan(_UNLABELLED, "id", order=[{"lot": "desc"}], limit=size)
        ]

    def least_certain(self, limit: int) -> list[str]:
        query, order = all_of(_UNLABELLED, _SEEN), ["confidence", "number"]
        return [row["id"] for row in self._records.scan(query, "id", order=order, limit=limit)]

    def put(self, predictions: Mapping[str, Prediction]) -> None:
        changes: dict[int, Json] = {}
        for row in self._records.where("id", predictions, "id"):
            guess = predictions[row["id"]]
            label = None if guess.abstained else guess.label
            changes[row["number"]] = {"predicted": label, "confidence": guess.certainty}
        self._records.revise(changes)

    @contextmanager
    def replacing(self, batches: Iterable[Mapping[str, Prediction]]) -> Iterator[None]:
        """Wherever this is stopped, the documents that lack a prediction get one from the recorded model."""
        for rows in chunked(self._records.scan(_SEEN, "number"), BATCH):
            self._records.revise({row["number"]: {"predicted": None, "confidence": None} for row in rows})
        yield
        for batch in batches:
            self.put(batch)
