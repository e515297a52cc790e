"""The first page, search results, and browsing. Nothing here changes anything."""

import time
from dataclasses import replace

from flask import Blueprint, render_template, request
from werkzeug import Response

from searchapp import Hit, Session
from searchapp.web.context import Paged, chosen_filters, chosen_session, collection, site, whole_number
from searchapp.web.templating import Painter, cluster_panel, render_session
from searchapp.web.transfers import download

routes = Blueprint("search", __name__)

_PAGE_SIZE = 10
_RECENT_SESSIONS = 4
_OFFERS = 2


def _with_marks(hits: list[Hit], session: Session) -> list[Hit]:
    marks, reasons, notes = session.marks, session.reasons, session.notes
    return [
        replace(hit, mark=marks.get(hit.id), reason=reasons.get(hit.id, ""), note=notes.get(hit.id, ""))
        for hit in hits
    ]


@routes.get("/")
def search() -> str:
    query, filters, session = request.args.get("q", ""), chosen_filters(), chosen_session()
    if not len(collection):
        return render_template("welcome.html", has_imports=bool(collection.imports.list()))
    if not ("q" in request.args or filters or session):
        page, recent = collection.search(limit=0), collection.sessions()[:_RECENT_SESSIONS]
        return render_template("home.html", page=page, recent=recent, sample_queries=site.sample_queries)
    number, sort = whole_number("page", 1, highest=10**7), request.args.get("sort") or "relevance"
    page = collection.search(query, _PAGE_SIZE, offset=(number - 1) * _PAGE_SIZE, filters=filters, sort=sort)
    return render_session(
        "search.html",
        session,
        page=replace(page, hits=_with_marks(page.hits, session)) if session else page,
        query=query,
        filters=filters,
        sort=sort,
        paging=Paged(page.hits, number, _PAGE_SIZE, page.total),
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
