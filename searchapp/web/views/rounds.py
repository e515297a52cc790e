"""A session's rounds, steering them, and Undo. The page saves its marks through the JSON API."""

import re
import time

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug import Response

from searchapp import Mark, Session
from searchapp.records import Filters
from searchapp.session import Subject, Undoable
from searchapp.web import context
from searchapp.web.api.sessions import standing
from searchapp.web.context import (
    Body,
    Json,
    acting_in,
    actor,
    collection,
    go,
    go_back,
    is_htmx,
    opened_at,
    viewed,
    whole_number,
)
from searchapp.web.i18n import translate
from searchapp.web.templating import Painter, cluster_panel, render_session
from searchapp.web.views.review import sample_address

routes = Blueprint("rounds", __name__)

_SEPARATORS = re.compile(r"[,，、;；\n]")


def round_address(session: Session, number: int | None) -> str:
    filters = context.filter_parameters(session.filters)
    return url_for("rounds.show_round", session_id=session.id, round=number, **filters)


def _go_to_round(session: Session, number: int | None) -> Response:
    return redirect(round_address(session, number), 303)


@routes.get("/begun")
def begun() -> dict[str, str | None]:
    """For a search that is returned to: the session that this browser has begun from it meanwhile."""
    session = collection.session_begun(request.args["q"], actor=actor(), since=opened_at() or time.time())
    return {"id": session.id if session else None}


def _session_for(query: str, filters: Filters) -> Session:
    examples, like, since = request.form.getlist("relevant"), request.form.get("like"), opened_at()
    if session_id := request.values.get("session"):
        return acting_in(session_id)
    if since is not None:
        return collection.session_for_search(query, filters, actor=actor(), since=since)
    return collection.start_session(query, examples, filters=filters, like=like, actor=actor())


def _left_unmarked(session: Session) -> bool:
    marks = session.marks
    return any(id_ not in marks for shown in session.served_ids()[-1:] for id_ in shown)


def _add_query(session: Session, query: str) -> bool:
    """Say what is amiss with it. One that matches nothing is not added."""
    matches = collection.search(query)
    for hint in matches.hints:
        flash(translate(hint))
    if not matches.total:
        flash(gettext("The query “%(query)s” was not added.", query=query[:80]))
        return False
    session.add_query(query)
    if not session.count_unread(query) and not any(hit.by_meaning for hit in matches.hits):
        flash(gettext("Everything that it matches has a mark already, or is outside this session’s limits."))
    return True


@routes.post("/rounds")
def next_round() -> Response:
    """From a round, or from a search, whose query then starts the session or joins it."""
    query, filters = request.form.get("q", "").strip(), context.chosen_filters()
    session = _session_for(query, filters)
    if query and query not in session.queries and not _add_query(session, query):
        return go("rounds.show_round", session_id=session.id)
    if "since" in request.form and not session.rounds and filters != session.filters:
        session.set_filters(filters)  # they were ticked on the search that it is starting from
    after = whole_number("after", session.rounds, 0)
    # Changing the query is no verdict on the results that were on the screen.
    moving_on = "after" in request.form and not query
    return _go_to_round(session, session.advance(after=after, fresh=moving_on and _left_unmarked(session)))


@routes.get("/sessions/<session_id>")
def show_round(session_id: str) -> ResponseReturnValue:
    if not is_htmx():  # which only asks for the counts and names
        collection.session(session_id).one_at_a_time.fill_round()
    if (session := viewed(session_id)).state.stage:
        return go("stages.overview", session_id=session_id)
    if not session.rounds and (session.readers.role == "second" or session.confined_to is not None):
        return _go_to_round(session, acting_in(session_id).advance(after=0))  # no search began it
    if not session.rounds:
        return go(
            "search.search", q=session.query, session=session.id, **context.filter_parameters(session.filters)
        )
    if "round" not in request.args:  # Back and undo need an address that stays with this round
        return _go_to_round(session, session.rounds)
    page = session.page(whole_number("round", session.rounds))
    # Its results have all been deleted, or there were none and more have been imported.
    is_empty = page.round == session.rounds and page.total and not page.hits
    if is_empty and not is_htmx() and session.preview(1):
        return _go_to_round(session, acting_in(session_id).advance(after=page.round))
    return render_session(
        "round.html",
        session,
        page=page,
        filters=session.filters,
        seen=session.state.seen,
        confined=session.state.among is not None,
        to_finish=collection.review(session).stopping() if session.state.share else None,
        narrowing=session.narrowing,
        added_query=session.state.round_query,
        painter=Painter(session, page.hits),
        arrivals=collection.review(session).new_since_import(),
        queries=session.queries,
        struck=session.struck_words,
        own_words=session.highlight_words,
        skipped=list(session.marks.values()).count(Mark.SKIP),
        **cluster_panel(session),
    )


@routes.get("/sessions/<session_id>/upcoming")
def upcoming(session_id: str) -> Json:
    """One at a time: what follows the record that is being read, for either answer."""
    session = viewed(session_id)

    def rendered(*, if_relevant: bool) -> str:
        hits = session.one_at_a_time.upcoming(request.args["after"], if_relevant=if_relevant)
        painter = Painter(session, hits)
        return render_session(
            "parts/upcoming.html", session, hits=hits, painter=painter, **cluster_panel(session)
        )

    return {"if_relevant": rendered(if_relevant=True), "otherwise": rendered(if_relevant=False)}


@routes.post("/sessions/<session_id>/shown")
def shown(session_id: str) -> Json:
    session, body = collection.session(session_id), Body()
    number = session.one_at_a_time.show(record := body.text("id"), if_relevant=bool(body.flag("if_relevant")))
    return standing(session, [record]) | {"round": number}


def _panel(session: Session | None) -> str:
    return render_session("parts/clusters.html", session, **cluster_panel(session))


@routes.get("/clusters")
def clusters() -> str:
    """The panel, which the page fetches again after marks."""
    return _panel(context.chosen_session())


@routes.post("/sessions/<session_id>/clusters")
def steer(session_id: str) -> ResponseReturnValue:
    session, cluster = acting_in(session_id), request.form["cluster"]
    match action := request.form["change"]:
        case "rename":
            session.rename_cluster(cluster, request.form["label"])
        case "mute" | "unmute":
            had_every_place = session.cluster(cluster).focused
            session.mute_cluster(cluster, action == "mute")
            if had_every_place and is_htmx():
                return "", {"HX-Redirect": round_address(session, session.advance())}
        case "boost" | "unboost":
            session.boost_cluster(cluster, action == "boost")
        case "merge":
            session.merge_clusters([cluster, request.form["other"]])
        case "focus" | "unfocus":
            session.focus_cluster(cluster if action == "focus" else None)
            return _go_to_round(session, session.advance())
        case _:
            abort(400)
    return _panel(session) if is_htmx() else go_back()


@routes.post("/sessions/<session_id>/queries/remove")
def remove_query(session_id: str) -> Response:
    session = acting_in(session_id)
    session.remove_query(request.form["query"])
    return _go_to_round(session, session.advance())


@routes.post("/sessions/<session_id>/queries/narrow")
def narrow(session_id: str) -> Response:
    session = acting_in(session_id)
    session.narrow_by(request.form.get("narrow") or request.form["widen"], "narrow" in request.form)
    return _go_to_round(session, session.advance())


@routes.post("/sessions/<session_id>/filters")
def set_filters(session_id: str) -> Response:
    session = acting_in(session_id)
    if (filters := context.chosen_filters()) != session.filters:
        session.set_filters(filters)
    return _go_to_round(session, session.advance())


@routes.post("/sessions/<session_id>/words")
def strike_word(session_id: str) -> str:
    session = acting_in(session_id)
    session.strike_word(request.form.get("strike") or request.form["restore"], "strike" in request.form)
    return render_session("parts/words.html", session, page=session.page(), struck=session.struck_words)


def _listed(name: str) -> list[str]:
    return [word for part in _SEPARATORS.split(request.form.get(name, "")) if (word := part.strip())]


@routes.post("/sessions/<session_id>/highlights")
def highlight(session_id: str) -> Response:
    acting_in(session_id).set_highlight_words(_listed("include"), _listed("exclude"))
    return go_back()


def undo_message(undone: Undoable | None) -> str:
    if not undone:
        return str(gettext("You have nothing to undo in this browser. History has every mark."))
    marks = gettext("Your last marking was undone.")
    clusters = gettext("Your last change to the clusters was undone.")
    message = {
        Subject.MARKS: marks,
        Subject.SAMPLED_MARKS: marks,
        Subject.IMPORTED_MARKS: gettext("Your import of marks was undone."),
        Subject.CLUSTERS: clusters,
        Subject.FOCUS: clusters,
        Subject.QUERIES: gettext("Your last change to the queries was undone."),
        Subject.FILTERS: gettext("Your last change to the filters was undone."),
        Subject.WORDS: gettext("Your last change to the words was undone."),
    }[undone.subject]
    if undone.overlaid:
        message = gettext("%(undone)s What was changed since then stands.", undone=message)
    return str(message)


def _undo_address(session: Session, undone: Undoable) -> str | None:
    """None if the page at hand will do."""
    if undone.subject in (Subject.FOCUS, Subject.QUERIES, Subject.FILTERS) and session.rounds:
        return round_address(session, session.advance())  # the last was drawn on other terms
    if undone.subject not in (Subject.MARKS, Subject.SAMPLED_MARKS):
        return None
    first = undone.documents[0]
    sample = collection.review(session).sample_check() if undone.subject is Subject.SAMPLED_MARKS else None
    if sample and first in sample.documents:
        return sample_address(session, sample.documents.index(first))
    if rounds := [number for number, shown in enumerate(session.served_ids(), 1) if first in shown]:
        return round_address(session, rounds[-1])
    return url_for("documents.show", id=first, session=session.id) if session.hits([first]) else None


@routes.post("/sessions/<session_id>/undo")
def undo(session_id: str) -> ResponseReturnValue:
    session = acting_in(session_id)
    undone = session.take_back(Subject.IMPORTED_MARKS if "imported" in request.form else None)
    if not is_htmx():
        flash(undo_message(undone))
        return go_back()
    by_hand = undone.documents if undone and undone.subject is not Subject.IMPORTED_MARKS else []
    return standing(session, by_hand) | {
        "undone": bool(undone),
        "message": undo_message(undone),
        "documents": by_hand,
        "address": undone and _undo_address(session, undone),
    }
