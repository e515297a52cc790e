"""The category page: how good the classifier is, and what to label next."""

from flask import Blueprint, flash, render_template
from flask_babel import gettext
from werkzeug import Response

from searchapp.web.context import collection, go, site

routes = Blueprint("categories", __name__, url_prefix="/categories")

_TO_LABEL = 8


@routes.get("")
def overview() -> str:
    # First, since a classifier that no longer serves is fitted again, or dropped, on being used.
    doubtful = collection.categories.least_certain(_TO_LABEL)
    return render_template(
        "categories.html",
        outdated=collection.categories.count_outdated(),
        labelled=collection.categories.count_labelled(),
        counts=collection.search(limit=0).facets["category"],
        report=collection.categories.report(),
        doubtful=doubtful,
    )


@routes.post("/training")
def train() -> Response:
    start = site.collection.train
    job = site.jobs.running("training") or site.jobs.start("training", lambda bar: start(progress=bar))
    return go("jobs.show", job_id=job.id)


@routes.post("/clearing")
def clear() -> Response:
    collection.categories.clear()
    flash(gettext("The classifier was cleared. Your labels are kept."))
    return go("categories.overview")
