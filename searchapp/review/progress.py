"""A session over time. The clock is the number of documents read, which a night's sleep does not stretch."""

from bisect import bisect_right
from dataclasses import dataclass, replace

from searchapp.errors import Message
from searchapp.records import Cluster, Mark
from searchapp.review.cluster_map import short_title
from searchapp.review.coverage import Coverage
from searchapp.session.clusters import SessionClusters

RECENT = 20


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
    statement: Message


def recall_curve(coverage: Coverage) -> RecallCurve:
    points, found = [(0, 0)], 0
    for read, judgement in enumerate(coverage.judgements, 1):
        found += judgement.relevant
        if judgement.relevant or read == len(coverage.judgements):
            points.append((read, found))
    return RecallCurve(points, len(coverage.judgements), found, coverage.covered)


def timeline(clusters: SessionClusters) -> Timeline:
    positions = sorted(m.position for m in clusters.marked.values() if m.mark is not Mark.SKIP)
    strands: list[Strand] = []
    living: dict[str, int] = {}
    for position, groups in clusters.history():
        read, sizes = bisect_right(positions, position), {members[0]: len(members) for members in groups}
        for ended in living.keys() - sizes.keys():
            heir, place = next(members[0] for members in groups if ended in members), living.pop(ended)
            strands[place] = replace(strands[place], end=read, merged_into=heir)
        for founder, size in sizes.items():
            if founder not in living:
                living[founder] = len(strands)
                strands.append(Strand(founder, founder, read, len(positions), [(read, size)]))
            elif (growth := strands[living[founder]].sizes)[-1][1] != size:
                growth.append((read, size))
    founders = clusters.store.documents.find(strand.id for strand in strands)
    labels = {id_: short_title(document) for id_, document in founders.items()}
    labels |= {cluster.id: cluster.label for cluster in clusters.described}
    return Timeline([replace(s, label=labels.get(s.id, s.id)) for s in strands], len(positions))


def cluster_progress(clusters: SessionClusters) -> list[ClusterProgress]:
    outcomes: dict[str, list[bool]] = {cluster.id: [] for cluster in clusters.described}
    marks = {m.document: m.mark for m in clusters.marked.values() if m.mark is not Mark.SKIP}
    owner, state = clusters.by_member(), clusters.state
    for hit in (hit for page in state.pages for hit in page.hits):
        if hit.document in marks and hit.cluster in owner and hit is state.served[hit.document]:
            outcomes[owner[hit.cluster].id].append(marks[hit.document].is_relevant)
    return [_progress(cluster, outcomes[cluster.id]) for cluster in clusters.described]


def _progress(cluster: Cluster, outcomes: list[bool]) -> ClusterProgress:
    recent, dry_run = outcomes[-RECENT:], [*reversed(outcomes), True].index(True)
    if not outcomes:
        statement = Message("None of its results has been marked yet.")
    elif dry_run >= RECENT:
        statement = Message("Running dry: nothing relevant in its last %(count)d results.", count=dry_run)
    else:
        statement = Message(
            "Relevant among its latest results: %(found)d of %(count)d.", found=sum(recent), count=len(recent)
        )
    return ClusterProgress(
        cluster.id,
        cluster.label,
        len(cluster.members),
        len(outcomes),
        sum(outcomes),
        recent,
        dry_run,
        statement,
    )
