"""Pieces of OpenSearch's requests, and readers of its answers."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from more_itertools import chunked

Json = dict[str, Any]

MAX_TERMS = 65_536  # OpenSearch's default limit for one clause


def all_of(*clauses: Json, but: Sequence[Json] = ()) -> Json:
    return {"bool": {"filter": list(clauses), "must_not": list(but)}}


def any_of(*clauses: Json) -> Json:
    return {"bool": {"should": list(clauses), "minimum_should_match": 1}} if clauses else {"match_none": {}}


def one_of(field: str, values: Collection[object]) -> Json:
    return any_of(*({"terms": {field: chunk}} for chunk in chunked(values, MAX_TERMS)))


def having(field: str) -> Json:
    return {"exists": {"field": field}}


def bounded(field: str, **bounds: object) -> Json:
    return {"range": {field: bounds}}


def row_of(hit: Json) -> Json:
    """Its source, and the first value of each field that was asked for."""
    return hit.get("_source", {}) | {name: values[0] for name, values in hit.get("fields", {}).items()}


def bucket_counts(aggregation: Json) -> Counter[str]:
    return Counter({str(bucket["key"]): bucket["doc_count"] for bucket in aggregation["buckets"]})


def only(*fields: str) -> Json:
    """Asks for these fields from their columns, which spares OpenSearch reading whole documents."""
    return {"docvalue_fields": fields, "stored_fields": "_none_"}
