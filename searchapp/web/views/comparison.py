"""Two readings side by side, and resolving their conflicts."""

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from searchapp import Mark
from searchapp.session import Comparison
from searchapp.web.blindness import read_as
from searchapp.web.context import collection, go, paged, viewed
from searchapp.web.templating import Painter, render_session

routes = Blueprint("comparison", __name__, url_prefix="/sessions/<session_id>/comparison")

_QUEUES = ("conflicts", "different_reasons")
_LISTS = ("resolved", "only_first", "only_second")
_PAGE_SIZE = 20


@routes.post("")
def start(session_id: str) -> Response:
    comparison = collection.compare(session_id, other := request.form["other"])
    return go(
        "comparison.show",
        session_id=session_id,
        second_id=session_id if other == comparison.first.readers.first else other,
    )


def _comparison(session_id: str, second_id: str) -> Comparison | None:
    """Following a link never ends the blindness."""
    return next(
        (each for each in collection.session(session_id).comparisons() if each.second.id == second_id), None
    )


@routes.get("/<second_id>")
def show(session_id: str, second_id: str) -> ResponseReturnValue:
    """A queue has one work on each page. A list links to the page of each of its works, by `id`."""
    if not (comparison := _comparison(session_id, second_id)):
        return go("readers.overview", session_id=session_id)
    if (shown := request.args.get("show", "conflicts")) not in _QUEUES + _LISTS:
        abort(404)
    session, summary, opened = viewed(session_id), comparison.summary(), request.args.get("id")
    ids, decisions = getattr(summary, shown), session.agreed_decisions()
    if shown in _LISTS:  # a find that rests on one reader matters most
        ids = sorted(ids, key=lambda work: work in decisions and not decisions[work].mark.is_relevant)
    paging = paged([opened] if opened else ids, 1 if shown in _QUEUES else _PAGE_SIZE)
    first, second = (reader.hits(paging.items) for reader in (comparison.first, comparison.second))
    is_single = bool(first and (opened or shown in _QUEUES))
    return render_session(
        "readers/comparison.html",
        session,
        summary=summary,
        names=[comparison.first.name, comparison.second.name],
        shown=shown,
        paging=paging,
        rows=[(*hits, decisions.get(hits[0].id)) for hits in zip(first, second, strict=True)],
        is_single=is_single,
        last=[
            (hit, decisions[hit.id])
            for hit in session.hits(request.args.getlist("last"))
            if hit.id in summary.resolved
        ],
        painter=Painter(session, first if is_single else ()),
    )


@routes.post("/<second_id>")
def change(session_id: str, second_id: str) -> Response:
    form = request.form
    if not (comparison := _comparison(session_id, second_id)):
        return go("readers.overview", session_id=session_id)
    if "hide" in form or "separate" in form:
        (comparison.hide if "hide" in form else comparison.separate)()
        read_as(collection.session(session_id))
        return go("readers.overview", session_id=session_id)
    mark, shown = Mark.IRRELEVANT if "reason" in form else form["mark"] or None, request.args.get("show")
    comparison.resolve(form["id"], mark, reason=form.get("reason", ""))
    place = {"show": shown, "page": request.args.get("page"), "last": form["id"] if mark else None}
    if not mark and form["id"] in (queue := getattr(comparison, shown if shown in _QUEUES else "conflicts")):
        place = {"show": shown if shown in _QUEUES else None, "page": str(queue.index(form["id"]) + 1)}
    return go("comparison.show", session_id=session_id, second_id=second_id, **place)
