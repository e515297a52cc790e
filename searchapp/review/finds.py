"""What a session has included, with its notes, by cluster."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from more_itertools import map_reduce

from searchapp.records import Mark
from searchapp.session import Session
from searchapp.session.earlier_stages import clusters_so_far, notes_so_far

_OPENING = 300
_CITED = ("authors", "year", "journal", "doi", "pmid", "url")


@dataclass(frozen=True)
class Find:
    """`metadata` has what it takes to cite it. One that is `unresolved` was excluded by another reader."""

    id: str
    title: str
    opening: str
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


def _finds(session: Session) -> Iterator[Find]:
    decisions, notes = session.agreed_decisions(), notes_so_far(session)
    included = [work for work, decision in decisions.items() if decision.mark.is_relevant]
    for work, entry in session.journal.clusters().store.works.entries(included).items():
        document, decision = entry.document, decisions[work]
        text = " ".join(document.text[: 2 * _OPENING].split())
        opening = text if len(text) <= _OPENING else f"{text[:_OPENING]}…"
        cited = {name: document.metadata[name] for name in _CITED if document.metadata.get(name)}
        yield Find(
            work, document.title, opening, cited, decision.mark, notes.get(work, ""), decision.unresolved
        )


def finds_by_cluster(session: Session) -> list[ClusterFinds]:
    """The largest cluster comes first, and in each the highly relevant."""
    homes = {member: (c.id, c.label) for member, c in clusters_so_far(session).items() if not c.folded}
    finds = sorted(_finds(session), key=lambda find: find.mark is not Mark.HIGHLY_RELEVANT)
    grouped = map_reduce(finds, lambda find: homes.get(find.id, (None, "")))
    groups = (ClusterFinds(cluster, label, own) for (cluster, label), own in grouped.items())
    return sorted(groups, key=lambda group: (group.cluster is None, -len(group.finds)))
