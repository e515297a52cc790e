"""A session's pictures: its finds and its clusters over time, and their map.

The clock is the number of documents read, which a night's sleep does not stretch.
"""

from bisect import bisect_right
from dataclasses import dataclass, replace

from searchapp.errors import Message
from searchapp.records import Cluster, Document, Mark
from searchapp.review.projection import Ellipse, project
from searchapp.session.clusters import SessionClusters
from searchapp.session.coverage import Coverage

RECENT, LONG_AGO = 20, 50

_TITLE_LENGTH = 120


@dataclass(frozen=True)
class RecallCurve:
    """`points` are the corners of a staircase of (read, found), from (0, 0), among `covered` documents."""

    points: list[tuple[int, int]]
    read: int
    found: int
    covered: int


@dataclass(frozen=True)
class Strand:
    """A cluster's life, with (read, size) at each change. If it has ended, its first title names it."""

    id: str
    label: str
    start: int
    end: int
    sizes: list[tuple[int, int]]
    merged_into: str | None = None


@dataclass(frozen=True)
class Timeline:
    """`strands` are in order of appearance."""

    strands: list[Strand]
    read: int


@dataclass(frozen=True)
class ClusterProgress:
    """Of the marked results `shown` with a cluster, the `recent` outcomes and the last `dry_run`."""

    id: str
    label: str
    found: int
    shown: int
    accepted: int
    recent: list[bool]
    dry_run: int
    dry: bool
    statement: Message


def recall_curve(coverage: Coverage) -> RecallCurve:
    """Of everything that was decided, whatever the filters are now."""
    points, found, decided = [(0, 0)], 0, coverage.decided
    for read, (_, number) in enumerate(coverage.in_reading_order(decided), 1):
        found += (relevant := decided[number].mark.is_relevant)
        if relevant or read == len(decided):
            points.append((read, found))
    return RecallCurve(points, len(decided), found, len(decided) + coverage.unread)


def timeline(clusters: SessionClusters) -> Timeline:
    positions = sorted(m.position for m in clusters.marked.values() if m.mark is not Mark.SKIP)
    strands: dict[str, Strand] = {}
    living: set[str] = set()
    for step, sizes, heirs in clusters.replay.censuses:
        read = bisect_right(positions, step.position)
        for ended, heir in (map(clusters.member_id, pair) for pair in heirs.items()):
            strands[ended] = replace(strands[ended], end=read, merged_into=heir)
            living.remove(ended)
        for founder, size in zip(map(clusters.member_id, sizes), sizes.values(), strict=True):
            if founder not in living:  # one that merged and has split off again starts anew
                strands.pop(founder, None)
                strands[founder] = Strand(founder, founder, read, len(positions), [(read, size)])
                living.add(founder)
            elif (growth := strands[founder].sizes)[-1][1] != size:
                growth.append((read, size))
    founders = clusters.store.documents.find(strands)
    labels = {id_: short_title(document) for id_, document in founders.items()}
    labels |= {cluster.id: cluster.label for cluster in clusters.described}
    return Timeline([replace(s, label=labels.get(s.id, s.id)) for s in strands.values()], len(positions))


def _outcomes(clusters: SessionClusters) -> dict[str, list[bool]]:
    """Of each cluster's results, in the order served."""
    outcomes: dict[str, list[bool]] = {cluster.id: [] for cluster in clusters.all}
    owner = {member: cluster.id for cluster in clusters.all for member in cluster.members}
    judged = {id(hit): relevant for hit, relevant in clusters.outcomes}
    for hit in (hit for page in clusters.state.pages for hit in page.hits):
        if id(hit) in judged and hit.cluster in owner:
            outcomes[owner[hit.cluster]].append(judged[id(hit)])
    return outcomes


def _dry_run(outcomes: list[bool]) -> int:
    return [*reversed(outcomes), True].index(True)


def dry_clusters(clusters: SessionClusters) -> set[str]:
    """Those that have long had no new member: among their own results, or else among all.

    A cluster that does badly gets few results, so its own alone might never show it.
    """
    markings, outcomes = clusters.state.markings, _outcomes(clusters)
    positions = sorted(markings[hit.document].position for hit, _ in clusters.outcomes)
    dry = set()
    for cluster in clusters.all:
        latest = max(markings[member].position for member in cluster.members)
        since = len(positions) - bisect_right(positions, latest)
        idle = since >= LONG_AGO and cluster in clusters.active
        if idle or min(since, _dry_run(outcomes[cluster.id])) >= RECENT:
            dry.add(cluster.id)
    return dry


def cluster_progress(clusters: SessionClusters) -> list[ClusterProgress]:
    outcomes, dry = _outcomes(clusters), dry_clusters(clusters)
    return [_progress(cluster, outcomes[cluster.id], cluster.id in dry) for cluster in clusters.described]


def _progress(cluster: Cluster, outcomes: list[bool], dry: bool) -> ClusterProgress:
    recent, dry_run = outcomes[-RECENT:], _dry_run(outcomes)
    if dry_run >= RECENT:
        statement = Message("Running dry: nothing relevant in its last %(count)d results.", count=dry_run)
    elif dry:
        statement = Message("Running dry: nothing has joined it in the last %(count)d read.", count=LONG_AGO)
    elif not outcomes:
        statement = Message("None of its results has been marked yet.")
    else:
        statement = Message(
            "Relevant among its latest results: %(found)d of %(count)d.", found=sum(recent), count=len(recent)
        )
    found, shown, accepted = len(cluster.members), len(outcomes), sum(outcomes)
    return ClusterProgress(cluster.id, cluster.label, found, shown, accepted, recent, dry_run, dry, statement)


@dataclass(frozen=True)
class MapPoint:
    """`cluster` is the one that it belongs to, or for an unmarked hit the one that it resembles."""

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
            cluster = owner.get(document.id if mark else page[number].nearest or "")
            title, cluster_id = short_title(document), cluster.id if cluster else None
            points.append(MapPoint(document.id, title, x, y, mark, cluster_id, number in page))
    shapes = []
    for own in clusters.all:
        ellipse = Ellipse.around(places[own.rows], clusters.grades[own.rows])
        shapes.append(MapCluster(own.id, owner[own.id].label, len(own.rows), own.steering.muted, ellipse))
    return Map(shapes, points)
