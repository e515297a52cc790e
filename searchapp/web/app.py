"""Put the application together."""

import mimetypes
import secrets
from collections.abc import Sequence
from hashlib import blake2b
from importlib.resources import files

from flask import Flask
from flask.json.provider import DefaultJSONProvider
from htmx_flask import Htmx
from werkzeug.routing import BaseConverter

from searchapp.collection import Collection
from searchapp.web import (
    actors,
    api,
    categories,
    documents,
    duplicates,
    failures,
    filters,
    guards,
    imports,
    language,
    library,
    library_api,
    meaning,
    preferences,
    reviewing,
    screening,
    searching,
    sessions,
    sharing,
    steering,
    undoing,
)
from searchapp.web.context import Site

MAX_BODY_BYTES = 10_000_000


class _Json(DefaultJSONProvider):
    sort_keys = False  # facets and marks come in a meaningful order


class _IdConverter(BaseConverter):
    """A document's id, which may hold any character, slashes included."""

    regex = r"[\s\S]+"
    part_isolating = False


def create_app(collection: Collection, *, shared: bool = False, sample_queries: Sequence[str] = ()) -> Flask:
    """A `shared` site is reachable from other machines, and admits nobody without the password."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which browsers refuse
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
    language.install(app)
    filters.install(app)
    # Guards come first, so that nothing else sees a request from another site.
    for module in (guards, sharing, failures, preferences, api, searching, screening, steering, sessions):
        app.register_blueprint(module.routes)
    for module in (actors, undoing, reviewing, documents, library, categories, meaning):
        app.register_blueprint(module.routes)
    for module in (imports, duplicates, library_api):
        app.register_blueprint(module.routes)
    return app
