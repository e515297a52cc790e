"""Relevance-feedback search for Chinese and English."""
