"""Keep works whole while their records come, change and go: grouping, labels and deletion."""

from searchapp.works.deciding import Decision, Duplicates
from searchapp.works.deleting import Deleter, Deletion
from searchapp.works.grouping import put, set_label, settle

__all__ = ["Decision", "Deleter", "Deletion", "Duplicates", "put", "set_label", "settle"]
