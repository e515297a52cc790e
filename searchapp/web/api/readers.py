"""The JSON calls for criteria, second readings and their comparison."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, request
from flask_babel import gettext
from werkzeug import Response

from searchapp import NotFoundError, Session
from searchapp.session import Comparison
from searchapp.web.api.sessions import show_session
from searchapp.web.context import Body, Json, collection
from searchapp.web.transfers import download, save_uploads

routes = Blueprint("readers_api", __name__, url_prefix="/api")


@routes.put("/sessions/<session_id>/criteria")
def set_criteria(session_id: str) -> Json:
    session, body = collection.session(session_id), Body()
    session.set_criteria(
        body.get("text", session.criteria.text), body.get("reasons", session.criteria.reasons)
    )
    return show_session(session_id)


@routes.post("/sessions/<session_id>/second-readings")
def second_reading(session_id: str) -> tuple[Json, int]:
    body = Body()
    second = collection.second_reading(session_id, body.text("name", ""), share=body.get("share", None))
    return show_session(second.id), 201


@routes.put("/sessions/<session_id>/share")
def confine_reading(session_id: str) -> Json:
    collection.confine_reading(session_id, share := Body().get("share"))
    return {"id": session_id, "share": share}


@routes.get("/sessions/<session_id>/reading")
def export_reading(session_id: str) -> Response:
    name = gettext("%(name)s, to read", name=collection.session(session_id).name[:40])
    return download(name, lambda output, _: collection.export_reading(session_id, output), "jsonl")


def received_reading() -> Session:
    with TemporaryDirectory() as folder:
        return collection.start_reading(save_uploads(Path(folder))[0])


@routes.post("/readings")
def start_reading() -> tuple[Json, int]:
    return show_session(received_reading().id), 201


@routes.get("/sessions/<session_id>/decisions")
def agreed_decisions(session_id: str) -> Json:
    return {"decisions": collection.session(session_id).agreed_decisions()}


def _compared(session_id: str, other_id: str) -> Comparison:
    session, other = collection.session(session_id), collection.session(other_id)
    if other.id == session.id or other.id not in session.readers.compared:
        raise NotFoundError("These readings are not being compared.")
    return Comparison(session, other)


@routes.route("/sessions/<session_id>/comparisons/<other_id>", methods=["GET", "PUT"])
def compare(session_id: str, other_id: str) -> Json:
    """Only PUT ends the blindness."""
    comparison = (collection.compare if request.method == "PUT" else _compared)(session_id, other_id)
    return asdict(comparison.summary())


@routes.delete("/sessions/<session_id>/comparisons/<other_id>")
def stop_comparing(session_id: str, other_id: str) -> Json:
    comparison = _compared(session_id, other_id)
    (comparison.separate if Body().flag("separate") else comparison.hide)()
    return show_session(session_id)


@routes.patch("/sessions/<session_id>/comparisons/<other_id>")
def resolve(session_id: str, other_id: str) -> Json:
    comparison, body = _compared(session_id, other_id), Body()
    comparison.resolve(body.text("id"), body.get("mark"), reason=body.text("reason", ""))
    return asdict(comparison.summary())
