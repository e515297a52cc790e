"""Which records are one work. Nothing here stores."""

from searchapp.duplicates.citations import Citation, normal_doi
from searchapp.duplicates.pairs import contradict
from searchapp.duplicates.partitioning import partition
from searchapp.duplicates.rules import Likeness, compare
from searchapp.duplicates.titles import normal_title

__all__ = ["Citation", "Likeness", "compare", "contradict", "normal_doi", "normal_title", "partition"]
