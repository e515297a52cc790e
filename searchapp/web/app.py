"""Put the application together."""

import mimetypes
import secrets
from collections.abc import Sequence
from dataclasses import is_dataclass
from hashlib import blake2b
from importlib import import_module
from importlib.resources import files
from typing import Any

from flask import Flask
from flask.json.provider import DefaultJSONProvider
from htmx_flask import Htmx
from werkzeug.routing import BaseConverter

from searchapp import Collection
from searchapp.web import i18n, templating
from searchapp.web.context import Site

MAX_BODY_BYTES = 10_000_000
# The registry of Windows may call these plain text, which browsers then refuse.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

# `auth` comes first, so that nothing else sees a request from another site.
_ROUTED = (
    "auth", "context", "errors", "preferences", "blindness", "api.collection", "api.sessions",
    "views.search", "views.rounds", "views.sessions", "views.review", "views.documents",
    "views.collection", "views.imports", "views.duplicates", "views.categories", "views.embeddings",
    "views.jobs", "views.facets", "api.readers", "views.readers", "views.comparison",
    "api.stages", "views.stages",
    "views.splits", "api.splits", "api.categories", "api.topics", "views.topics",
)  # fmt: skip


class _Json(DefaultJSONProvider):
    sort_keys = False  # facets and marks come in a meaningful order

    @staticmethod
    def default(value: Any) -> Any:
        # Flask's `asdict` would copy every string and number in a page.
        return vars(value) if is_dataclass(value) else DefaultJSONProvider.default(value)


class _IdConverter(BaseConverter):
    """A document's id, which may hold any character, slashes included."""

    regex = r"[\s\S]+"
    part_isolating = False


def create_app(collection: Collection, *, shared: bool = False, sample_queries: Sequence[str] = ()) -> Flask:
    """A `shared` site is reachable from other machines, and admits nobody without the password."""
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = Flask(
        "searchapp",
        template_folder=str(files("searchapp.templates")),
        static_folder=str(files("searchapp.static")),
        static_url_path="/static",
    )
    app.extensions["searchapp"] = Site(collection, shared, sample_queries)
    app.config.update(
        SECRET_KEY=secrets.token_bytes(),
        # Cookies ignore ports, so two collections served from one machine need different names.
        SESSION_COOKIE_NAME="searchapp_" + blake2b(bytes(collection.folder), digest_size=4).hexdigest(),
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=MAX_BODY_BYTES,
    )
    app.json = _Json(app)
    app.url_map.converters["id"] = _IdConverter
    app.url_map.merge_slashes = False
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    Htmx(app)
    i18n.install(app)
    templating.install(app)
    for name in _ROUTED:
        app.register_blueprint(import_module(f"searchapp.web.{name}").routes)
    return app
