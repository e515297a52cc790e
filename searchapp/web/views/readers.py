"""A session's criteria, and its second readings: start one, send it to a laptop, and take its marks in."""

from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug import Response

from searchapp import Mark, NotFoundError, Session
from searchapp.session import Criteria, Subject
from searchapp.web.api.readers import export_reading
from searchapp.web.blindness import read_as
from searchapp.web.context import Json, acting_in, collection, go, viewed, whole_number
from searchapp.web.templating import render_session
from searchapp.web.transfers import save_uploads

routes = Blueprint("readers", __name__, url_prefix="/sessions")


def _criteria_in_form(prefix: str) -> Criteria:
    text, reasons = (request.form[prefix + name] for name in ("text", "reasons"))
    return Criteria(text.replace("\r\n", "\n"), reasons.splitlines())


@routes.route("/<session_id>/criteria", methods=["GET", "POST"])
def criteria(session_id: str) -> ResponseReturnValue:
    if request.method != "POST":
        return render_session("criteria.html", viewed(session_id))
    written, seen = _criteria_in_form(""), _criteria_in_form("seen_")
    if collection.session(session_id).set_criteria(written.text, written.reasons, seen=seen):
        flash(gettext("Someone else changed the criteria meanwhile. Both changes are saved, so check them."))
        return go("readers.criteria", session_id=session_id)
    return go("rounds.show_round", session_id=session_id)


def _card(second: Session, compared: bool, viewer: Session) -> Json:
    """Nothing in it says what the reader has decided, or how many."""
    last, share = acting_in(second.id).last_action, second.state.share
    due = round(share * len(viewer.marks)) if share and viewer.id != second.id else 0
    return {
        "id": second.id,
        "name": second.name,
        "compared": compared,
        "share": share,
        "behind": due > len(second.confined_to or ()),
        "finished": not second.count_unread(""),
        "imported": last and last.subject is Subject.IMPORTED_MARKS,
    }


@routes.get("/<session_id>/readers")
def overview(session_id: str) -> str:
    readers = (session := viewed(session_id)).readers
    seconds = {
        id_: compared for id_, compared in readers.seconds.items() if session.id in (id_, readers.first)
    }
    return render_session(
        "readers/overview.html",
        session,
        marks=list(Mark),
        first_id=readers.first,
        first_name=collection.session(readers.first).name,
        seconds=[_card(collection.session(id_), compared, session) for id_, compared in seconds.items()],
        others=[
            each
            for each in collection.sessions()
            if not (each.reading or each.blind or each.id == session.id)
            and collection.session(each.id).state.stage_number == session.state.stage_number
        ],
    )


def _share() -> float | None:
    covers = request.form.get("covers")
    return (
        whole_number("percent", 20, highest=100) / 100
        if covers == "share"
        else {"read": 1.0}.get(covers or "")
    )


def _back(session_id: str) -> Response:
    return go("readers.overview", session_id=session_id)


@routes.post("/<session_id>/readers")
def add(session_id: str) -> Response:
    collection.second_reading(session_id, request.form["name"], share=_share())
    read_as(collection.session(session_id))
    return _back(session_id)


def _second(session_id: str, second_id: str) -> Session:
    if second_id not in collection.session(session_id).readers.seconds:
        raise NotFoundError("This session has no such second reading.")
    return acting_in(second_id)


@routes.post("/<session_id>/readers/<second_id>/share")
def confine(session_id: str, second_id: str) -> Response:
    collection.confine_reading(_second(session_id, second_id).id, _share() or 1.0)
    flash(gettext("The second reading is up to date with the first."))
    return _back(session_id)


@routes.get("/<session_id>/readers/<second_id>/file")
def export(session_id: str, second_id: str) -> Response:
    return export_reading(_second(session_id, second_id).id)


@routes.post("/<session_id>/readers/<second_id>/marks")
def take_in(session_id: str, second_id: str) -> Response:
    """Without the usual report, which counts the finds."""
    with TemporaryDirectory() as folder:
        report = collection.import_marks(_second(session_id, second_id), save_uploads(Path(folder))[0])
    if report.marked or report.kept:
        flash(gettext("The marks were imported."))
    if report.unmatched:
        flash(
            gettext(
                "Marked records that could not be matched in this collection: %(count)d.",
                count=report.unmatched,
            ),
            "problem",
        )
    if differing := len(report.disagreements):
        flash(
            gettext(
                "Marks that this reader made here, and that stand though the file differs: %(count)d.",
                count=differing,
            )
        )
    return _back(session_id)


@routes.post("/<session_id>/readers/<second_id>/undo")
def undo(session_id: str, second_id: str) -> Response:
    if _second(session_id, second_id).take_back(Subject.IMPORTED_MARKS):
        flash(gettext("Your import of marks was undone."))
    return _back(session_id)


@routes.post("/<session_id>/readers/<second_id>/delete")
def delete(session_id: str, second_id: str) -> Response:
    collection.delete_session(_second(session_id, second_id).id)
    flash(gettext("The session was deleted."))
    return _back(session_id)
