"""Undo from a page: say what was taken back, and where it can be seen."""

from dataclasses import asdict

from flask import Blueprint, flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from searchapp import Session
from searchapp.session import Subject, Undoable
from searchapp.web.actors import acting_in
from searchapp.web.context import collection, go_back, is_htmx
from searchapp.web.views.review import sample_address
from searchapp.web.views.rounds import round_address

routes = Blueprint("undo", __name__)


def _message(session: Session, undone: Undoable | None) -> str:
    if not undone:
        return str(gettext("You have nothing to undo in this browser. History has every mark."))
    marks = gettext("Your last marking was undone.")
    clusters = gettext("Your last change to the clusters was undone.")
    message = {
        Subject.MARKS: marks,
        Subject.SAMPLED_MARKS: marks,
        Subject.IMPORTED_MARKS: gettext("Your import of marks was undone."),
        Subject.CLUSTERS: clusters,
        Subject.FOCUS: clusters,
        Subject.QUERIES: gettext("Your last change to the queries was undone."),
        Subject.FILTERS: gettext("Your last change to the filters was undone."),
        Subject.WORDS: gettext("Your last change to the words was undone."),
    }[undone.subject]
    if undone.overlaid:
        message = gettext("%(undone)s What was changed since then stands.", undone=message)
    return str(message)


def _address(session: Session, undone: Undoable) -> str | None:
    """None if the page at hand will do."""
    if undone.subject in (Subject.FOCUS, Subject.QUERIES, Subject.FILTERS) and session.rounds:
        return round_address(session, session.advance())  # the last was drawn on other terms
    if undone.subject not in (Subject.MARKS, Subject.SAMPLED_MARKS):
        return None
    first = undone.documents[0]
    sample = collection.review(session).sample_check() if undone.subject is Subject.SAMPLED_MARKS else None
    if sample and first in sample.documents:
        return sample_address(session, sample.documents.index(first))
    if rounds := [number for number, shown in enumerate(session.served_ids(), 1) if first in shown]:
        return round_address(session, rounds[-1])
    return url_for("documents.show", id=first, session=session.id) if session.hits([first]) else None


@routes.post("/sessions/<session_id>/undo")
def undo(session_id: str) -> ResponseReturnValue:
    session = acting_in(session_id)
    undone = session.take_back(Subject.IMPORTED_MARKS if "imported" in request.form else None)
    if not is_htmx():
        flash(_message(session, undone))
        return go_back()
    by_hand = undone.documents if undone and undone.subject is not Subject.IMPORTED_MARKS else []
    return asdict(session.summary()) | {
        "undone": bool(undone),
        "message": _message(session, undone),
        "documents": by_hand,
        "marks": session.marks_of(by_hand),
        "address": undone and _address(session, undone),
    }
