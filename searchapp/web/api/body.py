"""Read the JSON that a request sends."""

from typing import Any

from flask import request

from searchapp import SearchAppError
from searchapp.checks import checked_text
from searchapp.text.query import MAX_QUERY_LENGTH

Json = dict[str, Any]

_REQUIRED: Any = object()


class Body:
    """A request's JSON object. Lists and counts are checked by the layers below."""

    def __init__(self) -> None:
        try:
            fields = request.get_json(force=True, silent=True) if request.get_data().strip() else {}
        except RecursionError:
            fields = None
        if not isinstance(fields, dict):
            raise SearchAppError("The request's body must be a JSON object.")
        self._fields: Json = fields

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def get(self, name: str, default: Any = _REQUIRED) -> Any:
        if (value := self._fields.get(name, default)) is _REQUIRED:
            raise SearchAppError("The request needs “%(name)s”.", name=name)
        return value

    def text(self, name: str, default: str = _REQUIRED) -> str:
        value = self.get(name, default)
        return checked_text("" if value is None else value, name, MAX_QUERY_LENGTH)

    def flag(self, name: str) -> bool | None:
        if not isinstance(value := self.get(name, None), bool | None):
            raise SearchAppError("“%(name)s” must be true or false.", name=name)
        return value
