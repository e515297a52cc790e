"""Time and memory on large collections, and serving under load."""
