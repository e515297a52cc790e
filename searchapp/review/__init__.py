"""How a session is going: when to stop, its pictures and its report."""

from searchapp.review.progress import Map, RecallCurve, Strand, Timeline
from searchapp.review.review import Review

__all__ = ["Map", "RecallCurve", "Review", "Strand", "Timeline"]
