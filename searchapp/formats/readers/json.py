"""JSON that holds a list of records, such as Zotero's CSL."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from searchapp.errors import Message, SearchAppError
from searchapp.formats.base import Claim, Fault, Item, OpenFile, TableReport
from searchapp.formats.columns import Columns
from searchapp.formats.fields import PATHS, parse_json
from searchapp.formats.tables import HEADER_SEARCH_ROWS, read_objects

_Numbered = tuple[int, Any]

_STEPS = {path: path.split(".") for path in PATHS}
_NESTED = {steps[0] for steps in _STEPS.values()}


def _at(value: Any, steps: list[str]) -> Any:
    if not steps:
        return value
    if isinstance(value, list):
        return [found for member in value if (found := _at(member, steps))]
    return _at(value.get(steps[0]), steps[1:]) if isinstance(value, dict) else None


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """With its nested fields, and the abstract that OpenAlex gives as the places of each word."""
    if not _NESTED.isdisjoint(record):
        record = record | {path: found for path, steps in _STEPS.items() if (found := _at(record, steps))}
    if isinstance(index := record.get("abstract_inverted_index"), dict):
        lists = ((word, places) for word, places in index.items() if isinstance(places, list))
        words = sorted((place, word) for word, places in lists for place in places if isinstance(place, int))
        record = {"abstract": " ".join(word for _, word in words), **record, "abstract_inverted_index": None}
    return record


def as_objects(values: Iterable[_Numbered]) -> Iterator[tuple[int, dict[str, Any]] | Fault]:
    for line, value in values:
        if isinstance(value, str):
            yield line, {"text": value}
        elif isinstance(value, dict):
            yield line, _flattened(value)
        elif isinstance(value, Fault):
            yield value
        else:
            yield Fault(line, Message("The record is not a JSON object."))


def _records(value: Any, columns: Columns) -> list[Any]:
    """The records in a list, in an envelope such as `{"data": [...]}`, or under their ids."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    inner = [_records(member, columns) for member in value.values() if isinstance(member, list | dict)]
    lists = [found for found in inner if found and isinstance(found[0], dict)]
    fitting = [found for found in lists if columns.fit(list(found[0]))]
    if value and all(isinstance(member, dict) and columns.fit(list(member)) for member in value.values()):
        return [{"id": key, **member} for key, member in value.items()]
    # A title and a description may be the envelope's own; an abstract or a text makes it a record.
    texts = [
        name for name, cell in _flattened(value).items() if name != "description" and isinstance(cell, str)
    ]
    if {"abstract", "text"} & columns.roles(texts).keys():
        return [value]
    if fitting:
        return list(chain(*fitting))
    return [value] if columns.fit(list(value)) or not lists else max(lists, key=len)


def _fields(records: list[Any]) -> list[str]:
    return list(dict.fromkeys(chain(*(r for r in records[:HEADER_SEARCH_ROWS] if isinstance(r, dict)))))


def _numbered_records(whole: Any, columns: Columns) -> list[_Numbered]:
    """Found without the user's choice where that can be, so that a number always means the same record."""
    usual = Columns(needed=columns.needed)
    records = _records(whole, usual)
    if (fields := _fields(records)) and not usual.fit(fields):
        # No name is known, so the records are whatever has a field in common with the likeliest.
        records = _records(whole, replace(usual, chosen={usual.needed[0]: fields[0]}))
    choices = list(columns.choices(""))
    suited = any(choice.suits(_fields(records)) for choice in choices)
    if not suited and any(choice.suits(_fields(_records(whole, columns))) for choice in choices):
        numbers = {id(record): number for number, record in enumerate(records, 1)}
        chosen = enumerate(_records(whole, columns), len(records) + 1)
        return [(numbers.get(id(record), later), record) for later, record in chosen]
    return list(enumerate(records, 1))


def sniff(file: OpenFile) -> Claim:
    """One list may be saved under the suffix of JSON Lines."""
    misnamed = file.suffix in (".jsonl", ".ndjson") and file.start.lstrip().startswith("[")
    return Claim.SIGNATURE if misnamed else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    """A record's `line` is its place in the list."""
    try:
        records = _numbered_records(whole := parse_json(file.text()), file.columns)
    except (ValueError, RecursionError) as error:
        raise SearchAppError(
            "The file is not valid JSON at line %(line)s: %(cause)s.",
            line=getattr(error, "lineno", 1),
            cause=getattr(error, "msg", "too large"),
        ) from None
    items = read_objects(as_objects(records), file.columns)
    if records and records[0][1] is whole:
        return (item if isinstance(item, TableReport) else item._replace(line=None) for item in items)
    return items
