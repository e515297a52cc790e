"""The first page, search results, and browsing. Nothing here changes anything."""

import time
from contextlib import suppress
from dataclasses import replace

from flask import Blueprint, render_template, request
from werkzeug import Response

from searchapp import Hit, NotFoundError, Page, Session, Topic
from searchapp.records import Filters, ResultGroup, top_level
from searchapp.web.context import Paged, chosen_filters, chosen_session, collection, site, whole_number
from searchapp.web.templating import Painter, cluster_panel, render_session
from searchapp.web.transfers import download

routes = Blueprint("search", __name__)

_PAGE_SIZE, _GROUP_HITS = 10, 3
_RECENT_SESSIONS = 4
_OFFERS = 2


def _with_marks(hits: list[Hit], session: Session) -> list[Hit]:
    marks, reasons, notes = session.marks, session.reasons, session.notes
    return [
        replace(hit, mark=marks.get(hit.id), reason=reasons.get(hit.id, ""), note=notes.get(hit.id, ""))
        for hit in hits
    ]


def _grouped(query: str, filters: Filters, offset: int) -> tuple[Page, list[ResultGroup], int]:
    """The first hits of every group, or a page of the one that was opened; and how many there are to page."""
    opened = request.args.get("group")
    groups = collection.search_groups(query, _PAGE_SIZE, offset=offset, filters=filters) if opened else []
    groups = [group for group in groups if group.label == opened]
    total = sum(len(group.members) for group in groups)
    groups = groups or collection.search_groups(query, _GROUP_HITS, filters=filters)
    page = collection.search(query, 0, filters=filters)
    return replace(page, hits=[hit for group in groups for hit in group.hits]), groups, total


def _topic_path(filters: Filters) -> list[Topic]:
    """The one topic that is chosen, after its parent if it is a subtopic."""
    if len(chosen := filters.get("topic", ())) == 1:
        with suppress(NotFoundError):
            topic = collection.topic(top_level(chosen[0]))
            return [topic, *(part for part in topic.subtopics if part.id == chosen[0])]
    return []


@routes.get("/")
def search() -> str:
    query, filters, session = request.args.get("q", ""), chosen_filters(), chosen_session()
    if not len(collection):
        return render_template("welcome.html", has_imports=bool(collection.imports.list()))
    if not ("q" in request.args or filters or session):
        return render_template(
            "home.html",
            page=collection.search(limit=0),
            recent=collection.sessions()[:_RECENT_SESSIONS],
            topics=collection.topics(),
            sample_queries=site.sample_queries,
        )
    number, sort = whole_number("page", 1, highest=10**7), request.args.get("sort") or "relevance"
    offset, groups = (number - 1) * _PAGE_SIZE, list[ResultGroup]()
    if sort == "group":
        page, groups, total = _grouped(query, filters, offset)
    else:
        page = collection.search(query, _PAGE_SIZE, offset=offset, filters=filters, sort=sort)
        total = page.total
    return render_session(
        "search.html",
        session,
        page=replace(page, hits=_with_marks(page.hits, session)) if session else page,
        groups=groups,
        topics=_topic_path(filters) if not (query.strip() or session) else [],
        query=query,
        filters=filters,
        sort=sort,
        paging=Paged(page.hits, number, _PAGE_SIZE, total),
        painter=Painter(session, page.hits, query),
        joins=session and query.strip() and query.strip() not in session.queries,
        now=time.time(),
        arrivals=collection.review(session).new_since_import() if session and not session.rounds else None,
        offers=collection.similar_sessions(query)[:_OFFERS] if query.strip() and not session else [],
        **cluster_panel(session),
    )


@routes.get("/suggestions")
def suggestions() -> str:
    return render_template("parts/suggestions.html", completions=collection.complete(request.args["q"], 6))


@routes.get("/export")
def export() -> Response:
    query, filters = request.args.get("q", ""), chosen_filters()
    return download(query, lambda output, kind: collection.export_search(query, filters, output, kind))


@routes.get("/help")
def explain() -> str:
    return render_template("help.html")
