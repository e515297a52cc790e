"""Steer a session: its clusters, its queries and its words."""

import re

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from searchapp.web.actors import acting_in
from searchapp.web.context import chosen_session, go_back, is_htmx
from searchapp.web.screening import go_to_round

routes = Blueprint("steering", __name__)

_SEPARATORS = re.compile(r"[,，、;；\n]")


def _listed(name: str) -> list[str]:
    return [word for part in _SEPARATORS.split(request.form.get(name, "")) if (word := part.strip())]


@routes.get("/clusters")
def clusters() -> str:
    """The panel, which the page fetches again after marks."""
    return render_template("parts/clusters.html", current=chosen_session())


@routes.post("/sessions/<session_id>/clusters")
def steer(session_id: str) -> ResponseReturnValue:
    session, cluster = acting_in(session_id), request.form["cluster"]
    match action := request.form["change"]:
        case "rename":
            session.rename_cluster(cluster, request.form["label"])
        case "mute" | "unmute":
            session.mute_cluster(cluster, action == "mute")
        case "boost" | "unboost":
            session.boost_cluster(cluster, action == "boost")
        case "merge":
            session.merge_clusters([cluster, request.form["other"]])
        case "focus" | "unfocus":
            session.focus_cluster(cluster if action == "focus" else None)
            return go_to_round(session, session.next_round().round)
        case _:
            abort(400)
    return render_template("parts/clusters.html", current=session) if is_htmx() else go_back()


@routes.post("/sessions/<session_id>/queries/remove")
def remove_query(session_id: str) -> Response:
    session = acting_in(session_id)
    session.remove_query(request.form["query"])
    return go_to_round(session, session.next_round().round)


@routes.post("/sessions/<session_id>/words")
def strike_word(session_id: str) -> str:
    session = acting_in(session_id)
    session.strike_word(request.form.get("strike") or request.form["restore"], "strike" in request.form)
    return render_template("parts/words.html", current=session, page=session.page())


@routes.post("/sessions/<session_id>/highlights")
def highlight(session_id: str) -> Response:
    acting_in(session_id).set_highlight_words(_listed("include"), _listed("exclude"))
    return go_back()
