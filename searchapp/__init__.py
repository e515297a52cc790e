"""Relevance-feedback search for Chinese and English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from searchapp.errors import NotFoundError, SearchAppError, StorageError
from searchapp.records import Cluster, Document, Hit, Mark, Page, Topic

if TYPE_CHECKING:
    from searchapp.collection import Collection
    from searchapp.session import Session
    from searchapp.store.sqlite.labellings import Labelling
    from searchapp.works import Decision, Deletion

__all__ = [
    "Cluster", "Collection", "Decision", "Deletion", "Document", "Hit", "Labelling", "Mark", "NotFoundError",
    "Page", "SearchAppError", "Session", "StorageError", "Topic",
]  # fmt: skip

_HOMES = {
    "Collection": "collection",
    "Session": "session",
    "Decision": "works",
    "Deletion": "works",
    "Labelling": "store.sqlite.labellings",
}


def __getattr__(name: str) -> Any:
    """NumPy and the rest load on first use, so that `searchapp --help` is instant."""
    if name in _HOMES:
        return getattr(import_module(f"searchapp.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'searchapp' has no attribute {name!r}")
