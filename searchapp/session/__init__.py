"""A search that learns: its log, its clusters and its rounds."""

from searchapp.session.actions import Subject, Undoable
from searchapp.session.session import Session

__all__ = ["Session", "Subject", "Undoable"]
