"""Duplicates: the queue of doubtful pairs, the joined works, and the user's decisions on both."""

import re
from dataclasses import replace

from flask import Blueprint, render_template, request, session
from werkzeug import Response

from searchapp import Decision
from searchapp.records import Document
from searchapp.web.context import collection, go, go_back
from searchapp.web.differences import compared
from searchapp.web.paging import paged

routes = Blueprint("duplicates", __name__, url_prefix="/duplicates")
routes.add_app_template_global(compared)

_GROUPS_PER_PAGE = 10
_RECORDS_PER_GROUP = 6
_DECISIONS_PER_PAGE = 25
_CANDIDATES = 10
_OWN, _MOST_OWN = "duplicate_decisions", 100  # this browser's, in its cookie


def remember(decision: Decision) -> None:
    session[_OWN] = [*session.get(_OWN, []), decision.id][-_MOST_OWN:]


def _with_records(decision: Decision) -> tuple[Decision, list[Document]]:
    return decision, collection.duplicates.records(decision.records[:_RECORDS_PER_GROUP])


@routes.app_template_global()
def own_last_decision() -> tuple[Decision, list[Document]] | None:
    """The one that Undo takes back: never a colleague's."""
    own = session.get(_OWN, [])
    return next(
        (_with_records(d) for d in (collection.duplicates.decisions() if own else ()) if d.id in own), None
    )


def _work(document_id: str) -> Document:
    """With what its copies add, as they are evidence too."""
    documents = collection._store.documents
    entry = documents.entry(collection._store.works.shown_as([document_id]).get(document_id, document_id))
    return replace(entry.document, metadata={**entry.document.metadata, "source": entry.sources})


def _render(template: str, doubtful: int | None = None, **values: object) -> str:
    doubtful = len(collection.duplicates.possible()) if doubtful is None else doubtful
    return render_template(f"duplicates/{template}.html", doubtful=doubtful, **values)


@routes.get("")
def groups() -> str:
    page = paged(collection.duplicates.groups(), _GROUPS_PER_PAGE)
    listed = [(collection.duplicates.records(ids[:_RECORDS_PER_GROUP]), len(ids)) for ids in page.items]
    return _render("groups", page=page, groups=listed)


@routes.get("/possible")
def queue() -> str:
    page = paged(collection.duplicates.possible(), 1)
    return _render("queue", page.total, page=page, pair=[_work(id_) for pair in page.items for id_ in pair])


@routes.get("/decisions")
def decisions() -> str:
    page = paged(collection.duplicates.decisions(), _DECISIONS_PER_PAGE)
    return _render("decisions", page=page, decisions=list(map(_with_records, page.items)))


@routes.get("/missed")
def missed() -> str:
    """Look for a document's missed duplicate, by its title unless the user has other words or an id."""
    work = _work(request.args.get("id", ""))
    query = request.args.get("q") or " ".join(re.findall(r"\w+", (work.title or work.text)[:200].lower()))
    named = collection._store.works.shown_as([query.strip()]).values()
    found = dict.fromkeys([*named, *(hit.id for hit in collection.search(query, _CANDIDATES + 1).hits)])
    candidates = [_work(id_) for id_ in found if id_ != work.id][:_CANDIDATES]
    return render_template("duplicates/missed.html", work=work, words=query, candidates=candidates)


@routes.get("/pair")
def pair() -> str:
    works = [_work(request.args.get(name, "")) for name in ("first", "second")]
    return render_template("duplicates/pair.html", pair=works)


@routes.post("/decisions")
def decide() -> Response:
    first, second, duplicates = request.form["first"], request.form["second"], collection.duplicates
    remember((duplicates.join if "same" in request.form else duplicates.keep_apart)(first, second))
    return go("documents.show", id=_work(first).id) if "open" in request.args else go_back()


@routes.post("/decisions/<int:decision_id>/undo")
def undo(decision_id: int) -> Response:
    """From the queue, it leads to the pair that is doubtful again."""
    duplicates = collection.duplicates
    records = {id_ for d in duplicates.decisions() if d.id == decision_id for id_ in d.records}
    duplicates.undo(decision_id)
    for number, ids in enumerate(duplicates.possible() if "queue" in request.args else (), 1):
        if records.issuperset(ids):
            return go("duplicates.queue", page=number)
    return go_back()
