"""What every view needs: the collection being served, and the common parts of a request."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlsplit

from flask import current_app, redirect, request, url_for
from werkzeug import Response
from werkzeug.local import LocalProxy

from searchapp import Collection, Session
from searchapp.accounts import Attempts, SignIns
from searchapp.checks import checked_count
from searchapp.records import FACETS
from searchapp.web.jobs import Jobs


@dataclass(frozen=True)
class Site:
    collection: Collection
    shared: bool
    sample_queries: Sequence[str]
    jobs: Jobs = field(default_factory=Jobs)
    attempts: Attempts = field(default_factory=Attempts)
    sign_ins: SignIns = field(default_factory=SignIns)


site = cast(Site, LocalProxy(lambda: current_app.extensions["searchapp"]))
collection = cast(Collection, LocalProxy(lambda: site.collection))


def is_api() -> bool:
    return request.path.startswith("/api/")


def is_htmx() -> bool:
    return bool(request.htmx)  # type: ignore[attr-defined]


def chosen_filters() -> dict[str, Any]:
    chosen = {name: [value for value in request.values.getlist(name) if value] for name in FACETS}
    return {name: values for name, values in chosen.items() if values}


def viewed(session_id: str) -> Session:
    """For a page to show. A colleague's mark cannot fall between its header and its list."""
    return collection.session(session_id).paused()


def chosen_session() -> Session | None:
    """The session in which a search or a document is being looked at."""
    session_id = request.values.get("session")
    return viewed(session_id) if session_id else None


def whole_number(name: str, default: int, lowest: int = 1, highest: int = 10**8) -> int:
    if not (text := request.values.get(name)):
        return default
    return checked_count(int(text) if text.isdecimal() and len(text) < 12 else text, name, lowest, highest)


def share(name: str) -> float:
    """A recall target or a confidence. What is not a number is left for the review to refuse."""
    return request.args.get(name, math.nan, float) if name in request.args else 0.95


def opened_at() -> float | None:
    """When the search that a form was sent from was first shown, by the server's clock."""
    return request.values.get("since", None, float)


def go(endpoint: str, **values: Any) -> Response:
    """After a change, send the browser to a page that is safe to reload."""
    return redirect(url_for(endpoint, **values), 303)


def local_address(address: str | None) -> str:
    """The path and query alone, so that a redirect cannot leave the site."""
    try:
        parts = urlsplit(address or "")
    except ValueError:
        return "/"
    return "/" + parts.path.lstrip("/\\") + (f"?{parts.query}" if parts.query else "")


def go_back() -> Response:
    return redirect(local_address(request.referrer), 303)
