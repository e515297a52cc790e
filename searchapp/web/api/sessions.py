"""The JSON calls for sessions."""

from dataclasses import asdict
from io import BytesIO
from typing import BinaryIO

from flask import Blueprint, request, send_file
from werkzeug import Response

from searchapp import SearchAppError, Session
from searchapp.web.context import (
    Body,
    Json,
    acting_in,
    actor,
    asked_aim,
    asked_flag,
    chosen_filters,
    collection,
    is_api,
)
from searchapp.web.i18n import translate
from searchapp.web.transfers import download

routes = Blueprint("sessions_api", __name__, url_prefix="/api")

_OPENING = ("query", "relevant", "irrelevant", "name", "filters", "like", "covariance", "since")


def _described(session: Session) -> Json:
    session = session.paused()
    return asdict(session.summary()) | {
        "queries": session.queries,
        "narrowing": session.narrowing,
        "filters": session.filters,
        "marks": session.marks,
        "reasons": session.reasons,
        "notes": session.notes,
        "criteria": session.criteria,
        "readers": session.readers.all,
        "clusters": session.clusters,
        "struck_words": session.struck_words,
    }


def standing(session: Session, ids: list[str]) -> Json:
    """The session's counts, with the marks and reasons that these documents have now."""
    session = session.paused()
    return asdict(session.summary()) | {"marks": session.marks_of(ids), "reasons": session.reasons_of(ids)}


@routes.get("/sessions")
def list_sessions() -> Json:
    query = request.args.get("like")
    return {"sessions": collection.similar_sessions(query) if query else collection.sessions()}


@routes.post("/sessions")
def start_session() -> tuple[Json, int]:
    body = Body()
    if "topic" in body:
        if others := [name for name in _OPENING if name in body]:
            raise SearchAppError("“topic” cannot go with “%(name)s”.", name=others[0])
        return _described(collection.start_from_topic(body.text("topic"), actor=actor())), 201
    if (since := body.get("since", None)) is not None:
        if isinstance(since, bool) or not isinstance(since, int | float) or not 0 <= since < 10**11:
            raise SearchAppError("“since” must be a time in seconds.")
        if others := [name for name in ("relevant", "irrelevant", "like", "covariance") if name in body]:
            raise SearchAppError("“since” cannot go with “%(name)s”.", name=others[0])
        query, filters, name = body.text("query", ""), body.get("filters", None), body.text("name", "")
        session = collection.session_for_search(query, filters, name=name, actor=actor(), since=since)
        return _described(session), 201
    session = collection.start_session(
        body.text("query", ""),
        body.get("relevant", ()),
        body.get("irrelevant", ()),
        name=body.text("name", ""),
        filters=body.get("filters", None),
        like=body.text("like", "") or None,
        covariance=body.text("covariance", "diagonal"),
        actor=actor(),
    )
    return _described(session), 201


@routes.get("/sessions/<session_id>")
def show_session(session_id: str) -> Json:
    return _described(collection.session(session_id))


@routes.put("/sessions/<session_id>/name")
def rename_session(session_id: str) -> Json:
    acting_in(session_id).rename(Body().text("name"))
    return show_session(session_id)


@routes.put("/sessions/<session_id>/filters")
def set_filters(session_id: str) -> Json:
    acting_in(session_id).set_filters(Body().get("filters"))
    return show_session(session_id)


@routes.post("/sessions/<session_id>/copies")
def copy_session(session_id: str) -> tuple[Json, int]:
    return _described(collection.copy_session(session_id, Body().text("name", ""))), 201


@routes.delete("/sessions/<session_id>")
def delete_session(session_id: str) -> Json:
    collection.delete_session(session_id)
    return {"id": session_id}


@routes.post("/sessions/<session_id>/rounds")
def next_round(session_id: str) -> Json:
    session, body = acting_in(session_id), Body()
    limit, after = body.get("limit", 10), body.get("after", None)
    return vars(session.next_round(limit, after=after, fresh=bool(body.flag("fresh"))))


@routes.get("/sessions/<session_id>/rounds/<int:number>")
def show_round(session_id: str, number: int) -> Json:
    return vars(acting_in(session_id).page(number))


@routes.route("/sessions/<session_id>/marks/<id:document_id>", methods=["PUT", "DELETE"])
def mark(session_id: str, document_id: str) -> Json:
    session = acting_in(session_id)
    given, reason = (
        ((body := Body()).get("mark"), body.get("reason", None)) if request.method == "PUT" else (None, None)
    )
    session.mark(document_id, given, reason=reason)
    return {"id": document_id, "mark": given}


@routes.patch("/sessions/<session_id>/marks")
def mark_many(session_id: str) -> Json:
    session, body = acting_in(session_id), Body()
    if not isinstance(marks := body.get("marks"), dict):
        raise SearchAppError("“marks” must map document ids to marks.")
    give = collection.review(session).mark_many_sampled if body.flag("sampled") else session.mark_many
    give(marks, reason=body.get("reason", None), only_unmarked=bool(body.flag("only_unmarked")))
    return standing(session, list(marks))


@routes.post("/sessions/<session_id>/undo")
def undo(session_id: str) -> Json:
    return {"undone": acting_in(session_id).undo()}


@routes.patch("/sessions/<session_id>/notes")
def note(session_id: str) -> Json:
    session, body = acting_in(session_id), Body()
    text = body.get("note")
    note = session.note(body.text("id"), "" if text is None else text, seen=body.get("seen", None))
    return asdict(session.summary()) | {"note": note}


@routes.route("/sessions/<session_id>/queries", methods=["POST", "DELETE"])
def change_queries(session_id: str) -> Json:
    session = acting_in(session_id)
    (session.add_query if request.method == "POST" else session.remove_query)(Body().text("query"))
    return _described(session)


@routes.patch("/sessions/<session_id>/queries")
def narrow(session_id: str) -> Json:
    session, body = acting_in(session_id), Body()
    session.narrow_by(body.text("query"), body.flag("narrows") is not False)
    return _described(session)


@routes.route("/sessions/<session_id>/struck-words/<id:word>", methods=["PUT", "DELETE"])
def strike_word(session_id: str, word: str) -> Json:
    acting_in(session_id).strike_word(word, request.method == "PUT")
    return show_session(session_id)


@routes.patch("/sessions/<session_id>/clusters/<id:cluster_id>")
def steer(session_id: str, cluster_id: str) -> Json:
    session, body = acting_in(session_id), Body()
    session.steer_cluster(
        cluster_id,
        label=body.text("label") if "label" in body else None,
        muted=body.flag("muted"),
        boosted=body.flag("boosted"),
        focused=body.flag("focused"),
    )
    return _described(session)


@routes.post("/sessions/<session_id>/merges")
def merge(session_id: str) -> Json:
    acting_in(session_id).merge_clusters(Body().get("clusters"))
    return show_session(session_id)


@routes.get("/sessions/<session_id>/stopping")
def stopping(session_id: str) -> Json:
    return asdict(collection.review(acting_in(session_id)).stopping(**asked_aim()))


@routes.patch("/sessions/<session_id>/stopping")
def aim(session_id: str) -> Json:
    body, review = Body(), collection.review(acting_in(session_id))
    review.aim(**{name: body.get(name) for name in ("target", "confidence", "strict") if name in body})
    return asdict(review.stopping())


@routes.get("/sessions/<session_id>/report")
def report(session_id: str) -> Json:
    return asdict(collection.review(acting_in(session_id)).report(**asked_aim()))


@routes.get("/sessions/<session_id>/prisma.svg")
def diagram(session_id: str) -> Response:
    """In the language of the pages, unless it is wanted in `english` for a journal."""
    report = collection.review(session_id).report(**asked_aim())
    svg = report.diagram(str if asked_flag("english") else translate)
    return send_file(BytesIO(svg.encode()), "image/svg+xml", as_attachment=True, download_name="prisma.svg")


@routes.post("/sessions/<session_id>/samples")
def draw_sample(session_id: str) -> Json:
    return {"documents": collection.review(acting_in(session_id)).draw_sample(Body().get("size"))}


@routes.get("/sessions/<session_id>/export")
def export(session_id: str) -> Response:
    def write(output: BinaryIO, extension: str) -> None:
        count = collection.export_session(
            session_id,
            output,
            extension,
            marks=request.args.getlist("marks") or None,
            clusters=request.args.getlist("clusters") or None,
            filters=chosen_filters(),
            duplicates=asked_flag("duplicates"),
            own=bool(asked_flag("own")),
        )
        if not (count or is_api()):
            raise SearchAppError("No record fits what was chosen, so there is nothing to export.")

    return download(acting_in(session_id).name, write)
