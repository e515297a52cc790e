"""The JSON calls for documents, imports, sources and duplicates. Where a POST deletes, a GET only counts."""

from dataclasses import asdict

from flask import Blueprint, request

from searchapp import SearchAppError
from searchapp.checks import MAX_PAGE, checked_texts
from searchapp.importing import ImportReport
from searchapp.records import FACETS, no_progress
from searchapp.web.context import Body, Json, chosen_filters, collection, whole_number
from searchapp.web.i18n import translate
from searchapp.web.transfers import receive_import

routes = Blueprint("collection_api", __name__, url_prefix="/api")


@routes.get("/status")
def status() -> Json:
    return asdict(collection.status())


@routes.delete("/classifier")
def clear_classifier() -> Json:
    collection.categories.clear()
    return status()


def requested_filters() -> Json:
    """A column may go by its bare name here, unless that is one of the request's own parameters."""
    others = request.args.keys() - {"q", "limit", "offset", "sort", "name", "containing", *FACETS}
    bare = [facet.name for facet in collection.facets.list() if facet.name in others] if others else []
    return {name: list(filter(None, request.args.getlist(name))) for name in bare} | chosen_filters()


@routes.get("/search")
def search() -> Json:
    page = collection.search(
        request.args.get("q", ""),
        whole_number("limit", 10, 0, MAX_PAGE),
        offset=whole_number("offset", 0, 0),
        filters=requested_filters(),
        sort=request.args.get("sort") or "relevance",
    )
    return vars(page)


@routes.get("/facets")
def list_facets() -> Json:
    return {"facets": collection.facets.list()}


@routes.put("/facets")
def show_facet() -> Json:
    body = Body()
    collection.facets.show(body.text("name"), body.flag("shown") is not False)
    return list_facets()


@routes.get("/facets/values")
def facet_values() -> Json:
    name, containing, query = (request.args.get(key, "") for key in ("name", "containing", "q"))
    limit = whole_number("limit", 50)
    return {
        "values": collection.facets.values(
            name, containing, query=query, filters=requested_filters(), limit=limit
        )
    }


@routes.get("/documents/<id:document_id>")
def document(document_id: str) -> Json:
    return asdict(collection.get(document_id))


@routes.put("/labels/<id:document_id>")
def label(document_id: str) -> Json:
    collection.set_label(document_id, Body().text("label"))
    return document(document_id)


def _only_counts() -> bool:
    """Python's `dry_run` is understood too: to ignore it would delete what was only to be counted."""
    return request.method != "POST" or "dry_run" in request.args or bool(Body().flag("dry_run"))


def _described(report: ImportReport) -> Json:
    described = asdict(report)
    for part in (described, *described["files"]):
        for problem in part["problems"]:
            problem["message"] = translate(problem["message"])
    return described


@routes.get("/imports")
def list_imports() -> Json:
    return {"imports": collection.imports.list()}


@routes.post("/imports")
def add_files() -> tuple[Json, int]:
    return _described(receive_import()(no_progress)), 201


@routes.get("/imports/<int:import_id>")
def report(import_id: int) -> Json:
    return _described(collection.imports.report(import_id))


@routes.route("/imports/<int:import_id>/undo", methods=["GET", "POST"])
def undo_import(import_id: int) -> Json:
    return asdict(collection.imports.undo(import_id, dry_run=_only_counts()))


@routes.route("/imports/<int:import_id>/remove-missing", methods=["GET", "POST"])
def remove_missing(import_id: int) -> Json:
    return asdict(collection.imports.remove_missing(import_id, dry_run=_only_counts()))


@routes.put("/files/<int:key>/columns")
def choose_columns(key: int) -> Json:
    body = Body()
    if not isinstance(columns := body.get("columns"), dict):
        raise SearchAppError("“columns” must map roles to the names of columns.")
    names = checked_texts(("" if name is None else name for name in columns.values()), "columns")
    roles = dict(zip(columns, names, strict=True))
    report = collection.imports.choose_columns(key, body.text("table", ""), roles, header=body.flag("header"))
    return _described(report)


@routes.get("/files/<int:key>/encoding")
def list_encodings(key: int) -> Json:
    return {"encodings": collection.imports.encodings(key)}


@routes.put("/files/<int:key>/encoding")
def choose_encoding(key: int) -> Json:
    return _described(collection.imports.choose_encoding(key, Body().text("encoding")))


@routes.get("/sources")
def list_sources() -> Json:
    return {"sources": collection.sources()}


@routes.route("/sources/delete", methods=["GET", "POST"])
def delete_source() -> Json:
    name = Body().text("source") if request.method == "POST" else request.args.get("source", "")
    return asdict(collection.delete_source(name, dry_run=_only_counts()))


@routes.get("/duplicates")
def duplicates() -> Json:
    return {"groups": collection.duplicates.groups(), "possible": collection.duplicates.possible()}


@routes.get("/duplicates/decisions")
def decisions() -> Json:
    return {"decisions": collection.duplicates.decisions()}


@routes.post("/duplicates/decisions")
def decide() -> tuple[Json, int]:
    body, duplicates = Body(), collection.duplicates
    match checked_texts(body.get("records"), "records"), body.flag("joined"):
        case [first, second], True:
            return asdict(duplicates.join(first, second)), 201
        case [first, second], False:
            return asdict(duplicates.keep_apart(first, second)), 201
        case [record], False:
            return asdict(duplicates.separate(record)), 201
    raise SearchAppError("A decision needs two “records”, and “joined” as true or false.")


@routes.delete("/duplicates/decisions/<int:decision_id>")
def undo_decision(decision_id: int) -> Json:
    collection.duplicates.undo(decision_id)
    return {"id": decision_id}
