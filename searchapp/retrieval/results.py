"""Turn found documents into the hits of a page."""

from collections.abc import Sequence

from searchapp.records import UNCATEGORISED, Hit
from searchapp.retrieval.base import Found, Snapshot
from searchapp.store import Store
from searchapp.text.snippets import Highlighter


def make_hits(
    store: Store, snapshot: Snapshot, found: Sequence[Found], highlighter: Highlighter
) -> list[Hit]:
    """A document deleted since it was found is left out."""
    entries = store.documents.entries(document.number for document in found)
    no_category = UNCATEGORISED if snapshot.is_categorised else None
    hits = []
    for number, score, passage, by_meaning in found:
        if entry := entries.get(number):
            document = entry.document
            snippet = (
                highlighter.snippet(document.text, passage)
                if document.text
                else highlighter.snippet(document.title)
            )
            hits.append(
                Hit(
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
                )
            )
    return hits
