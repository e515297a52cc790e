"""How a session is going: when to stop, its pictures, a random check, and the report."""

from flask import Blueprint, render_template, url_for
from werkzeug import Response

from searchapp.errors import NotFoundError
from searchapp.session import Session
from searchapp.web import charts
from searchapp.web.context import collection, go, review_of, share, viewed, whole_number
from searchapp.web.highlighting import Painter

routes = Blueprint("review", __name__, url_prefix="/sessions/<session_id>")

_PAGE_SIZE = 20


@routes.get("/progress")
def progress(session_id: str) -> str:
    review = review_of(session := viewed(session_id))
    stopping = review.stopping(share("target"), share("confidence"))
    return render_template(
        "progress.html",
        current=session,
        stopping=stopping,
        late=session.hits(stopping.late[:_PAGE_SIZE]),
        sample=review.sample_check(stopping.confidence),
        curve=charts.recall_chart(review.recall_curve()),
    )


@routes.get("/pictures")
def pictures(session_id: str) -> str:
    """They replay the clustering, so the progress page does not wait for them."""
    review = review_of(session := viewed(session_id))
    return render_template(
        "parts/pictures.html",
        current=session,
        chart=charts.map_chart(review.map()),
        paces=review.cluster_progress(),
        timeline=charts.timeline_chart(review.timeline()),
    )


@routes.get("/stopping")
def stopping(session_id: str) -> str:
    session = viewed(session_id)
    return render_template("parts/stopping.html", current=session, stopping=review_of(session).stopping())


@routes.post("/sample")
def draw_sample(session_id: str) -> Response:
    review_of(collection.session(session_id)).draw_sample(whole_number("size", 50))
    return go("review.sample", session_id=session_id)


def sample_address(session: Session, place: int) -> str:
    return url_for("review.sample", session_id=session.id, page=place // _PAGE_SIZE + 1)


@routes.get("/sample")
def sample(session_id: str) -> str:
    session, number = viewed(session_id), whole_number("page", 1)
    if not (check := review_of(session).sample_check()):
        raise NotFoundError("No sample has been drawn in this session.")
    return render_template(
        "sample.html",
        current=session,
        sample=check,
        hits=session.hits(check.documents[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE]),
        number=number,
        pages=-(-len(check.documents) // _PAGE_SIZE),
        painter=Painter(session),
    )


@routes.get("/new")
def arrivals(session_id: str) -> str:
    session = viewed(session_id)
    new = review_of(session).new_since_import()
    hits, painter = session.hits(new.documents), Painter(session)
    return render_template("arrivals.html", current=session, arrivals=new, hits=hits, painter=painter)


@routes.get("/report")
def report(session_id: str) -> str:
    review = review_of(session := viewed(session_id))
    return render_template(
        "report.html",
        current=session,
        report=review.report(share("target"), share("confidence")),
        curve=charts.recall_chart(review.recall_curve()),
    )
