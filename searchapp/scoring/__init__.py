"""The mathematics that the index and the ranker share."""
