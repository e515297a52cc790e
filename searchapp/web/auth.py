"""Who may come in: no other site, and on a collection with a password only those who have signed in."""

import secrets
from ipaddress import ip_address

from flask import Blueprint, abort, g, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug import Response

from searchapp.accounts import LOCKOUT_SECONDS
from searchapp.web.context import collection, go, is_api, is_htmx, local_address, site

routes = Blueprint("auth", __name__)

_KEY = "sign_in"
_OPEN_TO_ALL = ("static", "auth.sign_in", "preferences.choose")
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
    if not (is_loopback(host) or site.shared or collection.access().has_password):
        abort(403, gettext("This server answers only at localhost or 127.0.0.1."))


@routes.before_app_request
def check_origin() -> None:
    """Browsers say where a request comes from. Scripts say nothing, and no other site can steer them."""
    origin, fetched_from = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    foreign_origin = origin is not None and origin.partition("://")[2].lower() != request.host.lower()
    wants_page = request.headers.get("Sec-Fetch-Dest") == "document" and not is_api()
    follows_link = request.method == "GET" and wants_page
    if foreign_origin or (fetched_from in ("cross-site", "same-site") and not follows_link):
        abort(403, gettext("Requests from other sites are refused."))


@routes.after_app_request
def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"  # so that Back shows the marks as they are now
    return response


@routes.before_app_request
def require_password() -> Response | None:
    access, credentials = collection.access(), request.authorization
    g.has_password = access.has_password
    if access.has_password:
        token = credentials.token if credentials and credentials.type == "bearer" else None
        signed_in = site.sign_ins.get(session.get(_KEY, "")) == access.stamp
        g.admitted = signed_in or access.accepts_token(token or "")
    else:
        g.admitted = not site.shared
    if g.admitted or request.endpoint in _OPEN_TO_ALL:
        return None
    if is_api() or is_htmx():
        abort(401, gettext("Sign in again in another tab, or send the API token."))
    # A browser that is sent on to a download goes on showing the sign-in form.
    is_page = request.method == "GET" and not (request.referrer and str(request.endpoint).endswith(".export"))
    wanted = request.full_path.rstrip("?") if is_page else local_address(request.referrer)
    return go("auth.sign_in", next=wanted)


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    onwards = redirect(local_address(request.args.get("next")), 303)
    if g.admitted:
        return onwards
    if request.method != "POST":
        return render_template("sign_in.html")
    access, address = collection.access(), request.remote_addr or ""
    if not site.attempts.admit(address):
        problem = gettext("Too many attempts. Try again in %(count)d minutes.", count=LOCKOUT_SECONDS // 60)
        return render_template("sign_in.html", problem=problem), 429, {"Retry-After": str(LOCKOUT_SECONDS)}
    if not access.accepts_password(request.form.get("password", "")):
        return render_template("sign_in.html", problem=gettext("That is not the password.")), 401
    site.attempts.forgive(address)
    session[_KEY] = secrets.token_urlsafe(32)
    site.sign_ins[session[_KEY]] = access.stamp
    return onwards


@routes.post("/sign-out")
def sign_out() -> Response:
    site.sign_ins.pop(session.get(_KEY, ""), None)
    session.clear()
    return go("auth.sign_in")
