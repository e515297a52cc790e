"""How a session is going: when to stop, its pictures, a random check, and the report."""

from collections.abc import Iterable
from itertools import count
from math import ceil, cos, hypot, radians, sin

from flask import Blueprint, url_for
from markupsafe import Markup
from more_itertools import unique_everseen
from werkzeug import Response

from searchapp import NotFoundError, Session
from searchapp.review import Map, RecallCurve, Strand, Timeline
from searchapp.web.api.sessions import diagram
from searchapp.web.context import (
    acting_in,
    asked_aim,
    asked_flag,
    collection,
    go,
    paged,
    viewed,
    whole_number,
)
from searchapp.web.i18n import translate
from searchapp.web.templating import cluster_panel, render_hits, render_session

routes = Blueprint("review", __name__, url_prefix="/sessions/<session_id>")

_PAGE_SIZE = 20
_MOST_TICKS = 5
_MOST_STRANDS = 24
_MOST_POINTS = 1000
_DOT_WIDTH = 0.4  # per cent


class Axis:
    """From 0 to a round number. It runs in percentages, so that text keeps its size at any width."""

    def __init__(self, highest: int) -> None:
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if step * _MOST_TICKS >= highest)
        self.ticks = range(0, max(highest, 1) + step, step)

    def at(self, value: int) -> float:
        return round(100 * value / self.ticks[-1], 2)


class RecallChart:
    def __init__(self, curve: RecallCurve) -> None:
        self.curve = curve
        self.x, self.y = Axis(curve.read), Axis(curve.found)
        steps = "".join(f"H{self.x.at(read)}V{100 - self.y.at(found):g}" for read, found in curve.points)
        self.path = f"M0 100{steps}"


class TimelineChart:
    """Where there are too many strands, the living and the largest are kept.

    By a strand's id, `rows` gives its place and `owners` the cluster that it belongs to today.
    """

    def __init__(self, timeline: Timeline) -> None:
        by_importance = sorted(timeline.strands, key=lambda s: (s.merged_into is not None, -s.sizes[-1][1]))
        self.strands = [strand for strand in timeline.strands if strand in by_importance[:_MOST_STRANDS]]
        self.left_out = len(timeline.strands) - len(self.strands)
        self.x = Axis(timeline.read)
        self.rows = {strand.id: place for place, strand in enumerate(self.strands)}
        self.owners: dict[str, str] = {}
        for strand in timeline.strands:  # a cluster merges into an older one, which has been met already
            heir = strand.merged_into
            self.owners[strand.id] = self.owners.get(heir, heir) if heir else strand.id

    def dots(self, strand: Strand) -> Iterable[float]:
        """Where it grew. Of those that would hide one another, the first is drawn."""
        return unique_everseen((self.x.at(read) for read, _ in strand.sizes), key=lambda x: x // _DOT_WIDTH)


class MapChart:
    """Zooms the map so that its points and ellipses fill a square `size` across.

    Where there are too many marks to tell apart, its `points` have only one in every `thinning`.
    """

    size = 500

    def __init__(self, map_: Map) -> None:
        xs, ys = [point.x for point in map_.points] or [0.5], [point.y for point in map_.points] or [0.5]
        for shape in (cluster.ellipse for cluster in map_.clusters):
            across, up = cos(radians(shape.angle)), sin(radians(shape.angle))
            width = hypot(shape.major * across, shape.minor * up)
            height = hypot(shape.major * up, shape.minor * across)
            xs += shape.x - width, shape.x + width
            ys += shape.y - height, shape.y + height
        span = 1.15 * max(max(xs) - min(xs), max(ys) - min(ys), 0.2)
        self.map, self.thinning = map_, ceil(len(map_.points) / _MOST_POINTS)
        self.points = [
            point for n, point in enumerate(map_.points) if point.on_page or n % self.thinning == 0
        ]
        self.left, self.top = (max(xs) + min(xs) - span) / 2, (max(ys) + min(ys) - span) / 2
        self.zoom = self.size / span

    def at(self, x: float, y: float) -> str:
        return f"translate({self.zoom * (x - self.left):.1f} {self.zoom * (y - self.top):.1f})"


@routes.get("/progress")
def progress(session_id: str) -> str:
    review = collection.review(session := viewed(session_id))
    stopping = review.stopping(**(asked := asked_aim()))
    return render_session(
        "progress.html",
        session,
        stopping=stopping,
        asked=asked,
        late=session.hits(stopping.late[:_PAGE_SIZE]),
        paces=review.cluster_progress(),
        samples=review.sample_checks(stopping.confidence),
        **cluster_panel(session),
    )


@routes.post("/aim")
def aim(session_id: str) -> Response:
    collection.review(acting_in(session_id)).aim(**asked_aim())
    return go("review.progress", session_id=session_id)


@routes.get("/pictures")
def pictures(session_id: str) -> str:
    """Apart, so that the progress page does not wait for them."""
    review = collection.review(session := viewed(session_id))
    return render_session(
        "parts/pictures.html",
        session,
        chart=MapChart(review.map()),
        curve=RecallChart(review.recall_curve()),
        timeline=TimelineChart(review.timeline()),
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
    paging = paged(check.documents, _PAGE_SIZE, number=number)
    return render_hits("sample.html", session, paging.items, sample=check, paging=paging)


@routes.get("/new")
def arrivals(session_id: str) -> str:
    session = viewed(session_id)
    new = collection.review(session).new_since_import()
    return render_hits("arrivals.html", session, new.documents, arrivals=new)


@routes.get("/report")
def report(session_id: str) -> str:
    report = collection.review(session := viewed(session_id)).report(**asked_aim())
    as_review = report.is_review if (asked := asked_flag("review")) is None else asked
    if not as_review:
        return render_session("finds.html", session, report=report, **cluster_panel(session))
    first = collection.review(report.stages[0])
    return render_session(
        "report.html",
        session,
        report=report,
        screening=report if report.stages[0] == session.id else first.report(**asked_aim()),
        diagram=Markup(report.diagram(translate)),
        curve=RecallChart(first.recall_curve()),
        later=(later := session.later_stage) and later.id,
        aim=asked_aim(),
        **cluster_panel(session),
    )


# Outside the API, so that a failure is a page.
routes.get("/prisma.svg", endpoint="export")(diagram)
