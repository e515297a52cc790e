"""The language, the theme and the view. They belong to the browser, in cookies."""

from flask import Blueprint, request
from werkzeug import Response

from searchapp.web.context import go_back
from searchapp.web.i18n import LANGUAGES

routes = Blueprint("preferences", __name__)

_CHOICES = {
    "language": LANGUAGES,
    "theme": ("auto", "light", "dark"),
    "view": ("list", "one"),
    "full_text": ("pages", "text"),
}
_YEAR_SECONDS = 365 * 24 * 3600


@routes.app_template_global()
def preference(name: str) -> str:
    chosen = request.cookies.get(name, "")
    return chosen if chosen in _CHOICES[name] else _CHOICES[name][0]


def keep(response: Response, name: str, choice: str) -> Response:
    response.set_cookie(name, choice, max_age=_YEAR_SECONDS, httponly=True, samesite="Lax")
    return response


@routes.post("/preferences")
def choose() -> Response:
    response = go_back()
    for name, choices in _CHOICES.items():
        if (chosen := request.form.get(name, "")) in choices:
            keep(response, name, chosen)
    return response
