"""Signing in to a collection that has a password."""

from flask import Blueprint, abort, g, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug import Response

from searchapp.accounts import LOCKOUT_SECONDS, Access
from searchapp.web.context import collection, go, is_api, is_htmx, local_address, site

routes = Blueprint("sharing", __name__)

_KEY = "sign_in"
_OPEN_TO_ALL = ("static", "sharing.sign_in", "preferences.choose")


@routes.before_app_request
def require_password() -> Response | None:
    access, credentials = Access(collection.store), request.authorization
    g.has_password = access.has_password
    if access.has_password:
        token = credentials.token if credentials and credentials.type == "bearer" else None
        g.admitted = site.sign_ins.holds(session.get(_KEY, ""), access) or access.accepts_token(token or "")
    else:
        g.admitted = not site.shared
    if g.admitted or request.endpoint in _OPEN_TO_ALL:
        return None
    if is_api() or is_htmx():
        abort(401, gettext("Sign in again in another tab, or send the API token."))
    # A browser that is sent on to a download goes on showing the sign-in form.
    is_page = request.method == "GET" and not (request.referrer and str(request.endpoint).endswith(".export"))
    wanted = request.full_path.rstrip("?") if is_page else local_address(request.referrer)
    return go("sharing.sign_in", next=wanted)


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    onwards = redirect(local_address(request.args.get("next")), 303)
    if g.admitted:
        return onwards
    if request.method != "POST":
        return render_template("sign_in.html")
    access, address = Access(collection.store), request.remote_addr or ""
    if not site.attempts.admit(address):
        problem = gettext("Too many attempts. Try again in %(count)d minutes.", count=LOCKOUT_SECONDS // 60)
        return render_template("sign_in.html", problem=problem), 429, {"Retry-After": str(LOCKOUT_SECONDS)}
    if not access.accepts_password(request.form.get("password", "")):
        return render_template("sign_in.html", problem=gettext("That is not the password.")), 401
    site.attempts.forgive(address)
    session[_KEY] = site.sign_ins.begin(access)
    return onwards


@routes.post("/sign-out")
def sign_out() -> Response:
    site.sign_ins.end(session.get(_KEY, ""))
    session.clear()
    return go("sharing.sign_in")
