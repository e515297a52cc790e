"""The JSON calls that make categories and teach the classifier."""

from dataclasses import asdict

from flask import Blueprint

from searchapp.checks import MAX_PAGE
from searchapp.web.context import Body, Json, collection, site, whole_number

routes = Blueprint("categories_api", __name__, url_prefix="/api")


@routes.get("/labellings")
def list_labellings() -> Json:
    return {"labellings": collection.labellings.list()}


@routes.post("/labellings")
def make() -> tuple[Json, int]:
    body = Body()
    label, train = body.text("label"), body.flag("train") is not False
    if "session" in body:
        made = collection.category_from_session(
            label, body.text("session"), body.text("cluster", ""), train=train
        )
    elif "ids" in body:
        made = collection.labellings.add(
            label, body.get("ids"), rejected=body.get("rejected", []), train=train
        )
    else:
        query, filters, limit = body.text("query", ""), body.get("filters", None), body.get("limit", None)
        made = collection.category_from_search(label, query, filters, limit=limit, train=train)
    return asdict(made), 201


@routes.delete("/labellings/<int:labelling_id>")
def undo(labelling_id: int) -> Json:
    return asdict(collection.labellings.undo(labelling_id))


@routes.get("/classifier/least-certain")
def least_certain() -> Json:
    training = site.jobs.running("training") is not None
    doubtful = collection.categories.least_certain(whole_number("limit", 10, 1, MAX_PAGE))
    listed = [{"document": document, "prediction": guess} for document, guess in doubtful]
    return {"documents": listed, "training": training}


@routes.put("/classifier/answers/<id:document_id>")
def answer(document_id: str) -> Json:
    if label := Body().text("label"):
        spelled = collection.set_label(document_id, label)
    else:
        spelled = None
        collection.categories.reject(document_id)
    site.train_soon()
    return {"id": document_id, "label": spelled}


@routes.delete("/classifier/answers/<id:document_id>")
def take_back(document_id: str) -> Json:
    collection.categories.take_back(document_id)
    site.train_soon()
    return {"id": document_id}
