"""The collection as a whole: adding files, background jobs and duplicates."""

from functools import partial

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from htmx_flask import make_response
from werkzeug import Response

from searchapp.errors import NotFoundError, SearchAppError
from searchapp.semantic import EmbeddingStatus
from searchapp.web.context import collection, go, site, whole_number
from searchapp.web.uploads import MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES, Imported, Upload

routes = Blueprint("library", __name__)

_GROUPS_PER_PAGE = 20
_ROLES = ("title", "abstract", "label", "year")


@routes.app_template_global()
def upload_limits() -> tuple[int, int]:
    return MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES


@routes.app_template_global()
def embedding_status() -> EmbeddingStatus | None:
    return None if collection.cluster else collection.semantic.status()


@routes.get("/collection")
def overview() -> str:
    return render_template("collection.html", status=collection.status(), imports=site.jobs.of_kind("import"))


@routes.post("/imports")
def add_files() -> ResponseReturnValue:
    job = site.jobs.start("import", partial(Upload.receive().add_to, site.collection))
    return {"report": url_for("library.show_job", job_id=job.id)}, 202


@routes.post("/imports/<job_id>/columns")
def choose_columns(job_id: str) -> Response:
    earlier = site.jobs.get(job_id).result
    if not isinstance(earlier, Imported) or not earlier.upload:
        raise NotFoundError("This report is no longer kept.")
    if not (columns := {role: name for role in _ROLES if (name := request.form.get(role))}):
        raise SearchAppError("Choose a column for the title or the text.")
    upload = earlier.upload.holding(request.form["file"])
    job = site.jobs.start("import", partial(upload.add_to, site.collection, columns=columns))
    return go("library.show_job", job_id=job.id)


@routes.post("/sources/delete")
def delete_source() -> Response:
    deletion = collection.delete_source(request.form["source"])
    flash(
        gettext(
            "Deleted: %(deleted)d. Kept for their marks: %(kept)d.",
            deleted=deletion.deleted,
            kept=deletion.kept,
        )
    )
    return go("library.overview")


@routes.get("/jobs/<job_id>")
def show_job(job_id: str) -> ResponseReturnValue:
    job = site.jobs.get(job_id)
    ended = job.ended.is_set()
    if ended and job.kind == "training" and not job.problem:
        return go("categories.overview")
    if ended and job.kind == "embedding" and (job.stopping or not job.problem):
        return go("library.overview", _anchor="meaning")
    return render_template("job.html", job=job, ended=ended)


@routes.get("/jobs/<job_id>/progress")
def job_progress(job_id: str) -> ResponseReturnValue:
    """Only the job's own page reloads at the end. Elsewhere the user is busy, and gets a link."""
    job, own_page = site.jobs.get(job_id), "own_page" in request.args
    if own_page and job.ended.is_set():
        return make_response("", refresh=True)  # type: ignore[no-any-return]
    return render_template("parts/job.html", job=job, own_page=own_page)


@routes.get("/duplicates")
def duplicates() -> str:
    groups, number = collection.duplicates.groups(), whole_number("page", 1)
    return render_template(
        "duplicates.html",
        groups=[
            collection.duplicates.records(g)
            for g in groups[(number - 1) * _GROUPS_PER_PAGE : number * _GROUPS_PER_PAGE]
        ],
        number=number,
        pages=-(-len(groups) // _GROUPS_PER_PAGE),
    )
