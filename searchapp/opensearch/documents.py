"""Documents on the cluster. It has no transactions, so steps are ordered to be safe to stop."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from searchapp.opensearch.cluster import RESULT_WINDOW, Json, all_of, any_of, bounded, having, one_of
from searchapp.opensearch.records import HIDDEN, SHOWN, STORED, Records, document_in, row_for
from searchapp.records import Document
from searchapp.store.documents import Documents, Entry, unknown

_LABELLED = all_of(SHOWN, having("label"))


def _shown_number(row: Json) -> int:
    return row.get("duplicate_of") or row["number"]


def _entry(row: Json, duplicates: Sequence[Json]) -> Entry:
    group = [document_in(record) for record in (row, *duplicates)]
    return Entry.of(row["number"], group, row.get("predicted"), row.get("confidence"))


def _even_quotas(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """What a small class cannot fill goes to the larger ones."""
    quotas = {}
    for place, label in enumerate(sorted(sizes, key=sizes.__getitem__)):
        quotas[label] = min(sizes[label], max(total // (len(sizes) - place), 1))
        total -= quotas[label]
    return quotas


class ClusterDocuments(Documents):
    def __init__(self, records: Records) -> None:
        self._records = records

    def __len__(self) -> int:
        return self._records.count(STORED)

    def __iter__(self) -> Iterator[Document]:
        return map(document_in, self._records.scan(STORED))

    def find(self, ids: Iterable[str]) -> dict[str, Document]:
        return {row["id"]: document_in(row) for row in self._records.where("id", ids)}

    def number(self, document_id: str) -> int:
        return self._place(document_id)["number"]

    def _place(self, document_id: str) -> Json:
        for row in self._records.where("id", [str(document_id)], "duplicate_of"):
            return row
        raise unknown(document_id)

    def numbers(self, ids: Iterable[str]) -> dict[str, int]:
        return {row["id"]: _shown_number(row) for row in self._records.where("id", ids, "id", "duplicate_of")}

    def ids(self, numbers: Iterable[int]) -> dict[int, str]:
        return {row["number"]: row["id"] for row in self._records.where("number", numbers, "id")}

    def entries(self, numbers: Iterable[int]) -> dict[int, Entry]:
        wanted = set(numbers)
        found = self._records.scan(
            all_of(STORED, any_of(one_of("number", wanted), one_of("duplicate_of", wanted)))
        )
        rows, duplicates = [], defaultdict(list)
        for row in found if wanted else ():
            duplicates[row.get("duplicate_of")].append(row)
            rows += [row] if row["number"] in wanted else []
        return {row["number"]: _entry(row, duplicates[row["number"]]) for row in rows}

    def put(self, documents: Sequence[Document]) -> dict[str, str]:
        return self.put_rows([row_for(document) for document in documents])

    def put_rows(self, rows: Sequence[Json]) -> dict[str, str]:
        """What a row does not set stays as it was, apart from the prediction."""
        given = {row["id"]: row for row in rows}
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

    def delete(self, ids: Iterable[str]) -> int:
        wanted = list(ids)
        rows = {row["id"]: row for row in self._records.where("id", wanted, "id", "duplicate_of")}
        if missing := [id_ for id_ in wanted if id_ not in rows]:
            raise unknown(missing[0])
        numbers = {row["number"] for row in rows.values()}
        changes: dict[int, Json] = {n: {} for n in set(map(_shown_number, rows.values())) - numbers}
        heirs = defaultdict(list)
        for row in self._records.where("duplicate_of", numbers, "duplicate_of"):
            if row["number"] not in numbers:
                heirs[row["duplicate_of"]].append(row["number"])
        for first, *others in heirs.values():
            changes |= {first: {"duplicate_of": None}} | {other: {"duplicate_of": first} for other in others}
        with self._records.ledger.revising() as state:
            self._records.amend(changes, state.revision)
            # Duplicates first, so that none is ever left behind a record that has gone.
            self._records.bury([r["number"] for r in rows.values() if "duplicate_of" in r], state.revision)
            self._records.bury(
                [r["number"] for r in rows.values() if "duplicate_of" not in r], state.revision
            )
        return len(numbers)

    def set_label(self, document_id: str, label: str | None) -> None:
        row_for(Document(document_id, label=label))  # refuses what cannot be stored
        self._records.revise({self.number(document_id): {"label": label}})

    def labels(self, enough: int | None = None) -> dict[str, str]:
        records = self._records
        if enough is None or self.count_labelled() <= enough:
            return {row["id"]: row["label"] for row in records.scan(_LABELLED, "id", "label")}
        found = records.cluster.aggregate(
            records.index, _LABELLED, {"terms": {"field": "label", "size": RESULT_WINDOW}}
        )
        quotas = _even_quotas({bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}, enough)
        return {
            row["id"]: label
            for label, quota in quotas.items()
            for row in records.scan(
                all_of(SHOWN, {"term": {"label": label}}), "id", order=[{"lot": "desc"}], limit=quota
            )
        }

    def count_labelled(self) -> int:
        return self._records.count(_LABELLED)

    def group(self, duplicate_id: str, primary_id: str) -> None:
        row, primary = self._place(duplicate_id), _shown_number(self._place(primary_id))
        if primary != row["number"]:
            moved = [*self._records.where("duplicate_of", [row["number"]], "number"), row]
            touched: dict[int, Json] = {primary: {}, _shown_number(row): {}}
            self._records.revise(touched | {other["number"]: {"duplicate_of": primary} for other in moved})

    def ungroup(self, duplicate_id: str) -> None:
        row = self._place(duplicate_id)
        self._records.revise({_shown_number(row): {}, row["number"]: {"duplicate_of": None}})

    def duplicates(self, primary_id: str) -> list[Document]:
        return [document_in(row) for row in self._records.where("duplicate_of", [self.number(primary_id)])]

    def count_duplicates(self) -> int:
        return self._records.count(HIDDEN)

    def count_sources(self, last_number: int) -> list[tuple[str, int, int]]:
        records, query = self._records, all_of(STORED, bounded("number", lte=last_number))
        pages: Json = {
            "size": RESULT_WINDOW,
            "sources": [{"name": {"terms": {"field": "source", "missing_bucket": True}}}],
        }
        aggregation = {"composite": pages, "aggs": {"hidden": {"value_count": {"field": "duplicate_of"}}}}
        counts = []
        while buckets := records.cluster.aggregate(records.index, query, aggregation)["buckets"]:
            counts += [(b["key"]["name"] or "", b["doc_count"], b["hidden"]["value"]) for b in buckets]
            pages["after"] = buckets[-1]["key"]
        return counts
