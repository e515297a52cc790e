"""Bring files into the store: their records, what changed since last time, and earlier marks."""

from searchapp.importing.imports import Imports
from searchapp.importing.marks import NoMarksError
from searchapp.importing.readings import is_reading
from searchapp.importing.report import FileReport, ImportReport, Problem
from searchapp.store.sqlite.imports import COUNTS, ImportState

__all__ = [
    "COUNTS",
    "FileReport",
    "ImportReport",
    "ImportState",
    "Imports",
    "NoMarksError",
    "Problem",
    "is_reading",
]
