"""Search among a facet's values, and choose which facets the pages show."""

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from searchapp.web.context import chosen_filters, collection, local_address, viewed

routes = Blueprint("facets", __name__, url_prefix="/facets")

_LISTED, _EXAMPLES = 50, 4


@routes.get("/values")
def values() -> str:
    """Counted among the matches of a search or, for a `round_of` a session, among what that has left."""
    name, containing, filters = request.args["name"], request.args.get("containing", ""), chosen_filters()
    if session_id := request.args.get("round_of"):
        counts = viewed(session_id).facet_values(name, containing, limit=_LISTED)
    else:
        query = request.args.get("q", "")
        counts = collection.facets.values(name, containing, query=query, filters=filters, limit=_LISTED)
    return render_template("parts/facet_values.html", name=name, counts=counts, filters=filters)


@routes.post("/hide")
def hide() -> str:
    collection.facets.hide(request.args["name"])
    return ""


@routes.get("")
def choose() -> str:
    facets = collection.facets.list()
    examples = {facet.name: list(collection.facets.values(facet.name, limit=_EXAMPLES)) for facet in facets}
    examples["topic"] = [topic.label for topic in collection.topics()[:_EXAMPLES]]
    facets = [facet for facet in facets if examples[facet.name]]
    return render_template(
        "facets.html", facets=facets, examples=examples, back=local_address(request.referrer)
    )


@routes.post("")
def save() -> Response:
    """Only what was changed becomes the user's choice. The rest goes on following the collection."""
    before, after = set(request.form.getlist("was_shown")), set(request.form.getlist("shown"))
    for name in before ^ after:
        collection.facets.show(name, name in after)
    return redirect(local_address(request.form.get("back")), 303)
