"""The page that follows a background job, and the notice that follows it on other pages."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from werkzeug import Response

from searchapp.web.context import collection, go, site
from searchapp.web.jobs import Job, origin_of

routes = Blueprint("jobs", __name__)

_LISTED_IMPORTS = 10


def _outcome(job: Job) -> Response | None:
    """The lasting page that shows what an ended job has done."""
    if job.kind == "embedding" and (job.stopping or not job.problem):
        return go("collection.overview", _anchor="meaning")
    if job.problem:
        return None
    if job.kind == "splitting":
        return redirect(str(job.result), 303)
    return go("categories.overview") if job.kind == "training" else go("imports.report", import_id=job.result)


@routes.get("/jobs/<job_id>")
def show(job_id: str) -> ResponseReturnValue:
    if not (job := site.jobs.get(job_id)):
        kind, began = origin_of(job_id)
        since = [r for r in collection.imports.list() if r.options.get("uploaded") and (r.time or 0) >= began]
        return render_template("lost_job.html", kind=kind, imports=since[::-1][:_LISTED_IMPORTS])
    ended = job.ended.is_set()
    return (ended and _outcome(job)) or render_template("job.html", job=job, ended=ended)


@routes.get("/jobs/<job_id>/progress")
def progress(job_id: str) -> ResponseReturnValue:
    """Only the job's own page reloads at the end. Elsewhere the user is busy, and gets a link."""
    job, own_page = site.jobs.get(job_id), "own_page" in request.args
    if own_page and (not job or job.ended.is_set()):
        return make_response("", refresh=True)  # type: ignore[no-any-return]
    template = "parts/job.html" if job else "parts/lost_job.html"
    return render_template(template, job=job, job_id=job_id, own_page=own_page)
