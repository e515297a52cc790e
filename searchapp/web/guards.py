"""Keep other sites out: they may neither change anything nor read anything."""

from ipaddress import ip_address

from flask import Blueprint, Response, abort, request
from flask_babel import gettext

from searchapp.accounts import Access
from searchapp.web.context import collection, is_api, site

routes = Blueprint("guards", __name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@routes.before_app_request
def check_host() -> None:
    """A site that points its own name at 127.0.0.1 would be "same origin". A password stops it as well."""
    name, colon, port = request.host.rpartition(":")
    host = name if colon and port.isdecimal() else request.host
    if not (is_loopback(host) or site.shared or Access(collection.store).has_password):
        abort(403, gettext("This server answers only at localhost or 127.0.0.1."))


@routes.before_app_request
def check_origin() -> None:
    """Browsers say where a request comes from. Scripts say nothing, and no other site can steer them."""
    origin, fetched_from = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    foreign_origin = origin is not None and origin.partition("://")[2].lower() != request.host.lower()
    follows_link = (
        request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document" and not is_api()
    )
    if foreign_origin or (fetched_from in ("cross-site", "same-site") and not follows_link):
        abort(403, gettext("Requests from other sites are refused."))


@routes.after_app_request
def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"  # so that Back shows the marks as they are now
    return response
