"""JSON Lines: a record on each line."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from searchapp.errors import Message
from searchapp.formats.base import Claim, Fault, Item, OpenFile
from searchapp.formats.fields import parse_json
from searchapp.formats.readers.json import as_objects
from searchapp.formats.tables import read_objects


def _parsed_lines(lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield number, parse_json(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            yield number, Fault(number, Message("The line is not valid JSON: %(cause)s.", cause=cause))


def sniff(file: OpenFile) -> Claim:
    """The first lines are objects in their own right, whatever the file is called."""
    lines = list(islice(filter(str.strip, file.head), 3))
    if len(lines) < 2 or not lines[0].startswith("{"):
        return Claim.NONE
    objects = sum(isinstance(value, dict) for _, value in _parsed_lines(lines))
    return Claim.SIGNATURE if objects > 1 else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    return read_objects(as_objects(_parsed_lines(file.lines())), file.columns)
