"""A session's rounds. The page saves its marks through the JSON API."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from searchapp.session import Session
from searchapp.web.context import chosen_filters, chosen_session, collection, go, review_of, whole_number
from searchapp.web.painting import Painter

routes = Blueprint("screening", __name__)


def go_to_round(session: Session, number: int | None) -> Response:
    return go("screening.show_round", session_id=session.id, round=number, **session.state.filters)


def _left_unmarked(session: Session) -> bool:
    state = session.state
    return any(hit.document not in state.markings for page in state.pages[-1:] for hit in page.hits)


@routes.post("/rounds")
def next_round() -> Response:
    """From a round, or from a search, whose query then starts the session or joins it."""
    query, filters = request.form.get("q", "").strip(), chosen_filters()
    session = chosen_session() or collection.start_session(
        query,
        request.form.getlist("relevant"),
        filters=filters,
        like=request.form.get("like"),
    )
    if query:
        session.add_query(query)
    after = whole_number("after", session.rounds, 0)
    if after == session.rounds and filters != session.state.filters:
        session.set_filters(filters)
    # Changing the query or a filter is no verdict on the results that were on the screen.
    moving_on = "after" in request.form and not query
    page = session.next_round(after=after, fresh=moving_on and _left_unmarked(session))
    return go_to_round(session, page.round)


@routes.get("/sessions/<session_id>")
def show_round(session_id: str) -> ResponseReturnValue:
    session = collection.session(session_id)
    if not session.rounds:
        return go("searching.search", q=session.query, session=session.id, **session.state.filters)
    if "round" not in request.args:  # Back and undo need an address that stays with this round
        return go_to_round(session, session.rounds)
    return render_template(
        "round.html",
        current=session,
        page=session.page(whole_number("round", session.rounds)),
        filters=chosen_filters() or session.state.filters,
        painter=Painter(session),
        arrivals=review_of(session).new_since_import(),
    )
