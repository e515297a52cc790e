"""How a session is going: when to stop, its pictures and its report."""

from searchapp.review.review import Review

__all__ = ["Review"]
