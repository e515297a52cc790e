"""The documents and the index on OpenSearch. Only a collection that is kept there imports this."""

from importlib.util import find_spec

from searchapp.errors import SearchAppError

if not find_spec("opensearchpy"):
    raise SearchAppError("A collection on OpenSearch needs searchapp's `opensearch` extra.")
