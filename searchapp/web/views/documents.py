"""One document: read it, set its category, separate its duplicates, delete it.

Its id travels as a parameter. In a path, a browser would rewrite ids such as `..`.
"""

import time

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug import Response

from searchapp.web.context import (
    chosen_filters,
    chosen_session,
    collection,
    go,
    go_back,
    is_htmx,
    opened_at,
    paged,
    whole_number,
)
from searchapp.web.templating import Painter, render_session
from searchapp.web.views.duplicates import own_last_decision, remember

routes = Blueprint("documents", __name__, url_prefix="/document")

_PART_LENGTH = 100_000
_COPIES_PER_PAGE = 5


@routes.get("")
def show() -> str:
    """A long text comes in parts. `at` is the place of a result's snippet, which picks the first to show."""
    session, place = chosen_session(), whole_number("at", 0, 0)
    number = whole_number("page", place // _PART_LENGTH + 1)
    start, end = (number - 1) * _PART_LENGTH, number * _PART_LENGTH
    place = place if start <= place < end else start
    record = collection.get(request.args.get("id", ""))
    work = collection.work(record.id)
    copies = paged(work.copies[1:], _COPIES_PER_PAGE, "copies")
    document = work.document if record.id == work.document.id else record  # a duplicate is read as it came
    query, hits = request.args.get("q", ""), session.hits([work.document.id]) if session else []
    return render_session(
        "document.html",
        session,
        work=work,
        document=document,
        before=document.text[start:place],
        passage=document.text[place:end],
        paging=paged(document.text, _PART_LENGTH, number=number),
        copies=copies,
        pdfs=collection.attachments.of(record.id),
        group=[*work.copies[:1], *copies.items],
        contents=collection.splits.contents(record.id),
        proposal=None if work.is_split else collection.splits.propose(record.id),
        own_decision=own_last_decision(),
        labels=collection.search(limit=0).facets["category"],
        hit=hits[0] if hits else {"id": work.document.id, "mark": None, "note": ""},
        start={"query": query, "filters": chosen_filters(), "since": opened_at() or time.time()},
        painter=Painter(session, query=query),
    )


@routes.post("/label")
def set_label() -> ResponseReturnValue:
    label = collection.set_label(request.form["id"], request.form["label"])
    if is_htmx():
        return render_template("parts/labelled.html", label=label)
    flash(gettext("Labelled “%(label)s”.", label=label) if label else gettext("The label was removed."))
    return go_back()


@routes.post("/separate")
def separate() -> Response:
    remember(collection.duplicates.separate(request.form["id"]))
    return go_back()


@routes.post("/delete")
def delete() -> Response:
    """With its duplicates, or one of them would take its place and it would seem not to have gone."""
    record, session = collection.get(request.form["id"]), chosen_session()
    work = collection.work(record.id)
    duplicates = work.copies[1:] if record.id == work.document.id else ()
    collection.delete(document.id for document in (record, *duplicates))
    flash(gettext("The document was deleted."))
    return go("rounds.show_round", session_id=session.id) if session else go("search.search", q="")
