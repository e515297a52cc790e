"""A search that learns: its log, its clusters and its rounds."""

from searchapp.session.session import Session
from searchapp.session.undo import Subject, Undoable

__all__ = ["Session", "Subject", "Undoable"]
