"""The documents, on OpenSearch."""
