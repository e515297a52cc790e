"""Where a collection lies, and what lets us in. Credentials are read from the environment alone."""

import os
import re
import secrets
import ssl
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit

from searchapp import consent
from searchapp.checks import checked_count, checked_texts
from searchapp.errors import SearchAppError

USER, PASSWORD = "SEARCHAPP_OPENSEARCH_USER", "SEARCHAPP_OPENSEARCH_PASSWORD"
CERTIFICATES = "SEARCHAPP_OPENSEARCH_CA"
MAX_SHARDS = 1024
_NAME = re.compile(r"searchapp-[0-9a-f]{12}")
_DEFAULT_PORTS = {"http": 80, "https": 443}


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
    with suppress(ValueError):
        return (
            parts.scheme == "https"
            or parts.hostname == "localhost"
            or ip_address(parts.hostname or "").is_loopback
        )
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
        return cls(
            nodes, f"searchapp-{secrets.token_hex(6)}", checked_count(shards, "shards", highest=MAX_SHARDS)
        )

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
            try:
                options["ssl_context"] = ssl.create_default_context(
                    cafile=os.environ.get(CERTIFICATES) or None
                )
            except OSError:
                raise SearchAppError(
                    "%(name)s must name a file of PEM certificates.", name=CERTIFICATES
                ) from None
        return options
