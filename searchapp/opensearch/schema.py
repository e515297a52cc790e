"""A collection's three indexes. The records and the ledger are the truth, and the search index is derived."""

from searchapp.opensearch.client import Client
from searchapp.opensearch.dsl import Json
from searchapp.text.query import TEXT_FIELDS

_NUMBER, _WORD = {"type": "long"}, {"type": "keyword"}
_PACKED = {"type": "binary", "doc_values": True}
_FOLDED = {"type": "keyword", "doc_values": False, "ignore_above": 8000}
# Our own tokens, with spaces between: OpenSearch analyses nothing, and needs no plugin.
_SEQUENCE = {"type": "text", "analyzer": "whitespace", "norms": False}
_SET = _SEQUENCE | {"index_options": "docs"}

# A record's `content` is only kept. `revision` is of its last change, and `written` of its content's.
# `lot` is its `sample_key`.
# A deleted record leaves those and its number, so that the search index learns of it.
RECORDS = {
    "properties": {
        **dict.fromkeys(("number", "lot", "size", "revision", "written", "duplicate_of"), _NUMBER),
        **dict.fromkeys(("id", "label", "predicted", "source"), _WORD),
        "confidence": {"type": "double"},
    }
}

# The state, and the parts of each generation's statistics, whose name is in `model`.
LEDGER = {"properties": {"part": _NUMBER, "model": _WORD}}

CELL_FIELDS = [f"cells_{n}" for n in range(64)]
"""Shared by the documents' own columns. See `index/facets.py`."""

# Conditions hold for whole documents, and passages are scored. See `postings.py`.
SEARCH = {
    "_source": {"enabled": False},
    "properties": {
        **dict.fromkeys(("number", "lot", "year", "passage_count", "end"), _NUMBER),
        **dict.fromkeys(("topic", "category", "source", "columns", *CELL_FIELDS), _WORD),
        **dict.fromkeys(("folded_category", "folded_source", "folded_cells"), _FOLDED),
        "chinese": {"type": "boolean"},
        "phrases": {"properties": dict.fromkeys((*TEXT_FIELDS, "headings"), _SEQUENCE)},
        **dict.fromkeys(("keys", "placed_words"), _SET),
        "words": _WORD | {"ignore_above": 255},
        "packed": _PACKED,
        "passages": {
            "type": "nested",
            "properties": {
                "terms": {"type": "rank_features"},
                "start": _NUMBER,
                "end": _NUMBER,
                "packed": _PACKED,
            },
        },
    },
}


def create(client: Client, index: str, mappings: Json, shards: int, refresh: str = "1s") -> None:
    settings = {
        "number_of_shards": shards,
        "auto_expand_replicas": "0-1",  # a replica whenever there is a second node to hold it
        "replication.type": "DOCUMENT",  # a replica of segments would lag behind what was just written
        "refresh_interval": refresh,
    }
    client.request("PUT", index, {"settings": settings, "mappings": {"dynamic": False, **mappings}})
