"""The map of a session: its clusters, its marked documents and its current page."""

from dataclasses import dataclass

from searchapp.feedback.projection import Ellipse, project
from searchapp.records import Cluster, Document, Mark
from searchapp.session.subtopics import Subtopics
from searchapp.store import Store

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


def draw_map(subtopics: Subtopics, clusters: list[Cluster], store: Store) -> Map:
    snapshot, state, marked = subtopics.snapshot, subtopics.state, subtopics.marked
    hits = state.pages[-1].hits if state.pages else []
    known = store.works.numbers(hit.document for hit in hits)
    shown = snapshot.shown(known.values())
    page = {number: hit for hit in hits if (number := known.get(hit.document, 0)) in shown}
    # The relevant come first, so that a cluster's rows are also its rows here.
    numbers = list(dict.fromkeys([*subtopics.relevant, *marked, *page]))
    if not numbers:
        return Map([], [])
    groups = [subtopic.rows for subtopic in subtopics.all]
    places = project(snapshot.features(numbers).vectors, groups, snapshot.background.vectors)

    labels = {cluster.id: cluster.label for cluster in clusters}
    owner = {member: subtopic.id for subtopic in subtopics.all for member in subtopic.members}
    ids = store.documents.ids(numbers) | {number: marking.document for number, marking in marked.items()}
    documents = store.documents.find(ids.values())
    points = []
    for number, (x, y) in zip(numbers, places.round(4).tolist(), strict=True):
        if document := documents.get(ids.get(number, "")):
            mark = marked[number].mark if number in marked else None
            cluster = owner.get(document.id if mark else page[number].cluster or "")
            points.append(MapPoint(document.id, short_title(document), x, y, mark, cluster, number in page))
    shapes = [
        MapCluster(
            s.id,
            labels[s.id],
            len(s.rows),
            s.steering.muted,
            Ellipse.around(places[s.rows], subtopics.grades[s.rows]),
        )
        for s in subtopics.all
    ]
    return Map(shapes, points)
