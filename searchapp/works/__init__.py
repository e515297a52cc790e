"""Keep works whole while their records come, change and go: grouping, labels, parts and deletion."""

from searchapp.works.deciding import Decision, Duplicates
from searchapp.works.deleting import Deleter, Deletion
from searchapp.works.grouping import checked_label, forget_label, put, set_label, settle
from searchapp.works.parts import follow_wholes
from searchapp.works.splitting import Splits

__all__ = [
    "Decision",
    "Deleter",
    "Deletion",
    "Duplicates",
    "Splits",
    "checked_label",
    "follow_wholes",
    "forget_label",
    "put",
    "set_label",
    "settle",
]
