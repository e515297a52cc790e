"""The JSON calls for stages and their PDFs."""

import io
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, request, send_file
from werkzeug import Response

from searchapp import SearchAppError
from searchapp.attachments import AttachReport
from searchapp.web.api.sessions import show_session
from searchapp.web.context import Body, Json, acting_in, collection, viewed
from searchapp.web.transfers import download_name, save_uploads

routes = Blueprint("stages_api", __name__, url_prefix="/api")


@routes.post("/sessions/<session_id>/next-stage")
def next_stage(session_id: str) -> Json:
    return show_session(collection.next_stage(session_id, Body().text("name", "")).id)


@routes.get("/sessions/<session_id>/stage")
def show_stage(session_id: str) -> Json:
    stage = collection.stage(viewed(session_id))
    earlier = stage.session.earlier_stage
    lists = ("sought", "unresolved", "withdrawn", "not_retrieved", "waiting")
    return {"earlier_stage": earlier and earlier.id} | {name: getattr(stage, name) for name in lists}


@routes.put("/sessions/<session_id>/not-retrieved/<id:document_id>")
def mark_not_retrieved(session_id: str, document_id: str) -> Json:
    collection.stage(acting_in(session_id)).mark_not_retrieved(document_id)
    return show_stage(session_id)


def receive_pdfs(session_id: str) -> AttachReport:
    """Match the request's files, or give one to the `document` that it names."""
    stage = collection.stage(acting_in(session_id))
    with TemporaryDirectory(prefix="searchapp-upload-") as folder:
        paths = save_uploads(Path(folder))
        if "document" not in request.values:
            return stage.add_pdfs(paths)
        if len(paths) > 1:
            raise SearchAppError("Choose one PDF for this document.")
        replacing = request.values.getlist("replacing", int)
        return AttachReport([stage.attach(request.values["document"], paths[0], replacing=replacing)])


@routes.post("/sessions/<session_id>/attachments")
def add_pdfs(session_id: str) -> Json:
    return asdict(receive_pdfs(session_id))


@routes.patch("/sessions/<session_id>/attachments/<int:attachment_id>")
def assign(session_id: str, attachment_id: int) -> Json:
    stage, body = collection.stage(acting_in(session_id)), Body()
    return asdict(stage.assign(attachment_id, body.text("document"), replacing=body.get("replacing", ())))


@routes.get("/attachments")
def list_attachments() -> Json:
    return {"attachments": collection.attachments.by_work()}


@routes.get("/attachments/<int:attachment_id>")
def export(attachment_id: int) -> Response:
    """Always a download, so that no browser opens it as a page of this site."""
    name = download_name(Path(collection.attachments.get(attachment_id).name).stem, ".pdf")
    content = io.BytesIO(collection.attachments.content(attachment_id))
    return send_file(content, "application/pdf", as_attachment=True, download_name=name)


@routes.get("/attachments/<int:attachment_id>/pages/<int:number>")
def picture(attachment_id: int, number: int) -> Response:
    return Response(collection.attachments.picture(attachment_id, number), mimetype="image/jpeg")


@routes.delete("/attachments/<int:attachment_id>")
def remove(attachment_id: int) -> Json:
    collection.attachments.remove(attachment_id)
    return {"id": attachment_id}
