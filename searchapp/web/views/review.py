"""How a session is going: when to stop, its pictures, a random check, and the report."""

from dataclasses import dataclass
from itertools import count
from math import cos, hypot, radians, sin

from flask import Blueprint, url_for
from werkzeug import Response

from searchapp import NotFoundError, Session
from searchapp.review import Map, RecallCurve, Strand, Timeline
from searchapp.web.context import collection, go, page_of, share, viewed, whole_number
from searchapp.web.templating import cluster_panel, render_hits, render_session

_MAP_SIZE = 500
_MOST_TICKS = 5
_MOST_STRANDS = 24

routes = Blueprint("review", __name__, url_prefix="/sessions/<session_id>")

_PAGE_SIZE = 20


@dataclass(frozen=True)
class Axis:
    """From 0 to a round number. It runs in percentages, so that text keeps its size at any width."""

    ticks: range

    @classmethod
    def up_to(cls, highest: int) -> "Axis":
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if step * _MOST_TICKS >= highest)
        return cls(range(0, max(highest, 1) + step, step))

    def at(self, value: int) -> float:
        return round(100 * value / self.ticks[-1], 2)


@dataclass(frozen=True)
class RecallChart:
    curve: RecallCurve
    x: Axis
    y: Axis
    path: str


@dataclass(frozen=True)
class TimelineRow:
    """A strand's row. `heir` is the row of the strand that it merged into, and `owner` its cluster today."""

    strand: Strand
    heir: int | None
    owner: str


@dataclass(frozen=True)
class TimelineChart:
    x: Axis
    rows: list[TimelineRow]
    left_out: int


@dataclass(frozen=True)
class MapChart:
    """Zooms the map so that its points and ellipses fill a square `size` across."""

    map: Map
    left: float
    top: float
    zoom: float
    size: int = _MAP_SIZE

    def at(self, x: float, y: float) -> str:
        return f"translate({self.zoom * (x - self.left):.1f} {self.zoom * (y - self.top):.1f})"


def map_chart(map_: Map) -> MapChart:
    xs, ys = [point.x for point in map_.points] or [0.5], [point.y for point in map_.points] or [0.5]
    for shape in (cluster.ellipse for cluster in map_.clusters):
        across, up = cos(radians(shape.angle)), sin(radians(shape.angle))
        width = hypot(shape.major * across, shape.minor * up)
        height = hypot(shape.major * up, shape.minor * across)
        xs += shape.x - width, shape.x + width
        ys += shape.y - height, shape.y + height
    span = 1.15 * max(max(xs) - min(xs), max(ys) - min(ys), 0.2)
    return MapChart(map_, (max(xs) + min(xs) - span) / 2, (max(ys) + min(ys) - span) / 2, _MAP_SIZE / span)


def recall_chart(curve: RecallCurve) -> RecallChart:
    x, y = Axis.up_to(curve.read), Axis.up_to(curve.found)
    steps = "".join(f"H{x.at(read)}V{100 - y.at(found):g}" for read, found in curve.points)
    return RecallChart(curve, x, y, f"M0 100{steps}")


def timeline_chart(timeline: Timeline) -> TimelineChart:
    """Where there are too many strands, the living and the largest are kept."""
    by_importance = sorted(timeline.strands, key=lambda s: (s.merged_into is not None, -s.sizes[-1][1]))
    kept = [strand for strand in timeline.strands if strand in by_importance[:_MOST_STRANDS]]
    places = {strand.id: place for place, strand in enumerate(kept)}
    owners: dict[str, str] = {}
    for strand in timeline.strands:  # a cluster merges into an older one, which has been met already
        owners[strand.id] = owners.get(strand.merged_into or "", strand.merged_into or strand.id)
    rows = [TimelineRow(strand, places.get(strand.merged_into or ""), owners[strand.id]) for strand in kept]
    return TimelineChart(Axis.up_to(timeline.read), rows, len(timeline.strands) - len(kept))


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
        curve=recall_chart(review.recall_curve()),
    )


@routes.get("/pictures")
def pictures(session_id: str) -> str:
    """They replay the clustering, so the progress page does not wait for them."""
    review = collection.review(session := viewed(session_id))
    return render_session(
        "parts/pictures.html",
        session,
        chart=map_chart(review.map()),
        paces=review.cluster_progress(),
        timeline=timeline_chart(review.timeline()),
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
    curve = recall_chart(review.recall_curve())
    return render_session("report.html", session, report=report, curve=curve)
