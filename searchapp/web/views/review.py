"""How a session is going: when to stop, its pictures, a random check, and the report."""

from flask import Blueprint, url_for
from werkzeug import Response

from searchapp import NotFoundError, Session
from searchapp.web import charts
from searchapp.web.context import collection, go, share, viewed, whole_number
from searchapp.web.paging import page_of
from searchapp.web.templating import cluster_panel, render_hits, render_session

routes = Blueprint("review", __name__, url_prefix="/sessions/<session_id>")

_PAGE_SIZE = 20


@routes.get("/progress")
def progress(session_id: str) -> str:
    review = collection.review(session := viewed(session_id))
    stopping = review.stopping(share("target"), share("confidence"))
    return render_session(
        "progress.html",
        session,
        stopping=stopping,
        late=session.hits(stopping.late[:_PAGE_SIZE]),
        sample=review.sample_check(stopping.confidence),
        curve=charts.recall_chart(review.recall_curve()),
    )


@routes.get("/pictures")
def pictures(session_id: str) -> str:
    """They replay the clustering, so the progress page does not wait for them."""
    review = collection.review(session := viewed(session_id))
    return render_session(
        "parts/pictures.html",
        session,
        chart=charts.map_chart(review.map()),
        paces=review.cluster_progress(),
        timeline=charts.timeline_chart(review.timeline()),
        **cluster_panel(session),
    )


@routes.get("/stopping")
def stopping(session_id: str) -> str:
    session = viewed(session_id)
    return render_session("parts/stopping.html", session, stopping=collection.review(session).stopping())


@routes.post("/sample")
def draw_sample(session_id: str) -> Response:
    collection.review(session_id).draw_sample(whole_number("size", 50))
    return go("review.sample", session_id=session_id)


def sample_address(session: Session, place: int) -> str:
    return url_for("review.sample", session_id=session.id, page=place // _PAGE_SIZE + 1)


@routes.get("/sample")
def sample(session_id: str) -> str:
    session, number = viewed(session_id), whole_number("page", 1)
    if not (check := collection.review(session).sample_check()):
        raise NotFoundError("No sample has been drawn in this session.")
    paging = page_of(check.documents, _PAGE_SIZE, number)
    return render_hits("sample.html", session, paging.items, sample=check, paging=paging)


@routes.get("/new")
def arrivals(session_id: str) -> str:
    session = viewed(session_id)
    new = collection.review(session).new_since_import()
    return render_hits("arrivals.html", session, new.documents, arrivals=new)


@routes.get("/report")
def report(session_id: str) -> str:
    review = collection.review(session := viewed(session_id))
    report = review.report(share("target"), share("confidence"))
    curve = charts.recall_chart(review.recall_curve())
    return render_session("report.html", session, report=report, curve=curve)
