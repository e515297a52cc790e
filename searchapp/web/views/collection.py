"""The collection as a whole: its figures, its imports and its sources."""

from typing import Any

from flask import Blueprint, flash, render_template, request
from flask_babel import gettext
from werkzeug import Response

from searchapp import Deletion
from searchapp.web.context import collection, go, paged, site, whole_number
from searchapp.web.templating import number

routes = Blueprint("collection", __name__)

_IMPORTS_PER_PAGE = 10
_SOURCES_PER_PAGE = 25


def embedding_panel() -> dict[str, Any]:
    return {"embedding": collection.embedding_status(), "is_embedding": bool(site.jobs.embedding())}


def announce(deletion: Deletion) -> None:
    deleted, kept, restored, shared = deletion.deleted, deletion.kept, deletion.restored, deletion.shared
    sentences = [
        gettext("Records deleted: %(count)s.", count=number(deleted)),
        kept and gettext("Kept for a mark, a note, a label or a PDF: %(count)s.", count=number(kept)),
        shared and gettext("Kept for a later import: %(count)s.", count=number(shared)),
        restored and gettext("Restored: %(count)s.", count=number(restored)),
    ]
    flash(" ".join(sentence for sentence in sentences if sentence))


@routes.get("/collection")
def overview() -> str:
    counts, wanted = collection.sources(), request.args.get("find", "").strip().casefold()
    found = [(name, count) for name, count in counts.items() if wanted in name.casefold()]
    return render_template(
        "collection.html",
        status=collection.status(),
        doubtful=len(collection.duplicates.possible()),
        imports=paged(collection.imports.list(), _IMPORTS_PER_PAGE, "imports"),
        source_count=len(counts),
        sources=paged(found, _SOURCES_PER_PAGE, "sources"),
        **embedding_panel(),
    )


def _among_sources() -> Response:
    """Back to the part of the list that the user came from."""
    page, wanted = whole_number("sources", 0) or None, request.args.get("find") or None
    return go("collection.overview", sources=page, find=wanted, _anchor="sources")


@routes.get("/sources/delete")
def ask_to_delete_source() -> str:
    source = request.args.get("source", "")
    deletion, back = collection.delete_source(source, dry_run=True), _among_sources().location
    return render_template("delete_source.html", source=source, deletion=deletion, back=back)


@routes.post("/sources/delete")
def delete_source() -> Response:
    announce(collection.delete_source(request.form["source"]))
    return _among_sources()
