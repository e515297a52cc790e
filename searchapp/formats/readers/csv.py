"""CSV and its kin, whatever parts the cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from searchapp.errors import Message
from searchapp.formats.base import Fault, Item
from searchapp.formats.columns import Columns
from searchapp.formats.limits import LINE_CHARACTERS
from searchapp.formats.tables import HEADER_SEARCH_ROWS, Row, read_table

DELIMITERS = ",\t;|，"
_FENCE = re.compile(r"```\w*\s*")  # around a table that was copied from Markdown

csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS))


def _loose_cells(line: str, delimiter: str) -> list[str]:
    """The cells of one line, where a quotation mark that does not enclose a cell is just a character."""
    part = re.escape(delimiter)
    cell = re.compile(rf' *"((?:[^"]|"")*+)" *{part}|([^{part}]*){part}')
    return [
        found[2] if found[1] is None else found[1].replace('""', '"')
        for found in cell.finditer(line.rstrip("\r\n") + delimiter)
    ]


def _rows(source: Iterable[str], delimiter: str) -> Iterator[Row | Fault]:
    """Strict CSV. A row that breaks its rules is read as one line, so that it cannot swallow the next."""
    lines, number = iter(source), 1
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                if len(cells) != 1 or not _FENCE.fullmatch(cells[0]):
                    yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            if len(taken) > 1 or taken[0].count('"') % 2:
                message = Message("A quotation mark is not closed. The row was taken to end with its line.")
                yield Fault(number, message, lost=False)
            yield number, _loose_cells(taken[0], delimiter)
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()


def best_delimiter(head: Sequence[str], columns: Columns) -> tuple[int, str]:
    """The delimiter that gives the likeliest header, or else the most cells, and that header's fit."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [_loose_cells(line[:20_000], delimiter) for line in head if line.strip()]
        widths = [len(cells) for cells in rows]
        fit, width = max(((columns.fit(cells), len(cells)) for cells in rows), default=(0, 0))
        return (fit, width) if fit else (0, sorted([0, *widths])[(len(widths) + 1) // 2])

    delimiter = max(DELIMITERS, key=merit)
    return merit(delimiter)[0], delimiter


def read_delimited(source: Iterable[str], columns: Columns) -> Iterator[Item]:
    lines = iter(source)
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    _, delimiter = best_delimiter(head, columns)
    # An empty string would end the feed; it is what a line holding only a byte-order mark becomes.
    return read_table(_rows((line or "\n" for line in chain(head, lines)), delimiter), columns, escaped=True)
