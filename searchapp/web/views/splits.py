"""Split a document into its articles or chapters, after a look at them, and make it whole again."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from searchapp.records import Progress
from searchapp.web.context import collection, go, site
from searchapp.web.views.collection import announce

routes = Blueprint("splits", __name__, url_prefix="/split")


@routes.get("")
def propose() -> str:
    id_ = request.args.get("id", "")
    usual = collection.splits.propose(id_)
    others = (
        collection.splits.propose(id_, by) for by in ("articles", "headings") if usual and by != usual.by
    )
    return render_template(
        "split.html", document=collection.get(id_), proposals=list(filter(None, [usual, *others]))
    )


@routes.post("")
def split() -> Response:
    """One document, or all those of an `import` that are evidently statutes or books."""
    splits, form, session = site.collection.splits, request.form, request.form.get("session") or None
    if "import" in form:
        offers = splits.offers_after(form.get("import", 0, int), files=None)
        ids, by, after = [offer.id for offer in offers], None, url_for("search.search", q="")
    else:
        ids, by, after = (
            [form["id"]],
            form.get("by"),
            url_for("documents.show", id=form["id"], session=session),
        )

    def cut(progress: Progress) -> str:
        splits.split(ids, by, progress=progress)
        return after

    return go("jobs.show", job_id=site.jobs.start("splitting", cut).id)


@routes.post("/undo")
def undo() -> Response:
    announce(collection.splits.undo(request.form["id"]))
    return go("documents.show", id=request.form["id"], session=request.form.get("session") or None)
