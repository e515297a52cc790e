"""Facets on OpenSearch. It limits the number of fields, so the documents' own columns share a few.

There each value bears its column's name. The fields are several so that counting one column seldom passes
over the values of another, which may have one for every document.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from zlib import crc32

from more_itertools import chunked, map_reduce

from searchapp.opensearch.client import Client
from searchapp.opensearch.dsl import Json, any_of, bucket_counts, one_of
from searchapp.opensearch.schema import CELL_FIELDS
from searchapp.records import FACETS, SUBTOPIC_SEPARATOR, Document, Filters
from searchapp.retrieval.columns import FACET_VALUES, MOST_COLUMNS, Tally, cells_of, survey
from searchapp.text.folding import fold

MOST_BUCKETS = 60_000  # OpenSearch gives 65,535 in one answer


def _field(column: str) -> str:
    return CELL_FIELDS[crc32(column.encode()) % len(CELL_FIELDS)]


def _term(column: str, value: str = "") -> str:
    return f"{column}\n{value}"


def cell_fields(document: Document) -> Json:
    cells = list(cells_of(document))
    return {
        "columns": list(dict(cells)),
        "folded_cells": [_term(name, fold(value)) for name, value in cells],
        **map_reduce(cells, lambda cell: _field(cell[0]), lambda cell: _term(*cell)),
    }


def with_folded(column: str, values: Collection[str]) -> Json:
    return one_of("folded_cells", [_term(column, value) for value in sorted(values)])


def _filter(name: str, chosen: Sequence[str]) -> Json:
    if name == "year":
        return one_of(name, [value for value in chosen if re.fullmatch("[1-9][0-9]{0,3}", value)])
    if name == "topic":
        return any_of(one_of(name, chosen), *({"prefix": {name: v + SUBTOPIC_SEPARATOR}} for v in chosen))
    return one_of(name, chosen) if name in FACETS else one_of(_field(name), [_term(name, v) for v in chosen])


def filter_queries(filters: Filters) -> dict[str, Json]:
    return {name: _filter(name, chosen) for name, chosen in filters.items() if chosen}


def counting(name: str, size: int) -> Json:
    """The aggregation of a facet's commonest values."""
    if name in FACETS:
        return {"terms": {"field": name, "size": size}}
    own = re.sub(r"\W", r"\\\g<0>", _term(name)) + ".*"
    return {"terms": {"field": _field(name), "size": size, "include": own}}


def counts_in(name: str, aggregation: Json) -> Counter[str]:
    start = 0 if name in FACETS else len(_term(name))
    return Counter({term[start:]: count for term, count in bucket_counts(aggregation).items()})


def survey_columns(client: Client, index: str) -> dict[str, bool]:
    everything: Json = {"match_all": {}}

    def tallies(names: list[str]) -> dict[str, Tally]:
        found = {}
        for chunk in chunked(names, MOST_BUCKETS // FACET_VALUES):
            wanted = {str(n): counting(name, FACET_VALUES) for n, name in enumerate(chunk)}
            answers = client.search(index, {"size": 0, "aggs": wanted})["aggregations"]
            for name, answer in zip(chunk, map(answers.get, wanted), strict=True):
                counts = counts_in(name, answer)
                found[name] = Tally(counts, counts.total() + answer["sum_other_doc_count"])
        return found

    holders = client.aggregate(index, everything, {"terms": {"field": "columns", "size": MOST_COLUMNS}})
    return survey(bucket_counts(holders), client.count(index, everything), tallies)
