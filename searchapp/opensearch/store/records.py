"""The index of records, as rows. Whatever is written can be read at once."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from more_itertools import chunked

from searchapp.errors import Message, unstorable
from searchapp.opensearch.client import RESULT_WINDOW, Client, Json, all_of, having, one_of, only
from searchapp.opensearch.ledger import Ledger
from searchapp.records import Document
from searchapp.retrieval.base import sample_key
from searchapp.store.base import source_of

# A document's postings travel in one request, and those of a longer one could pass OpenSearch's 100 MB.
MAX_CHARACTERS = 1_000_000
_WHOLE_PAGE = 500

STORED = having("id")
HIDDEN = having("duplicate_of")
SHOWN = all_of(STORED, but=[HIDDEN])


def row_for(document: Document) -> Json:
    content = json.dumps(
        [document.title, document.text, dict(document.metadata), dict(document.fields)], ensure_ascii=False
    )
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
        return sorted(rows, key=lambda row: row["number"])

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
        return refused | {
            sent[key]["id"]: cause for key, cause in self.client.bulk(self.index, actions).items()
        }

    def tombstone(self, numbers: Iterable[int], revision: int) -> None:
        stamp = {"revision": revision, "written": revision, "size": 0}
        self.client.write(self.index, ({"_id": n, "_source": {"number": n, **stamp}} for n in numbers))

    def amend(self, changes: Mapping[int, Json], revision: int | None = None) -> None:
        """Set some fields, by number. With a `revision`, the records are indexed again."""
        stamp = {"revision": revision} if revision else {}
        self.client.write(
            self.index, ({"_op_type": "update", "_id": n, "doc": row | stamp} for n, row in changes.items())
        )

    def revise(self, changes: Mapping[int, Json]) -> None:
        if changes:
            with self.ledger.revising() as state:
                self.amend(changes, state.revision)
