"""Answer a search with a page of hits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from searchapp.checks import checked_count
from searchapp.errors import Message, SearchAppError
from searchapp.records import UNCATEGORISED, Filters, Hit, Page
from searchapp.retrieval.base import UNCOUNTED, Counted, Found, Index, Results, Snapshot
from searchapp.retrieval.facets import by_level, on_page
from searchapp.scoring.senses import MOST_RIVALS, count_rivals, order_by_turns
from searchapp.store import Store
from searchapp.text.folding import fold
from searchapp.text.query import Query, Wanted, Words
from searchapp.text.snippets import Highlighter


def rivals_by_turns(snapshot: Snapshot, found: Sequence[Found]) -> list[Found]:
    """The best of these matches with their senses taking turns, or none if no sense is crowded out."""
    rivals = found[: count_rivals(np.array([match.score for match in found], np.float32))]
    if not rivals:
        return []
    order = order_by_turns(snapshot.features.of_documents([match.number for match in rivals]).vectors)
    return [] if order is None else [rivals[place] for place in order]


def _ranked(
    snapshot: Snapshot, query: Query, filters: Filters, count: int, sort: str, counted: Counted = UNCOUNTED
) -> Results:
    if not (count and query.wanted and sort == "relevance"):
        return snapshot.search(query, filters, count, newest_first=sort == "year", counted=counted)
    enough = max(count, MOST_RIVALS)  # so that every page has one order
    results = snapshot.search(query, filters, enough, counted=counted)
    rivals = rivals_by_turns(snapshot, results.found)
    return results._replace(found=[*rivals, *results.found[len(rivals) :]][:count])


def _for_ranking(store: Store, query: Query, filters: Filters) -> Query:
    """Where a query has no words to rank by, the keywords of the chosen topics do."""
    if query.wanted or not (chosen := filters.get("topic")):
        return query
    keywords = [word for id_, topic in store.topics.all().items() if id_ in chosen for word in topic.keywords]
    return replace(query, wanted=tuple(Words(fold(word)) for word in keywords))


def search(
    store: Store, index: Index, query: str, filters: Filters, offset: int, limit: int, sort: str
) -> Page:
    count = checked_count(limit, "limit", 0, 10**9) + checked_count(offset, "offset", 0, 10**9)
    if sort not in ("relevance", "year"):
        raise SearchAppError("Results are sorted by relevance or by year.")
    parsed = (snapshot := index.snapshot()).parse(query)
    ranking = _for_ranking(store, parsed, filters)
    results = _ranked(snapshot, ranking, filters, count, sort, on_page(store, snapshot, filters))
    hits = make_hits(store, snapshot, results.found[offset:], parsed.wanted)
    hints = [*snapshot.warnings, *parsed.hints, *results.hints]
    if not results.total and not hints and query.strip():
        hints.append(Message("No document matches. Try other words, or fewer conditions and filters."))
    (facets, subtopics), respelled = by_level(results.facets), snapshot.speller.respell(query)
    return Page(query, hits, results.total, facets, hints, respelled, offset, subtopics=subtopics)


def matching_ids(store: Store, index: Index, query: str, filters: Filters) -> list[str]:
    snapshot = index.snapshot()
    ranking = _for_ranking(store, snapshot.parse(query), filters)
    found = _ranked(snapshot, ranking, filters, snapshot.last_number, "relevance").found
    ids = store.documents.ids(document.number for document in found)
    return [ids[document.number] for document in found if document.number in ids]


def make_hits(store: Store, snapshot: Snapshot, found: list[Found], wanted: Iterable[Wanted]) -> list[Hit]:
    """A document deleted since it was found is left out."""
    entries = store.documents.entries(document.number for document in found)
    highlighter = Highlighter(snapshot.analyzer, wanted)
    no_category = UNCATEGORISED if snapshot.is_categorised else None
    hits = []
    for number, score, passage, by_meaning in found:
        if entry := entries.get(number):
            document = entry.document
            snippet = highlighter.snippet(document.text or document.title, passage if document.text else None)
            hit = Hit(
                id=document.id,
                title=document.title,
                score=score,
                category=document.label or entry.predicted or no_category,
                snippet=snippet.text,
                highlights=snippet.highlights,
                title_highlights=highlighter.spans(document.title),
                clipped=snippet.clipped,
                confidence=entry.confidence if entry.predicted and not document.label else None,
                metadata=document.metadata,
                sources=entry.sources,
                by_meaning=by_meaning,
                page=document.page_at(snippet.place),
            )
            hits.append(hit)
    return hits
