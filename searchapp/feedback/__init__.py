"""Relevance feedback as pure mathematics on arrays."""
