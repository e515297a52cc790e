"""The category pages: make a category, confirm the least certain, and see how good the classifier is."""

from flask import Blueprint, flash, render_template, request
from flask_babel import gettext
from werkzeug import Response

from searchapp.web.context import chosen_filters, collection, go, site, whole_number

routes = Blueprint("categories", __name__, url_prefix="/categories")

_TO_LABEL = 8
_TO_CONFIRM = 20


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
        labellings=collection.labellings.list(),
    )


@routes.post("/labellings")
def make() -> Response:
    form = request.values
    if "session" in form:
        made = collection.category_from_session(
            form["label"], form["session"], form.get("cluster"), train=False
        )
    else:
        query, limit = form.get("q", ""), whole_number("limit", 10**8)
        made = collection.category_from_search(
            form["label"], query, chosen_filters(), limit=limit, train=False
        )
    site.train_soon()
    return go("categories.confirm", made=made.id)


@routes.post("/labellings/<int:labelling_id>/undo")
def undo(labelling_id: int) -> Response:
    take_back = collection.labellings.undo
    return go(
        "jobs.show", job_id=site.jobs.start("training", lambda bar: take_back(labelling_id, progress=bar)).id
    )


@routes.get("/confirming")
def confirm() -> str:
    made = whole_number("made", 0)
    return render_template(
        "confirming.html",
        labels=collection.categories.names(),
        made=next((each for each in collection.labellings.list() if each.id == made), None),
    )


@routes.get("/confirming/cards")
def cards() -> str:
    """The page asks again after each answer, and for as long as the classifier is learning."""
    learning, latest = site.jobs.running("training"), site.jobs.latest("training")
    return render_template(
        "parts/confirming_cards.html",
        doubtful=collection.categories.least_certain(_TO_CONFIRM + whole_number("skipped", 0, 0, 1000)),
        counts=collection.search(limit=0).facets["category"],
        learning=learning,
        problem=latest and latest.problem,
    )


@routes.post("/training")
def train() -> Response:
    return go("jobs.show", job_id=site.train_soon().id)


@routes.post("/clearing")
def clear() -> Response:
    collection.categories.clear()
    flash(gettext("The classifier was cleared. Your labels are kept."))
    return go("categories.overview")
