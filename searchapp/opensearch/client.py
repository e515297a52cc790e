"""Requests, whose answers are whole or else errors that say why. No other module imports the client."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from more_itertools import chunked
from opensearchpy import OpenSearch, exceptions, helpers

from searchapp.errors import SearchAppError, StorageError, another_writer
from searchapp.opensearch.address import CERTIFICATES, PASSWORD, USER, Address
from searchapp.retrieval.query_terms import too_broad

Json = dict[str, Any]

# OpenSearch's default limits, which docs/scaling.md lists.
RESULT_WINDOW = 10_000
MAX_TERMS = 65_536
BULK_BYTES = 5 * 2**20

RETRIES, FIRST_BACKOFF = 7, 0.5  # doubling, so OpenSearch may push back for a minute
_TIMEOUT_SECONDS, _BULK_TIMEOUT_SECONDS = 30, 120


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


def _incomplete() -> StorageError:
    return StorageError("Part of OpenSearch is not answering, so results would be incomplete. Try again.")


def _cause(error: object) -> str:
    if isinstance(error, dict):
        return _cause(
            error.get("caused_by") or error.get("error") or error.get("reason") or error.get("type")
        )
    return " ".join(str(error).split())[:200]


class Client:
    """Safe to share between threads. Nothing is sent until something is asked."""

    def __init__(self, address: Address) -> None:
        self.address = address

    @cached_property
    def _client(self) -> OpenSearch:
        urls = self.address.urls
        return OpenSearch(
            list(urls),
            timeout=_TIMEOUT_SECONDS,
            max_retries=len(urls),
            retry_on_timeout=len(urls) > 1,
            pool_maxsize=16,
            **self.address.security(),
        )

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def request(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        *,
        ignore: Collection[int] = (),
        **params: object,
    ) -> Json:
        # Escaped, because an id or a filter may hold half of a character pair.
        encoded = None if body is None else json.dumps(body)
        with self._explained():
            answer = self._client.transport.perform_request(
                method, f"/{path}", params, encoded, ignore=ignore
            )
            if not isinstance(answer, dict):
                raise exceptions.SerializationError
        return answer

    def refresh(self, index: str) -> None:
        if self.request("POST", f"{index}/_refresh")["_shards"]["failed"]:
            raise _incomplete()

    def search(self, index: str, body: Json) -> Json:
        # By default OpenSearch answers from the shards that it can reach, with status 200.
        body = {"track_total_hits": False} | body
        answer = self.request("POST", f"{index}/_search", body, allow_partial_search_results="false")
        if answer["timed_out"] or answer["_shards"]["successful"] < answer["_shards"]["total"]:
            raise _incomplete()
        return answer

    def count(self, index: str, query: Json) -> int:
        answer = self.search(index, {"query": query, "size": 0, "track_total_hits": True})
        return answer["hits"]["total"]["value"]

    def aggregate(self, index: str, query: Json, aggregation: Json) -> Json:
        answer = self.search(index, {"query": query, "size": 0, "aggs": {"it": aggregation}})
        return answer["aggregations"]["it"]

    def scan(
        self,
        index: str,
        query: Json,
        parts: Json,
        *,
        order: Sequence[object] = ("number",),
        limit: int | None = None,
        page: int = RESULT_WINDOW,
    ) -> Iterator[Json]:
        """Every match's `parts` and `score`, past the result window. No two matches may tie in `order`."""
        body = {"query": query, "sort": order, **parts}
        while size := page if limit is None else min(page, limit):
            hits = self.search(index, body | {"size": size})["hits"]["hits"]
            yield from (row_of(hit) | {"score": hit["_score"]} for hit in hits)
            if len(hits) < size:
                return
            body["search_after"] = hits[-1]["sort"]
            limit = limit and limit - size

    def bulk(self, index: str, actions: Iterable[Json], *, refresh: bool = True) -> dict[str, str]:
        """Returns the reason for each item that was refused for what it holds, by `_id`.

        Every action names its `_id`, so that sending one twice does no harm.
        """
        refused = {}
        with self._explained():
            for _, item in helpers.streaming_bulk(
                self._client,
                actions,
                index=index,
                chunk_size=RESULT_WINDOW,
                max_chunk_bytes=BULK_BYTES,
                max_retries=RETRIES,
                initial_backoff=FIRST_BACKOFF,  # type: ignore[arg-type]
                raise_on_error=False,
                yield_ok=False,
                refresh=refresh,
                request_timeout=_BULK_TIMEOUT_SECONDS,
            ):
                [outcome] = item.values()
                if outcome["status"] == 400:
                    refused[outcome["_id"]] = _cause(outcome["error"])
                elif "error" in outcome:  # OpenSearch's own trouble, which the next items would meet too
                    raise exceptions.TransportError(outcome["status"], outcome["error"]["type"], outcome)
        return refused

    def write(self, index: str, actions: Iterable[Json]) -> None:
        """For items that OpenSearch has no cause to refuse."""
        for cause in self.bulk(index, actions).values():
            raise StorageError("OpenSearch refused a request: %(cause)s", cause=cause)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        urls = ", ".join(self.address.urls)
        try:
            yield
        except exceptions.SSLError as error:
            raise StorageError(
                "No verified TLS connection to %(urls)s. For a private certificate authority, set %(name)s.",
                urls=urls,
                name=CERTIFICATES,
            ) from error
        except exceptions.ConnectionError as error:
            raise StorageError(
                "OpenSearch at %(urls)s does not answer. Sessions and their marks are safe.",
                urls=urls,
            ) from error
        except exceptions.SerializationError as error:
            raise StorageError("What answers at %(urls)s is not OpenSearch.", urls=urls) from error
        except exceptions.TransportError as error:
            raise _refusal(error) from error


def _refusal(error: exceptions.TransportError) -> SearchAppError:
    status, details = error.status_code, str(error.info)
    if "too_many_clauses" in details or "too_many_nested_clauses" in details:
        return too_broad()
    if status == 401 or error.error == "security_exception":
        return StorageError(
            "OpenSearch refused access. Check %(user)s and %(password)s.", user=USER, password=PASSWORD
        )
    if error.error == "index_not_found_exception":
        return StorageError(
            "OpenSearch says: %(cause)s. If that lasts, rebuild, or restore its snapshot.",
            cause=_cause(error.info),
        )
    if status == 409:
        return another_writer()
    if status == 429:
        return StorageError(
            "OpenSearch is overloaded. Run this again to carry on. It said: %(cause)s",
            cause=_cause(error.info),
        )
    if status in (502, 503, 504):
        return _incomplete()
    return StorageError("OpenSearch refused a request: %(cause)s", cause=_cause(error.info or status))
