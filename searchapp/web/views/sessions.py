"""The list of sessions, each one's history, and taking marks in and out."""

from collections import Counter
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, flash, render_template, request
from flask_babel import gettext
from werkzeug import Response

from searchapp import Mark, Session
from searchapp.web.api.sessions import export
from searchapp.web.context import acting_in, collection, go, go_back, paged, viewed, whole_number
from searchapp.web.templating import cluster_panel, render_hits, render_session
from searchapp.web.transfers import save_uploads

routes = Blueprint("sessions", __name__, url_prefix="/sessions")

_PAGE_SIZE = 20
_BECAUSE = "reason:"


@routes.get("")
def index() -> str:
    return render_template("sessions.html", summaries=collection.sessions())


def _headings(session: Session) -> dict[str, list[str]]:
    """For each document in the history, the lists that hold it. "" is the main one."""
    *earlier, on_screen = session.served_ids() or [[]]
    headings = {id_: ["", mark] for id_, mark in reversed(session.marks.items())}
    headings |= {id_: ["passed"] for id_ in chain(*earlier) if id_ not in headings and id_ not in on_screen}
    for marking in session.history():
        if marking.reason and marking.mark is Mark.IRRELEVANT:
            headings[marking.document].append(_BECAUSE + marking.reason)
    for id_ in session.notes:
        headings.setdefault(id_, [""]).append("note")
    return headings


@routes.get("/<session_id>/history")
def history(session_id: str) -> str:
    """The latest first, narrowed by mark or by cluster. With words to find, the best match is first."""
    session = viewed(session_id)
    ids = list(headings := _headings(session))
    if cluster := session.cluster_left_by(member) if (member := request.args.get("cluster")) else None:
        ids = [id_ for id_ in ids if id_ in cluster.members]
    if words := request.args.get("find", "").strip():
        listed = set(ids)
        ids = [id_ for id_ in session.find(words) if id_ in listed]
    counts = Counter(heading for id_ in ids for heading in headings[id_])
    counts[""] = sum(counts[mark] for mark in Mark)  # the main list also shows what has only a note
    shown, number = request.args.get("show", ""), whole_number("page", 1)
    paging = paged([id_ for id_ in ids if shown in headings[id_]], _PAGE_SIZE, number=number)
    return render_hits(
        "history.html",
        session,
        paging.items,
        words,
        paging=paging,
        counts=counts,
        reasons=[(name, name.removeprefix(_BECAUSE)) for name in sorted(counts) if name.startswith(_BECAUSE)],
        cluster=cluster,
        shown=shown,
        words=words,
        **cluster_panel(session),
    )


@routes.get("/<session_id>/manage")
def manage(session_id: str) -> str:
    session = acting_in(session_id)
    return render_session(
        "manage.html",
        session,
        last=session.last_action,
        decided=Counter(decision.mark for decision in session.agreed_decisions().values()),
        compared=len(session.readers.compared) > 1,
        clusters=session.clusters,
        facets=collection.review(session).marked_facets(),
        earlier=(earlier := session.earlier_stage) and earlier.id,
        later=(later := session.later_stage) and later.id,
    )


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
        report = collection.import_marks(session, path, all_relevant="all_relevant" in request.form)
    return render_session("parts/marks_import.html", session, report=report, last=session.last_action)


# Outside the API, so that a failure is a page.
routes.get("/<session_id>/export")(export)
