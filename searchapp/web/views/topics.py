"""Rename a topic, or start a session from one. Home and the search page show them."""

from flask import Blueprint, redirect, request
from werkzeug import Response

from searchapp.web.context import actor, collection, go_back
from searchapp.web.views.rounds import round_address

routes = Blueprint("topics", __name__, url_prefix="/topics/<topic_id>")


@routes.post("/label")
def rename(topic_id: str) -> Response:
    collection.rename_topic(topic_id, request.form.get("label"))
    return go_back()


@routes.post("/sessions")
def start(topic_id: str) -> Response:
    session = collection.start_from_topic(topic_id, actor=actor())
    return redirect(round_address(session, session.advance(after=0)), 303)
