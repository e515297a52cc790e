"""Bring files into the store: their records, what changed since last time, duplicates and earlier marks."""

from searchapp.importing.duplicates import duplicate_groups, separate
from searchapp.importing.files import import_files
from searchapp.importing.marks import import_marks
from searchapp.importing.report import FileReport, ImportReport, MarksReport, Problem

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
