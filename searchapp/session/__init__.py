"""A search that learns: its log, its clusters and its rounds."""

from searchapp.session.actions import Subject, Undoable
from searchapp.session.agreement import AgreedDecision
from searchapp.session.comparison import Comparison
from searchapp.session.events import Criteria
from searchapp.session.session import Session
from searchapp.session.stages import Stage

__all__ = ["AgreedDecision", "Comparison", "Criteria", "Session", "Stage", "Subject", "Undoable"]
