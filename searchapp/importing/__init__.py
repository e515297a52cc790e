"""Bring files into the store: their records, what changed since last time, and earlier marks."""

from searchapp.importing.imports import Imports
from searchapp.importing.marks import MarksReport, import_marks
from searchapp.importing.report import FileReport, ImportReport, Problem

__all__ = ["FileReport", "ImportReport", "Imports", "MarksReport", "Problem", "import_marks"]
