"""JSON Lines, and JSON that holds a list of records, such as Zotero's CSL."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from searchapp.errors import Message, SearchAppError
from searchapp.formats.entries import ColumnsError, Fault, Item
from searchapp.formats.fields import parse_json
from searchapp.formats.tables import HEADER_SEARCH_ROWS, Columns, Layout

_Numbered = tuple[int, Any]


def _entries(source: Iterable[_Numbered], columns: Columns) -> Iterator[Item]:
    values = iter(source)
    head = list(islice(values, HEADER_SEARCH_ROWS))
    objects = [value for _, value in head if isinstance(value, dict)]
    if names := list(dict.fromkeys(chain(*objects))):
        if not columns.fit(names):
            raise ColumnsError(names)
        sample = [[value.get(name) for name in names] for value in objects]
        yield from Layout(names, columns).notices(head[0][0], sample)

    layout = lru_cache(maxsize=256)(lambda names: Layout(names, columns))
    for line, value in chain(head, values):
        if isinstance(value, str):
            value = {"text": value}
        if isinstance(value, dict):
            yield layout(tuple(value)).entry(line, list(value.values()))
        else:
            yield (
                value
                if isinstance(value, Fault)
                else Fault(line, Message("The record is not a JSON object."))
            )


def _parsed_lines(lines: Iterable[str]) -> Iterator[_Numbered]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield number, parse_json(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            yield number, Fault(number, Message("The line is not valid JSON: %(cause)s.", cause=cause))


def read_json_lines(lines: Iterable[str], columns: Columns) -> Iterator[Item]:
    return _entries(_parsed_lines(lines), columns)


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
    if {"abstract", "text"} & columns.roles(
        [name for name in value if name != "description" and isinstance(value[name], str)]
    ).keys():
        return [value]
    if fitting:
        return list(chain(*fitting))
    return [value] if columns.fit(list(value)) or not lists else max(lists, key=len)


def read_json(text: str, columns: Columns) -> Iterator[Item]:
    """An entry's `line` is its place in the list."""
    try:
        records = _records(whole := parse_json(text), columns)
    except (ValueError, RecursionError) as error:
        raise SearchAppError(
            "The file is not valid JSON at line %(line)s: %(cause)s.",
            line=getattr(error, "lineno", 1),
            cause=getattr(error, "msg", "too large"),
        ) from None
    items = _entries(enumerate(records, 1), columns)
    return (item._replace(line=None) for item in items) if records and records[0] is whole else items


def is_json_lines(head: Iterable[str]) -> bool:
    """Whether the first lines are objects in their own right, whatever the file is called."""
    lines = list(islice(filter(str.strip, head), 3))
    return (
        len(lines) > 1
        and lines[0].startswith("{")
        and sum(isinstance(v, dict) for _, v in _parsed_lines(lines)) > 1
    )
