"""The documents and the index on an OpenSearch cluster. Only a collection that uses one imports this."""

from importlib.util import find_spec

from searchapp.errors import SearchAppError

if find_spec("opensearchpy") is None:
    raise SearchAppError("A collection on a cluster needs searchapp's `opensearch` extra.")
