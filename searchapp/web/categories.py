"""The category page: how good the classifier is, and what to label next."""

from flask import Blueprint, render_template
from werkzeug import Response

from searchapp.web.context import collection, go, site

routes = Blueprint("categories", __name__, url_prefix="/categories")

_TO_LABEL = 8


@routes.get("")
def overview() -> str:
    return render_template(
        "categories.html",
        counts=collection.search(limit=0).facets["category"],
        report=collection.categories.report(),
        doubtful=collection.categories.least_certain(_TO_LABEL),
    )


@routes.post("/training")
def train() -> Response:
    start = site.collection.train
    job = site.jobs.running("training") or site.jobs.start("training", lambda bar: start(progress=bar))
    return go("library.show_job", job_id=job.id)
