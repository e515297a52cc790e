"""One import: start it, read its report, choose columns and encodings, and take it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from searchapp import Deletion, NotFoundError, SearchAppError
from searchapp.formats.base import TableReport
from searchapp.formats.columns import Choice, Columns, unique_names
from searchapp.formats.encoding import check_encoding
from searchapp.formats.fields import ROLES, role_of
from searchapp.importing import FileReport, ImportReport, Problem, is_reading
from searchapp.records import Progress
from searchapp.web.api.readers import received_reading
from searchapp.web.context import collection, go, paged, site, whole_number
from searchapp.web.transfers import MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES, receive_import, uploads
from searchapp.web.views.collection import announce, embedding_panel

routes = Blueprint("imports", __name__, url_prefix="/imports")

_PROSE_BYTES = 100
_FORMS_PER_PAGE = 5
_GUESSES_PER_PAGE = 10
_ROWS_PER_PAGE = 50
_NAMED_OFFERS = 4


def _beginnings(columns: Sequence[str]) -> list[str]:
    """A problem may have cut long names short."""
    return [column[:40] for column in columns]


@dataclass(frozen=True)
class ImportedTable:
    key: int
    file: FileReport
    table: TableReport

    @property
    def name(self) -> str:
        return f"{self.file.file} › {self.table.name}" if self.table.name else self.file.file

    @property
    def doubts(self) -> list[Problem]:
        """The problems that a choice of columns may solve."""
        return [p for p in self.file.problems if _beginnings(p.columns) == _beginnings(self.table.columns)]

    @property
    def unread_text(self) -> str | None:
        """A column of long text with no role. A database's are only addresses, references and the like."""
        table = self.table
        if table.choice or not table.roles.keys().isdisjoint(("doi", "journal", "pmid")):
            return None
        for name, *cells in zip(table.columns, *table.sample, strict=False):
            sizes = (len(cell.encode(errors="ignore")) for cell in cells if "://" not in cell)
            prose = max(sizes, default=0) > _PROSE_BYTES
            if prose and name not in table.roles.values() and not role_of(name):
                return str(name)
        return None

    def _columns(self, *, header: bool) -> list[str]:
        """What the columns are called if the table is read so."""
        table = self.table
        if header == table.header:
            return table.columns
        if header and table.sample:
            return unique_names(table.sample[0])
        return [str(number) for number in range(1, len(table.columns) + 1)]

    def choice_in(self, form: Mapping[str, str]) -> Choice:
        """The form gives each role a column's number, which holds with a header or without, or else none."""
        table, header = self.table, "no_header" not in form
        names = {"": ""} | {str(n): name for n, name in enumerate(self._columns(header=header), 1)}
        if any(form.get(role, "") not in names for role in ROLES):
            raise SearchAppError("The table does not have these columns.")
        roles = {role: names[form[role]] for role in ROLES if role in form}
        if not Columns().suffice({role: name for role, name in roles.items() if name}):
            raise SearchAppError("Choose a column for the title or the text.")
        # A role that still goes by the usual names keeps its further columns, such as a second for keywords.
        usual = table.roles.items() if header and table.header else ()
        chosen = table.choice.roles if table.choice else {}
        return Choice({r: name for r, name in roles.items() if r in chosen or (r, name) not in usual}, header)


def tables_of(report: ImportReport) -> list[ImportedTable]:
    return [
        ImportedTable(file.key, file, table) for file in report.files if file.key for table in file.tables
    ]


@routes.app_template_global()
def upload_limits() -> tuple[int, int]:
    return MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES


@routes.post("")
def add_files() -> ResponseReturnValue:
    """A reading that a first reader has sent is opened, since its records are only part of it."""
    if len(files := uploads()) == 1 and is_reading(files[0].stream):
        return {"report": url_for("rounds.show_round", session_id=received_reading().id)}, 202
    add = receive_import()
    job = site.jobs.start("import", lambda progress: add(progress).id)
    return {"report": url_for("jobs.show", job_id=job.id)}, 202


@routes.get("/<int:import_id>")
def report(import_id: int) -> str:
    report = collection.imports.report(import_id)
    stands = report.state in ("done", "interrupted")
    tables = tables_of(report) if stands else []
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
        guessed=paged(report.guessed if stands else [], _GUESSES_PER_PAGE, "encodings"),
        problems=paged(problems, _ROWS_PER_PAGE, "problems"),
        files=paged(report.files, _ROWS_PER_PAGE, "files"),
        garbled=not report.guessed and any("encoding" in problem.message.template for problem in problems),
        splittable=list(islice(collection.splits.offers_after(report.id), _NAMED_OFFERS)) if stands else [],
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


@routes.route("/<int:import_id>/encoding", methods=["GET", "POST"])
def choose_encoding(import_id: int) -> ResponseReturnValue:
    key, imports = whole_number("file", 0), site.collection.imports
    if not (file := next((file for file in imports.report(import_id).files if file.key == key), None)):
        raise NotFoundError("There is no such file among the imports.")
    if request.method != "POST":
        return render_template(
            "encoding.html", import_id=import_id, file=file, previews=imports.encodings(key)
        )
    check_encoding(encoding := request.form.get("encoding", ""))
    job = site.jobs.start(
        "columns", lambda progress: imports.choose_encoding(key, encoding, progress=progress).id
    )
    return go("jobs.show", job_id=job.id)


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
