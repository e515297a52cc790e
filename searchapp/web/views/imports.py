"""One import: start it, read its report, choose its tables' columns, and take it back."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from searchapp import Deletion, NotFoundError
from searchapp.records import Progress
from searchapp.web.column_form import ImportedTable, tables_of
from searchapp.web.context import collection, go, site, whole_number
from searchapp.web.paging import paged
from searchapp.web.transfers import MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES, receive_import
from searchapp.web.views.collection import announce, embedding_panel

routes = Blueprint("imports", __name__, url_prefix="/imports")

_FORMS_PER_PAGE = 5
_ROWS_PER_PAGE = 50


@routes.app_template_global()
def upload_limits() -> tuple[int, int]:
    return MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES


@routes.post("")
def add_files() -> ResponseReturnValue:
    add = receive_import()
    job = site.jobs.start("import", lambda progress: add(progress).id)
    return {"report": url_for("jobs.show", job_id=job.id)}, 202


@routes.get("/<int:import_id>")
def report(import_id: int) -> str:
    report = collection.imports.report(import_id)
    tables = tables_of(report) if report.state in ("done", "interrupted") else []
    asked = [entry for entry in tables if entry.table.needs_choice]
    explained = {id(problem) for entry in asked for problem in entry.doubts}
    problems = [problem for problem in report.problems if id(problem) not in explained]
    read = [entry for entry in tables if not entry.table.needs_choice]
    read.sort(key=lambda entry: not entry.unread_text)
    return render_template(
        "import.html",
        report=report,
        doubtful=len(collection.duplicates.possible()),
        asked=paged(asked, _FORMS_PER_PAGE, "asked"),
        tables=paged(read, _ROWS_PER_PAGE, "tables"),
        problems=paged(problems, _ROWS_PER_PAGE, "problems"),
        files=paged(report.files, _ROWS_PER_PAGE, "files"),
        garbled=any("encoding" in problem.message.template for problem in problems),
        **embedding_panel(),
    )


def _named_table(import_id: int) -> ImportedTable:
    wanted = whole_number("file", 0), request.values.get("table", "")
    for entry in tables_of(collection.imports.report(import_id)):
        if (entry.key, entry.table.name) == wanted:
            return entry
    raise NotFoundError("There is no such table among the imports.")


@routes.get("/<int:import_id>/columns")
def ask_for_columns(import_id: int) -> str:
    return render_template("columns.html", import_id=import_id, entry=_named_table(import_id))


@routes.post("/<int:import_id>/columns")
def choose_columns(import_id: int) -> Response:
    entry, imports = _named_table(import_id), site.collection.imports
    choice = entry.choice_in(request.form)

    def read_again(progress: Progress) -> int:
        return imports.choose_columns(
            entry.key, entry.table.name, choice.roles, header=choice.header, progress=progress
        ).id

    return go("jobs.show", job_id=site.jobs.start("columns", read_again).id)


def _ask(template: str, import_id: int, deletion: Deletion) -> str:
    return render_template(template, report=collection.imports.report(import_id), deletion=deletion)


@routes.route("/<int:import_id>/undo", methods=["GET", "POST"])
def undo(import_id: int) -> ResponseReturnValue:
    if request.method != "POST":
        return _ask("undo_import.html", import_id, collection.imports.undo(import_id, dry_run=True))
    announce(collection.imports.undo(import_id))
    return go("collection.overview")


@routes.route("/<int:import_id>/remove-missing", methods=["GET", "POST"])
def remove_missing(import_id: int) -> ResponseReturnValue:
    if request.method != "POST":
        deletion = collection.imports.remove_missing(import_id, dry_run=True)
        return _ask("remove_missing.html", import_id, deletion)
    announce(collection.imports.remove_missing(import_id))
    return go("imports.report", import_id=import_id)
