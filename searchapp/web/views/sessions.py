"""The list of sessions, each one's history, and taking marks in and out."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, flash, render_template, request
from flask_babel import gettext
from werkzeug import Response

from searchapp.importing import marks
from searchapp.records import Mark
from searchapp.session import Session
from searchapp.web.actors import acting_in
from searchapp.web.api import sessions as sessions_api
from searchapp.web.context import collection, go, go_back, viewed, whole_number
from searchapp.web.highlighting import Painter
from searchapp.web.transfers import save_uploads

routes = Blueprint("sessions", __name__, url_prefix="/sessions")

_PAGE_SIZE = 20


@routes.get("")
def index() -> str:
    return render_template("sessions.html", summaries=collection.sessions())


def _headings(session: Session) -> dict[str, list[str]]:
    """For each document in the history, the lists that hold it. "" is the main one."""
    state = session.state
    headings = {id_: ["", marking.mark] for id_, marking in reversed(state.markings.items())}
    on_screen = {hit.document for page in state.pages[-1:] for hit in page.hits}
    headings |= {id_: ["passed"] for id_ in state.served if id_ not in headings and id_ not in on_screen}
    for id_ in state.notes:
        headings.setdefault(id_, [""]).append("note")
    return headings


@routes.get("/<session_id>/history")
def history(session_id: str) -> str:
    """The latest first, narrowed by mark, by cluster, and by words in the document or its note."""
    session = viewed(session_id)
    ids = list(headings := _headings(session))
    if cluster := session.cluster(member) if (member := request.args.get("cluster")) else None:
        ids = [id_ for id_ in ids if id_ in cluster.members]
    if words := request.args.get("find", "").strip():
        matches = set(collection.matching_ids(words))
        matches |= {id_ for id_, note in session.notes.items() if words.casefold() in note.casefold()}
        ids = [id_ for id_ in ids if id_ in matches]
    counts = Counter(heading for id_ in ids for heading in headings[id_])
    counts[""] = sum(counts[mark] for mark in Mark)  # the main list also shows what has only a note
    shown, number = request.args.get("show", ""), whole_number("page", 1)
    ids = [id_ for id_ in ids if shown in headings[id_]]
    return render_template(
        "history.html",
        current=session,
        hits=session.hits(ids[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE]),
        counts=counts,
        cluster=cluster,
        shown=shown,
        words=words,
        number=number,
        pages=-(-len(ids) // _PAGE_SIZE),
        painter=Painter(session, words),
    )


@routes.get("/<session_id>/manage")
def manage(session_id: str) -> str:
    return render_template("manage.html", current=acting_in(session_id))


@routes.post("/<session_id>/name")
def rename(session_id: str) -> Response:
    collection.session(session_id).rename(request.form["name"])
    return go_back()


@routes.post("/<session_id>/copy")
def copy(session_id: str) -> Response:
    session = collection.copy_session(session_id)
    flash(gettext("This is the copy. The original is unchanged."))
    return go("sessions.manage", session_id=session.id)


@routes.post("/<session_id>/delete")
def delete(session_id: str) -> Response:
    collection.delete_session(session_id)
    flash(gettext("The session was deleted."))
    return go("sessions.index")


@routes.post("/<session_id>/marks")
def import_marks(session_id: str) -> str:
    session = acting_in(session_id)
    with TemporaryDirectory() as folder:
        path = save_uploads(Path(folder))[0]
        report = marks.import_marks(
            session, collection._store, path, all_relevant="all_relevant" in request.form
        )
    return render_template("parts/marks_import.html", current=session, report=report)


@routes.get("/<session_id>/export")
def export(session_id: str) -> Response:
    """Outside the API, so that a failure is a page."""
    return sessions_api.export(session_id)
