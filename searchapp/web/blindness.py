"""Until readings are compared, a browser is shown just one of them, and is asked before it changes sides.

This keeps honest readers from seeing each other's marks by accident. It keeps nobody out.
"""

from flask import Blueprint, abort, after_this_request, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug import Response

from searchapp import Session
from searchapp.web.context import actor, collection, go, is_api, is_htmx, local_address
from searchapp.web.preferences import keep

routes = Blueprint("blindness", __name__)


def _cookie(reading: Session) -> str:
    return f"reading-{reading.readers.first}"


def read_as(reading: Session) -> None:
    """From this response on, the browser belongs to that reading."""
    cookie = _cookie(reading)
    after_this_request(lambda response: keep(response, cookie, reading.id))


def _claimed(reading: Session) -> list[str]:
    """Among this reading and its partners, the one that the browser chose, or else any that it marked in."""
    if (chosen := request.cookies.get(_cookie(reading), "")) in (team := reading.readers.all):
        return [chosen]
    return [id_ for id_ in team if actor() and collection.session(id_).acting_as(actor()).last_action]


def own_reading(reading: Session) -> str | None:
    """Which of them belongs to this browser, if that is known."""
    return claimed[0] if len(claimed := _claimed(reading)) == 1 else None


def _may_show(session: Session, reading: Session) -> bool:
    if not (claimed := _claimed(reading)):
        return not any(each.marks or each.notes for each in (session, reading))
    if claimed == [reading.id] and request.cookies.get(_cookie(reading)) != reading.id:
        read_as(reading)
    return set(claimed) <= set(reading.readers.compared)


@routes.before_app_request
def ask_who_reads() -> Response | None:
    """A program that names a session to the API means that one, and is not asked."""
    session_id = (request.view_args or {}).get("session_id") or request.args.get("session")
    if not session_id or is_api():
        return None
    session = collection.session(session_id)
    hidden = (
        id_ for id_ in session.readers.blind_readings if not _may_show(session, collection.session(id_))
    )
    if not (reading := next(hidden, None)):
        return None
    if is_htmx():
        abort(403, gettext("This browser now belongs to another reader. Load the page again."))
    wanted = request.full_path.rstrip("?") if request.method == "GET" else local_address(request.referrer)
    return go("blindness.choose", reading_id=reading, next=wanted)


@routes.route("/readings/<reading_id>", methods=["GET", "POST"])
def choose(reading_id: str) -> ResponseReturnValue:
    reading = collection.session(reading_id)
    if request.method == "POST":
        read_as(reading)
        return redirect(local_address(request.args.get("next")), 303)
    names = {id_: collection.session(id_).name for id_ in reading.readers.all}
    return render_template("readers/whose.html", names=names, wanted=reading.id)
