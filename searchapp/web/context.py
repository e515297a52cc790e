"""What every view needs: the collection being served, who is acting, and the common parts of a request."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast
from urllib.parse import urlsplit

from flask import Blueprint, Flask, current_app, redirect, request, url_for
from werkzeug import Response
from werkzeug.local import LocalProxy

from searchapp import Collection, SearchAppError, Session
from searchapp.accounts import Attempts
from searchapp.checks import checked_count, checked_text
from searchapp.records import FACETS, Filters
from searchapp.text.query_parser import MAX_QUERY_LENGTH
from searchapp.web.jobs import Job, Jobs

routes = Blueprint("context", __name__)

_COLUMN_PREFIX = "column."
_ACTOR_COOKIE = "actor"
_ACTOR_SECONDS = 400 * 24 * 3600  # the longest that browsers allow

T = TypeVar("T")

Json = dict[str, Any]

_REQUIRED: Any = object()


@dataclass
class Site:
    collection: Collection
    shared: bool
    sample_queries: Sequence[str]
    jobs: Jobs = field(default_factory=Jobs)
    attempts: Attempts = field(default_factory=Attempts)
    sign_ins: dict[str, str] = field(default_factory=dict)
    """The password's stamp at each sign-in. A cookie holds only the key, so signing out ends its copies."""

    def train_soon(self) -> Job:
        return self.jobs.train(lambda progress: self.collection.train(progress=progress))


def site_of(app: Flask) -> Site:
    return cast(Site, app.extensions["searchapp"])


site = cast(Site, LocalProxy(lambda: site_of(current_app)))
collection = cast(Collection, LocalProxy(lambda: site.collection))


def is_api() -> bool:
    return request.path.startswith("/api/")


def is_htmx() -> bool:
    return bool(request.htmx)  # type: ignore[attr-defined]


def filter_parameter(name: str) -> str:
    """A column's name takes a prefix, since it may be `page` or `q`."""
    return name if name in FACETS else _COLUMN_PREFIX + name


def filter_parameters(filters: Filters) -> dict[str, Any]:
    return {filter_parameter(name): values for name, values in filters.items()}


def chosen_filters() -> dict[str, Any]:
    columns = (p.removeprefix(_COLUMN_PREFIX) for p in request.values if p.startswith(_COLUMN_PREFIX))
    names = (*FACETS, *sorted(columns))
    chosen = {name: list(filter(None, request.values.getlist(filter_parameter(name)))) for name in names}
    return {name: values for name, values in chosen.items() if values}


def viewed(session_id: str) -> Session:
    """For a page to show. A colleague's mark cannot fall between its header and its list."""
    return collection.session(session_id).paused()


def chosen_session() -> Session | None:
    """The session in which a search or a document is being looked at."""
    session_id = request.values.get("session")
    return viewed(session_id) if session_id else None


def opened_at() -> float | None:
    """When the search that a request comes from was first shown, by the server's clock."""
    return request.values.get("since", None, float)


def whole_number(name: str, default: int, lowest: int = 1, highest: int = 10**8) -> int:
    if not (text := request.values.get(name)):
        return default
    return checked_count(int(text) if text.isdecimal() and len(text) < 12 else text, name, lowest, highest)


def asked_flag(name: str) -> bool | None:
    """The last value counts, since a form says false before the box that may say true."""
    if (text := ["", *request.values.getlist(name)][-1].lower()) not in ("", "true", "false"):
        raise SearchAppError("“%(name)s” must be true or false.", name=name)
    return text == "true" if text else None


def asked_aim() -> dict[str, Any]:
    """Any `target`, `confidence` and `strict`. What cannot be read is left for the review to refuse."""
    values = request.values
    aim: dict[str, Any] = {n: values.get(n, math.nan, float) for n in ("target", "confidence") if n in values}
    if "strict" in values:
        aim["strict"] = {"true": True, "false": False}.get(values["strict"].lower())
    return aim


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


def actor() -> str:
    """A name, so that Undo takes back nothing of anyone else's. It grants nothing.

    A browser has its cookie. A program may send a header, and is otherwise one with all that do not.
    """
    return request.headers.get("Searchapp-Actor") or request.cookies.get(_ACTOR_COOKIE, "")


def acting_in(session_id: str) -> Session:
    return collection.session(session_id).acting_as(actor(), request.headers.get("Idempotency-Key", ""))


@routes.after_app_request
def name_the_browser(response: Response) -> Response:
    if response.mimetype == "text/html" and request.method == "GET" and _ACTOR_COOKIE not in request.cookies:
        name = secrets.token_hex(8)
        response.set_cookie(_ACTOR_COOKIE, name, _ACTOR_SECONDS, httponly=True, samesite="Lax")
    return response


@dataclass(frozen=True)
class Paged(Generic[T]):
    """The `items` of page `number`, of a `total`. `parameter` holds that number in an address."""

    items: Sequence[T]
    number: int
    size: int
    total: int
    parameter: str = "page"

    @property
    def pages(self) -> int:
        return math.ceil(self.total / self.size)


def paged(items: Sequence[T], size: int, parameter: str = "page", *, number: int | None = None) -> Paged[T]:
    """Page `number`, even if empty. Without one, the request's, or the last if the list has shrunk."""
    last = max(math.ceil(len(items) / size), 1)
    number = number or min(whole_number(parameter, 1), last)
    return Paged(items[(number - 1) * size : number * size], number, size, len(items), parameter)


class Body:
    """A request's JSON object. Lists and counts are checked by the layers below."""

    def __init__(self) -> None:
        try:
            fields = request.get_json(force=True, silent=True) if request.get_data().strip() else {}
        except RecursionError:
            fields = None
        if not isinstance(fields, dict):
            raise SearchAppError("The request's body must be a JSON object.")
        self._fields: Json = fields

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def get(self, name: str, default: Any = _REQUIRED) -> Any:
        if (value := self._fields.get(name, default)) is _REQUIRED:
            raise SearchAppError("The request needs “%(name)s”.", name=name)
        return value

    def text(self, name: str, default: str = _REQUIRED) -> str:
        value = self.get(name, default)
        return checked_text("" if value is None else value, name, MAX_QUERY_LENGTH)

    def flag(self, name: str) -> bool | None:
        if not isinstance(value := self.get(name, None), bool | None):
            raise SearchAppError("“%(name)s” must be true or false.", name=name)
        return value
