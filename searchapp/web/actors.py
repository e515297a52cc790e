"""Who is acting, so that Undo takes back nothing of anyone else's. It is a name, and grants nothing."""

import secrets

from flask import Blueprint, Response, request

from searchapp import Session
from searchapp.web.context import collection

routes = Blueprint("actors", __name__)

_COOKIE = "actor"
_LIFE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow


def actor() -> str:
    """A browser has its cookie. A program may send a header, and is otherwise one with all that do not."""
    return request.headers.get("Searchapp-Actor") or request.cookies.get(_COOKIE, "")


def acting_in(session_id: str) -> Session:
    return collection.session(session_id).acting_as(actor(), request.headers.get("Idempotency-Key", ""))


@routes.after_app_request
def name_the_browser(response: Response) -> Response:
    if response.mimetype == "text/html" and request.method == "GET" and _COOKIE not in request.cookies:
        response.set_cookie(_COOKIE, secrets.token_hex(8), _LIFE_SECONDS, httponly=True, samesite="Lax")
    return response
