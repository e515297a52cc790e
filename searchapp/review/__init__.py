"""How a session is going: when to stop, its pictures and its report."""

from searchapp.review.cluster_map import Map
from searchapp.review.progress import RecallCurve, Strand, Timeline
from searchapp.review.review import Review

__all__ = ["Map", "RecallCurve", "Review", "Strand", "Timeline"]
