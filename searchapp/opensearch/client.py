"""Where a collection lies, and requests to it, whose answers are whole or else errors that say why.

Credentials are read from the environment alone. No other module imports opensearch-py.
"""

import json
import os
import re
import secrets
import ssl
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address
from itertools import count
from typing import Any, Self
from urllib.parse import urlsplit

from opensearchpy import OpenSearch, exceptions, helpers

from searchapp import consent
from searchapp.checks import checked_count, checked_texts
from searchapp.errors import SearchAppError, StorageError, another_writer
from searchapp.opensearch.dsl import Json, row_of
from searchapp.retrieval.query_terms import too_broad

USER, PASSWORD = "SEARCHAPP_OPENSEARCH_USER", "SEARCHAPP_OPENSEARCH_PASSWORD"
CERTIFICATES = "SEARCHAPP_OPENSEARCH_CA"
MAX_SHARDS = 1024
_OLDEST_VERSION = (2, 8)  # the ledger reads with `preference=_primary`
_NAME = re.compile(r"searchapp-[0-9a-f]{12}")
_DEFAULT_PORTS = {"http": 80, "https": 443}

# OpenSearch's default limits, which docs/scaling.md lists.
RESULT_WINDOW = 10_000
BULK_BYTES = 5 * 2**20

RETRIES, FIRST_BACKOFF = 7, 0.5  # doubling, so OpenSearch may push back for a minute
_TIMEOUT_SECONDS, _BULK_TIMEOUT_SECONDS = 30, 120


def _checked_url(url: str) -> str:
    """No message quotes it, since a mistyped address may hold a password."""
    if "@" in url:
        raise SearchAppError(
            "Leave the user and the password out of the address. Set %(user)s and %(password)s.",
            user=USER,
            password=PASSWORD,
        )
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _DEFAULT_PORTS and parts.hostname and not (parts.query or parts.fragment):
            # The client would take a missing port for 9200.
            port = "" if parts.port else f":{_DEFAULT_PORTS[parts.scheme]}"
            return f"{parts.scheme}://{parts.netloc.rstrip(':')}{port}{parts.path.rstrip('/')}"
    raise SearchAppError("An OpenSearch address looks like https://host:9200.")


def _is_private(url: str) -> bool:
    """Whether nobody on the network can read what is sent there."""
    parts = urlsplit(url)
    if parts.scheme == "https" or parts.hostname == "localhost":
        return True
    with suppress(ValueError):
        return ip_address(parts.hostname or "").is_loopback
    return False


@dataclass(frozen=True)
class Address:
    """Any of the nodes at `urls` will do. The names of the collection's indexes begin with `name`."""

    urls: tuple[str, ...]
    name: str
    shards: int

    @classmethod
    def new(cls, urls: str | Iterable[str], shards: int) -> Self:
        """Of `urls` that the user has named, and which may be sent their credentials from now on."""
        listed = checked_texts(urls.split(",") if isinstance(urls, str) else urls, "opensearch") or [""]
        nodes = tuple(dict.fromkeys(map(_checked_url, listed)))
        if os.environ.get(USER):
            for url in nodes:
                consent.give(url)
        name = f"searchapp-{secrets.token_hex(6)}"
        return cls(nodes, name, checked_count(shards, "shards", highest=MAX_SHARDS))

    @classmethod
    def recorded(cls, setting: dict[str, Any]) -> Self:
        """Checked again, since another name could reach indexes that are not the collection's."""
        if not _NAME.fullmatch(setting["name"]):
            raise SearchAppError("The collection names indexes that searchapp did not make.")
        return cls(tuple(map(_checked_url, setting["urls"])), setting["name"], setting["shards"])

    def security(self) -> dict[str, Any]:
        """The client's options. There is none for skipping the check of a certificate."""
        options: dict[str, Any] = {}
        if user := os.environ.get(USER):
            if not all(map(_is_private, self.urls)):
                raise SearchAppError("A password is sent to another machine only over https.")
            if not all(map(consent.is_given, self.urls)):
                raise SearchAppError(
                    "The collection names the OpenSearch server %(urls)s, to which you have not sent your "
                    "password from this computer. If you trust it, name it with "
                    "`searchapp index --opensearch`.",
                    urls=",".join(self.urls),
                )
            options["http_auth"] = user, os.environ.get(PASSWORD, "")
        if any(url.startswith("https:") for url in self.urls):
            authorities = os.environ.get(CERTIFICATES) or None
            try:
                options["ssl_context"] = context = ssl.create_default_context(cafile=authorities)
            except OSError:
                raise SearchAppError(
                    "%(name)s must name a file of PEM certificates.", name=CERTIFICATES
                ) from None
            if authorities:
                # Python 3.13 would demand extensions that OpenSearch's recipe for an authority leaves out.
                context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return options


def _incomplete() -> StorageError:
    return StorageError("Part of OpenSearch is not answering, so results would be incomplete. Try again.")


def _cause(error: object) -> str:
    if isinstance(error, dict):
        inner = error.get("caused_by") or error.get("error") or error.get("reason") or error.get("type")
        return _cause(inner)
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
            pool_maxsize=32,
            **self.address.security(),
        )

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def request(
        self, method: str, path: str, body: Json | None = None, *, retries: int = RETRIES, **params: Any
    ) -> Json:
        """`params` go in the URL, but for opensearch-py's `request_timeout` and statuses to `ignore`."""
        # Escaped, because an id or a filter may hold half of a character pair.
        encoded = None if body is None else json.dumps(body)
        with self._explained():
            for attempt in count():
                try:
                    answer = self._client.transport.perform_request(method, f"/{path}", dict(params), encoded)
                    break
                except exceptions.TransportError as error:
                    if error.status_code != 429 or attempt == retries:
                        raise
                time.sleep(FIRST_BACKOFF * 2**attempt)
            if not isinstance(answer, dict):
                raise exceptions.SerializationError
        return answer

    def check_version(self) -> None:
        """A user who may not ask for it is given the benefit of the doubt."""
        version = self.request("GET", "", ignore=[403]).get("version", {}).get("number")
        if version and tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_VERSION:
            raise StorageError(
                "searchapp needs OpenSearch %(needed)s or newer, and the server has %(found)s.",
                needed=".".join(map(str, _OLDEST_VERSION)),
                found=version,
            )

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
                "No verified TLS connection to %(urls)s: %(cause)s. "
                "A private certificate authority belongs in %(name)s.",
                urls=urls,
                cause=_cause(error.error).rstrip("."),
                name=CERTIFICATES,
            ) from error
        except exceptions.ConnectionError as error:
            raise StorageError(
                "OpenSearch at %(urls)s does not answer. Sessions and their marks are safe.", urls=urls
            ) from error
        except exceptions.SerializationError as error:
            raise StorageError("What answers at %(urls)s is not OpenSearch.", urls=urls) from error
        except exceptions.TransportError as error:
            raise _refusal(error) from error


def _refusal(error: exceptions.TransportError) -> SearchAppError:
    status, details, cause = error.status_code, str(error.info), _cause(error.info)
    if "too_many_clauses" in details or "too_many_nested_clauses" in details:
        return too_broad()
    if status == 401 or error.error == "security_exception":
        return StorageError(
            "OpenSearch refused access. Check %(user)s and %(password)s.", user=USER, password=PASSWORD
        )
    if error.error == "index_not_found_exception":
        return StorageError(
            "OpenSearch says: %(cause)s. If that lasts, rebuild, or restore its snapshot.", cause=cause
        )
    if status == 409:
        return another_writer()
    if status == 429:
        return StorageError(
            "OpenSearch is overloaded. Run this again to carry on. It said: %(cause)s", cause=cause
        )
    if status in (502, 503, 504):
        return _incomplete()
    return StorageError("OpenSearch refused a request: %(cause)s", cause=_cause(error.info or status))
