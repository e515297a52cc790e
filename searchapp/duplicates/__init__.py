"""Which records are one work. Nothing here stores."""

from searchapp.duplicates.citations import Citation, normal_doi
from searchapp.duplicates.evidence import contradict
from searchapp.duplicates.likeness import Likeness
from searchapp.duplicates.rules import compare
from searchapp.duplicates.texts import words
from searchapp.duplicates.titles import normal_title
from searchapp.duplicates.works import partition

__all__ = [
    "Citation",
    "Likeness",
    "compare",
    "contradict",
    "normal_doi",
    "normal_title",
    "partition",
    "words",
]
