"""What a collection holds, in figures."""

from dataclasses import dataclass

from searchapp.retrieval.base import Scope, Snapshot
from searchapp.store import Store


@dataclass(frozen=True)
class Status:
    """`cluster` lists the URLs of the OpenSearch nodes that hold the documents, if any do."""

    folder: str
    documents: int
    duplicates: int
    passages: int
    categories: dict[str, int]
    sources: dict[str, int]
    sessions: int
    segmenter: str
    dictionary_words: int
    model: str | None
    waiting_passages: int
    cluster: list[str]


def status_of(store: Store, snapshot: Snapshot, nodes: list[str], model: str | None, waiting: int) -> Status:
    """`waiting` passages have yet to be embedded with the `model`."""
    facets = snapshot.facets(Scope())
    return Status(
        folder=str(store.database.path.parent),
        documents=len(store.documents),
        duplicates=store.documents.count_duplicates(),
        passages=snapshot.passages,
        categories=facets["category"],
        sources=facets["source"],
        sessions=len(store.sessions.ids()),
        segmenter=snapshot.analyzer.segmenter,
        dictionary_words=len(snapshot.analyzer.dictionary),
        model=model,
        waiting_passages=waiting,
        cluster=nodes,
    )
