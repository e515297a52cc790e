"""The map of a session: its clusters, its marked documents and its current page."""

from dataclasses import dataclass

from searchapp.records import Document, Mark
from searchapp.review.projection import Ellipse, project
from searchapp.session.clusters import SessionClusters

_TITLE_LENGTH = 120


@dataclass(frozen=True)
class MapPoint:
    """`cluster` is the one that it belongs to, or for an unmarked hit the one that it was shown with."""

    id: str
    title: str
    x: float
    y: float
    mark: Mark | None
    cluster: str | None
    on_page: bool


@dataclass(frozen=True)
class MapCluster:
    id: str
    label: str
    size: int
    muted: bool
    ellipse: Ellipse


@dataclass(frozen=True)
class Map:
    """Coordinates lie in the unit square. Clusters come oldest first, so that a colour can stay with each."""

    clusters: list[MapCluster]
    points: list[MapPoint]


def short_title(document: Document) -> str:
    return " ".join((document.title or document.text)[:_TITLE_LENGTH].split()) or document.id


def draw_map(clusters: SessionClusters) -> Map:
    snapshot, store, state, marked = clusters.snapshot, clusters.store, clusters.state, clusters.marked
    hits = state.pages[-1].hits if state.pages else []
    known = store.works.numbers(hit.document for hit in hits)
    shown = snapshot.shown(known.values())
    page = {number: hit for hit in hits if (number := known.get(hit.document, 0)) in shown}
    # The relevant come first, so that a cluster's rows are also its rows here.
    numbers = list(dict.fromkeys([*clusters.relevant, *marked, *page]))
    if not numbers:
        return Map([], [])
    groups, features = [cluster.rows for cluster in clusters.all], snapshot.features
    places = project(features.of_documents(numbers).vectors, groups, features.sample.vectors)

    owner = clusters.by_member()
    ids = store.documents.ids(numbers) | {number: marking.document for number, marking in marked.items()}
    documents = store.documents.find(ids.values())
    points = []
    for number, (x, y) in zip(numbers, places.round(4).tolist(), strict=True):
        if document := documents.get(ids.get(number, "")):
            mark = marked[number].mark if number in marked else None
            cluster = owner.get(document.id if mark else page[number].cluster or "")
            title, cluster_id = short_title(document), cluster.id if cluster else None
            points.append(MapPoint(document.id, title, x, y, mark, cluster_id, number in page))
    shapes = []
    for own in clusters.all:
        ellipse = Ellipse.around(places[own.rows], clusters.grades[own.rows])
        shapes.append(MapCluster(own.id, owner[own.id].label, len(own.rows), own.steering.muted, ellipse))
    return Map(shapes, points)
