"""Show a served round again, with today's marks, notes and clusters."""

from collections.abc import Sequence
from dataclasses import replace

from searchapp.errors import Message
from searchapp.records import Cluster, Explanation, Hit, Page
from searchapp.retrieval.base import Found, Scope
from searchapp.retrieval.results import make_hits
from searchapp.session.events import Served, ServedHit
from searchapp.session.subtopics import Subtopics
from searchapp.store import Store
from searchapp.text.snippets import Highlighter

_TITLE_LENGTH = 60


def session_hits(
    served: Sequence[ServedHit], subtopics: Subtopics, clusters: Sequence[Cluster], store: Store
) -> list[Hit]:
    state, snapshot = subtopics.state, subtopics.snapshot
    numbers = store.works.numbers(hit.document for hit in served)
    served = [hit for hit in served if hit.document in numbers]
    wanted = [leaf for query in subtopics.queries for leaf in query.wanted]
    found = [Found(numbers[hit.document], hit.score, hit.passage, hit.by_meaning) for hit in served]
    made = {hit.id: hit for hit in make_hits(store, snapshot, found, Highlighter(snapshot.analyzer, wanted))}
    nearest = store.documents.find({hit.nearest for hit in served if hit.nearest})
    owner = {member: cluster for cluster in clusters for member in cluster.members}
    hits = []
    for record in served:
        if hit := made.get(record.document):
            marking, cluster = state.markings.get(hit.id), owner.get(record.cluster or "")
            near = nearest.get(record.nearest or "")
            why = Explanation(
                cluster=cluster.id if cluster else None,
                cluster_label=cluster.label if cluster else None,
                nearest=near.id if near else None,
                nearest_title=near.title or near.text[:_TITLE_LENGTH] if near else None,
                words=record.words,
            )
            mark, note = marking.mark if marking else None, state.notes.get(hit.id, "")
            hits.append(replace(hit, mark=mark, note=note, verdict=record.verdict, why=why))
    return hits


def round_page(
    number: int, served: Served, subtopics: Subtopics, clusters: list[Cluster], store: Store
) -> Page:
    state, snapshot, queries = subtopics.state, subtopics.snapshot, subtopics.queries
    hints = [hint for query in queries for hint in query.hints] if number == 1 else []
    by_words = queries and not subtopics.relevant and not snapshot.embedding_dims
    if by_words and not any(snapshot.count(Scope(query.tree)) for query in queries):
        hints.append(Message("No document matches the query. These are only the nearest."))
    return Page(
        query=state.queries[0] if state.queries else "",
        hits=session_hits(served.hits, subtopics, clusters, store),
        total=snapshot.count(subtopics.remaining),
        facets=snapshot.facets(subtopics.remaining),
        hints=hints,
        round=number,
        clusters=clusters,
        error_rate=subtopics.clustering.error_rate(subtopics.points),
        words_for=[word for word in served.words_for if word not in state.struck],
        words_against=[word for word in served.words_against if word not in state.struck],
    )
