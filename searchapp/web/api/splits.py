"""The JSON calls that split documents into parts."""

from dataclasses import asdict

from flask import Blueprint, request

from searchapp.web.context import Body, Json, collection

routes = Blueprint("splits_api", __name__, url_prefix="/api/splits")


@routes.get("")
def offers() -> Json:
    return {"offers": list(collection.splits.offers())}


@routes.get("/<id:document_id>")
def describe(document_id: str) -> Json:
    splits = collection.splits
    return {
        "contents": splits.contents(document_id),
        "proposal": splits.propose(document_id, request.args.get("by")),
    }


@routes.put("/<id:document_id>")
def split(document_id: str) -> Json:
    collection.splits.split(document_id, Body().text("by", "") or None)
    return describe(document_id)


@routes.delete("/<id:document_id>")
def undo(document_id: str) -> Json:
    return asdict(collection.splits.undo(document_id))
