"""What a session has included, with its notes, by cluster."""

from dataclasses import dataclass
from typing import Any

from more_itertools import map_reduce

from searchapp.records import Mark
from searchapp.session import Session
from searchapp.session.earlier_stages import notes_so_far

_CITED = ("authors", "year", "journal", "doi", "pmid", "url")


@dataclass(frozen=True)
class Find:
    """`metadata` has what it takes to cite it. One that is `unresolved` was excluded by another reader."""

    id: str
    title: str
    metadata: dict[str, Any]
    mark: Mark
    note: str
    unresolved: bool


@dataclass(frozen=True)
class ClusterFinds:
    """The `cluster` is None for the folded clusters, and for what only another reader has included."""

    cluster: str | None
    label: str
    finds: list[Find]


def finds_by_cluster(session: Session) -> list[ClusterFinds]:
    """The highly relevant come first in each."""
    decisions, notes = session.agreed_decisions(), notes_so_far(session)
    included = [work for work, decision in decisions.items() if decision.mark.is_relevant]
    included.sort(key=lambda work: decisions[work].mark is not Mark.HIGHLY_RELEVANT)
    finds = []
    for work, entry in session.journal.clusters().store.works.entries(included).items():
        document, decision = entry.document, decisions[work]
        title = document.title or document.text[:100]
        cited = {name: document.metadata[name] for name in _CITED if document.metadata.get(name)}
        finds.append(Find(work, title, cited, decision.mark, notes.get(work, ""), decision.unresolved))
    labels: dict[str | None, str] = {c.id: c.label for c in session.clusters if not c.folded} | {None: ""}
    homes = {
        member: cluster.id for cluster in session.clusters if not cluster.folded for member in cluster.members
    }
    groups = map_reduce(finds, lambda find: homes.get(find.id))
    return [ClusterFinds(id_, label, groups[id_]) for id_, label in labels.items() if id_ in groups]
