"""The full-text stage: its list of works, the PDFs that are in doubt, and reading one work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug import Response

from searchapp import Mark, SearchAppError, Session
from searchapp.attachments import Attachment, AttachReport
from searchapp.records import NOT_RETRIEVED
from searchapp.web.api.stages import export, receive_pdfs
from searchapp.web.blindness import own_reading, read_as
from searchapp.web.context import acting_in, collection, go, go_back, is_htmx, paged, viewed, whole_number
from searchapp.web.i18n import translate
from searchapp.web.templating import Painter, render_session
from searchapp.web.views.rounds import undo_message

routes = Blueprint("stages", __name__)

_ROWS_PER_PAGE = 50
_QUESTIONS_PER_PAGE = 5
_PRINTED_PER_PAGE = 40
_TEXT_LENGTH = 100_000
_LISTED_PROBLEMS = 4  # notices travel in a cookie
_UNDECIDED = ("to_read", "no_pdf")


def _statuses(session: Session, pdfs: Mapping[str, Sequence[Attachment]]) -> dict[str, str]:
    """By this reader's own marks, unless a resolution overrules them. In the stage's order."""
    rulings = {work: each.mark for work, each in session.agreed_decisions().items() if each.resolved}
    stage, marks = collection.stage(session), session.marks | rulings
    missing = set(stage.not_retrieved)

    def status(work: str) -> str:
        if (mark := marks.get(work, Mark.SKIP)) is not Mark.SKIP:
            return "included" if mark.is_relevant else "excluded"
        return "not_retrieved" if work in missing else "to_read" if work in pdfs else "no_pdf"

    return {work: status(work) for work in stage.sought}


def _remarks(session: Session) -> dict[str, Any]:
    """What the earlier stage, and any other reader, say of its works."""
    stage, earlier = collection.stage(session), session.earlier_stage
    return {
        "earlier": earlier and collection.session(own_reading(earlier) or earlier.id).summary(),
        "withdrawn": stage.withdrawn,
        "unresolved": stage.unresolved,
        "agreed": session.agreed_decisions(),
    }


def _stage_name(earlier_id: str) -> str:
    return str(gettext("%(name)s · full texts", name=collection.session(earlier_id).name[:60]))


@routes.post("/sessions/<session_id>/next-stage")
def start(session_id: str) -> Response:
    """Readers who have compared their screening can each go on to a reading of their own."""
    first, *seconds = collection.session(session_id).readers.compared
    stage = collection.next_stage(session_id, _stage_name(first))
    if "independently" in request.form and not stage.readers.seconds:
        readings = {second: collection.second_reading(stage.id, _stage_name(second)) for second in seconds}
        read_as(own := readings.get(session_id, stage))
        return go("stages.overview", session_id=own.id)
    return _enter(stage)


def _enter(stage: Session) -> Response:
    """This browser's own reading of it."""
    if not (own := own_reading(stage)) and not all(stage.readers.seconds.values()):
        return go(
            "blindness.choose", reading_id=stage.id, next=url_for("stages.overview", session_id=stage.id)
        )
    return go("stages.overview", session_id=own or stage.id)


def _lead_on(earlier: Session) -> ResponseReturnValue:
    """A second reader is not led into the first one's decisions without being asked."""
    (first, *seconds), later = earlier.readers.compared, earlier.later_stage
    if later and (earlier.id == first or later.readers.seconds):
        return _enter(later)
    included = [decision for decision in earlier.agreed_decisions().values() if decision.mark.is_relevant]
    return render_session(
        "stages/start.html",
        earlier,
        included=len(included),
        unresolved=sum(decision.unresolved for decision in included),
        is_compared=bool(seconds),
    )


@routes.get("/sessions/<session_id>/full-texts")
def overview(session_id: str) -> ResponseReturnValue:
    """Of an earlier stage, it leads on to the next, or offers to start that."""
    if not (session := viewed(session_id)).state.stage:
        return _lead_on(session)
    statuses = _statuses(session, pdfs := collection.attachments.by_work())
    shown = request.args.get("show", "")
    paging = paged([work for work, status in statuses.items() if shown in ("", status)], _ROWS_PER_PAGE)
    waiting = paged(unmatched := collection.stage(session).waiting, _QUESTIONS_PER_PAGE, "questions")
    suggested = [work for pdf in waiting.items for work in pdf.suggestions]
    return render_session(
        "stages/overview.html",
        session,
        statuses=statuses,
        counts=Counter(statuses.values()),
        shown=shown,
        paging=paging,
        waiting=waiting,
        newest=max((pdf.id for pdf in unmatched), default=0),
        hits={
            hit.id: hit for hit in session.hits([*statuses, *suggested] if waiting.total else paging.items)
        },
        pdfs=pdfs,
        **_remarks(session),
    )


def _announce(report: AttachReport) -> None:
    counts = {name: len(getattr(report, name)) for name in ("attached", "waiting", "known", "problems")}
    sentences = {
        "attached": gettext("PDFs attached: %(attached)d.", **counts),
        "waiting": gettext("To be checked: %(waiting)d.", **counts),
        "known": gettext("Attached already: %(known)d.", **counts),
        "problems": gettext("Files that could not be used: %(problems)d.", **counts),
    }
    flash(" ".join(sentence for name, sentence in sentences.items() if counts[name]), "good")
    for name, problem in report.problems[:_LISTED_PROBLEMS]:
        flash(f"{name[-60:]}: {translate(problem)[:120]}", "problem")


@routes.post("/sessions/<session_id>/attachments")
def add_pdfs(session_id: str) -> ResponseReturnValue:
    report = receive_pdfs(session_id)
    if "document" in request.values:
        address = url_for("stages.read", session_id=session_id, id=report.attached[0].document)
    else:
        _announce(report)
        address = url_for("stages.overview", session_id=session_id)
    return ({"report": address}, 202) if is_htmx() else ("", 303, {"Location": address})


@routes.post("/sessions/<session_id>/attachments/<int:attachment_id>")
def assign(session_id: str, attachment_id: int) -> Response:
    stage, replacing = collection.stage(acting_in(session_id)), request.form.getlist("replacing", int)
    stage.assign(attachment_id, request.form["document"], replacing=replacing)
    return go_back()


@routes.post("/sessions/<session_id>/attachments/discard")
def discard(session_id: str) -> Response:
    """Only what is still waiting, and was when the page was shown: a colleague may be at work too."""
    first, last = whole_number("first", 1), whole_number("last", 0)
    for pdf in collection.stage(session_id).waiting:
        if first <= pdf.id <= last:
            collection.attachments.remove(pdf.id)
    return go_back()


@routes.post("/attachments/<int:attachment_id>/remove")
def remove(attachment_id: int) -> Response:
    collection.attachments.remove(attachment_id)
    flash(gettext("The PDF was removed."))
    return go_back()


# Outside the API, so that a failure is a page.
routes.get("/attachments/<int:attachment_id>")(export)


def _printed(pdf: Attachment, painter: Painter) -> dict[str, Any]:
    """A PDF that is damaged further on can still be downloaded, replaced and decided on."""
    paging = paged(range(1, pdf.pages + 1), _PRINTED_PER_PAGE)
    try:
        return {
            "paging": paging,
            "pages": collection.attachments.printed(pdf.id, paging.items, painter.spans),
        }
    except SearchAppError as error:
        return {"paging": paging, "pages": [], "problem": error.message}


@routes.get("/sessions/<session_id>/full-text")
def read(session_id: str) -> str:
    session, work = viewed(session_id), collection.work(request.args.get("id", "")).document
    order = list(statuses := _statuses(session, pdfs := collection.attachments.by_work()))
    place = order.index(work.id) if work.id in statuses else None
    own, painter = pdfs.get(work.id, []), Painter(session)
    pdf = next((each for each in own if each.id == whole_number("pdf", 0)), own[-1] if own else None)
    earlier = session.earlier_stage
    return render_session(
        "stages/read.html",
        session,
        document=work,
        text=work.text[:_TEXT_LENGTH],
        hit=session.hits([work.id])[0],
        status=statuses.get(work.id),
        order=order,
        place=place,
        own=own,
        pdf=pdf,
        painter=painter,
        own_words=session.highlight_words,
        earlier_note=earlier.notes.get(work.id) if earlier and session.readers.first == session.id else None,
        **(_printed(pdf, painter) if pdf else {}),
        **_remarks(session),
    )


def _next_undecided(session: Session, work: str) -> str | None:
    """The next one that is like this in having a PDF or not, and else any."""
    order = list(statuses := _statuses(session, pdfs := collection.attachments.by_work()))
    place = order.index(work) if work in statuses else 0
    undecided = [id_ for id_ in order[place:] + order[:place] if id_ != work and statuses[id_] in _UNDECIDED]
    return min(undecided, key=lambda id_: (id_ in pdfs) != (work in pdfs), default=None)


def _confirmation(mark: str, title: str) -> str:
    names = {
        Mark.IRRELEVANT: gettext("Excluded"),
        Mark.SKIP: gettext("Skip for now"),
        NOT_RETRIEVED: gettext("Not retrieved"),
    }
    return f"{names.get(mark, gettext('Included'))} · {title[:60]}{'…' * (len(title) > 60)}"


@routes.post("/sessions/<session_id>/full-text")
def decide(session_id: str) -> Response:
    session, work = acting_in(session_id), collection.work(request.args.get("id", "")).document.id
    stage, reason = collection.stage(session), request.form.get("reason")
    if (mark := request.form.get("mark", Mark.IRRELEVANT)) == NOT_RETRIEVED:
        stage.mark_not_retrieved(work)
    else:
        session.mark(work, mark or None, reason="" if mark == Mark.SKIP else reason)
    if "to_list" in request.form:
        session.set_criteria(session.criteria.text, [*session.criteria.reasons, reason or ""])
    if mark:
        flash(_confirmation(mark, collection.work(work).document.title), "fleeting")
    if following := _next_undecided(session, work) if mark else work:
        return go("stages.read", session_id=session_id, id=following)
    return go("stages.overview", session_id=session_id)


@routes.post("/sessions/<session_id>/full-text/undo")
def undo(session_id: str) -> Response:
    flash(undo_message(undone := (session := acting_in(session_id)).take_back()))
    if undone and session.hits(undone.documents[:1]):
        return go("stages.read", session_id=session_id, id=undone.documents[0])
    return go_back()
