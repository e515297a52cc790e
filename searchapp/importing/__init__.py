"""Bring files into the store: their records, what changed since last time, duplicates and earlier marks."""

from searchapp.importing.duplicates import duplicate_groups, separate
from searchapp.importing.files import import_files
from searchapp.importing.marks import MarksReport, import_marks
from searchapp.importing.report import FileReport, ImportReport, Problem

__all__ = [
    "FileReport",
    "ImportReport",
    "MarksReport",
    "Problem",
    "duplicate_groups",
    "import_files",
    "import_marks",
    "separate",
]
