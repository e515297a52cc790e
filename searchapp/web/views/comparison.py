"""Two readings side by side, and resolving their conflicts."""

from functools import partial

from flask import Blueprint, abort, flash, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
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


@routes.post("/<second_id>/end")
def end(session_id: str, second_id: str) -> Response:
    if comparison := _comparison(session_id, second_id):
        (comparison.separate if "separate" in request.form else comparison.hide)()
        read_as(collection.session(session_id))
    return go("readers.overview", session_id=session_id)


@routes.post("/<second_id>")
def resolve(session_id: str, second_id: str) -> Response:
    """Both readers may have the same conflict open. Neither replaces a resolution that they have not seen."""
    if not (comparison := _comparison(session_id, second_id)):
        return go("readers.overview", session_id=session_id)
    form, shown = request.form, request.args.get("show", "conflicts")
    work, mark = form["id"], Mark.IRRELEVANT if "reason" in form else form["mark"] or None
    page = partial(go, "comparison.show", session_id=session_id, second_id=second_id)
    if "was_open" in form and work in comparison.summary().resolved:
        flash(gettext("This one has just been resolved elsewhere. Decide again to change that."))
        return page(show=shown, id=work)
    comparison.resolve(work, mark, reason=form.get("reason", ""))
    for queue in _QUEUES:
        if work in (waiting := getattr(comparison, queue)):  # it has been reopened
            return page(show=queue, page=waiting.index(work) + 1)
    return page(show=shown, page=request.args.get("page"), last=work)
