"""Relevance-feedback search for Chinese and English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from searchapp.errors import NotFoundError, SearchAppError, StorageError
from searchapp.records import Cluster, Document, Hit, Mark, Page

if TYPE_CHECKING:
    from searchapp.collection import Collection
    from searchapp.session import Session

__all__ = [
    "Cluster", "Collection", "Document", "Hit", "Mark", "NotFoundError", "Page", "SearchAppError", "Session",
    "StorageError",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """NumPy and the rest load on first use, so that `searchapp --help` is instant."""
    if name in ("Collection", "Session"):
        return getattr(import_module("searchapp.collection"), name)
    raise AttributeError(f"module 'searchapp' has no attribute {name!r}")
