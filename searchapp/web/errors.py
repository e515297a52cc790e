"""Say what went wrong in the form that the caller can use: JSON, a line for htmx, a notice or a page."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug.exceptions import HTTPException

from searchapp import NotFoundError, SearchAppError, StorageError
from searchapp.web.context import go_back, is_api, is_htmx
from searchapp.web.i18n import translate

routes = Blueprint("errors", __name__)


def _answer(problem: str, status: int) -> ResponseReturnValue:
    if is_api() or is_htmx():
        return {"error": problem}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return render_template("failure.html", problem=problem), status


@routes.app_errorhandler(SearchAppError)
def explain(error: SearchAppError) -> ResponseReturnValue:
    # A message may quote half of a character pair, which has no UTF-8.
    problem = translate(error.message).encode(errors="replace").decode()
    if request.method == "POST" and request.referrer and not (is_api() or is_htmx()):
        flash(problem[:500], "problem")
        return go_back()
    status = 404 if isinstance(error, NotFoundError) else 503 if isinstance(error, StorageError) else 400
    return _answer(problem, status)


@routes.app_errorhandler(HTTPException)
def explain_status(error: HTTPException) -> ResponseReturnValue:
    problems = {
        404: gettext("There is nothing at this address."),
        405: gettext("This address does not take that kind of request."),
        413: gettext("The request is larger than this server accepts."),
        500: gettext("Something went wrong in the server. Its terminal has the details."),
    }
    status = error.code or 500
    return _answer(problems.get(status, error.description or error.name), status)
