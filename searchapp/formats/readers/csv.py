"""CSV and its kin, whatever parts the cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from searchapp.errors import Message
from searchapp.formats.base import Claim, Fault, Item, OpenFile
from searchapp.formats.columns import Columns
from searchapp.formats.limits import LINE_CHARACTERS
from searchapp.formats.tables import HEADER_SEARCH_ROWS, TABLE_SUFFIXES, Row, read_table

_DELIMITERS = ",\t;|，"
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


def _best_delimiter(head: Sequence[str], columns: Columns) -> tuple[int, str]:
    """The delimiter that gives the likeliest header, or else the most cells, and that header's fit."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [_loose_cells(line[:20_000], delimiter) for line in head if line.strip()]
        widths = [len(cells) for cells in rows]
        fit, width = max(((columns.fit(cells), len(cells)) for cells in rows), default=(0, 0))
        return (fit, width) if fit else (0, sorted([0, *widths])[(len(widths) + 1) // 2])

    delimiter = max(_DELIMITERS, key=merit)
    return merit(delimiter)[0], delimiter


def _is_header(head: list[str], delimiter: str) -> bool:
    """Prose may list "title, author and year" too, but its next lines are not cut in the same way."""
    counts = [line.count(delimiter) for line in head if delimiter in line]
    return delimiter == "\t" or (len(counts) > 1 and counts[1] >= counts[0] and len(counts) > len(head) / 2)


def sniff(file: OpenFile) -> Claim:
    """Without a table's suffix, the header must come in the first three lines."""
    if file.suffix in TABLE_SUFFIXES:
        fit, _ = _best_delimiter(file.head, file.columns)
        return Claim.VERY_LIKELY if fit > 1 else Claim.LIKELY
    fit, delimiter = _best_delimiter([*filter(str.strip, file.head)][:3], file.columns)
    return Claim.LIKELY if fit > 1 and _is_header(file.head, delimiter) else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    _, delimiter = _best_delimiter(file.head[:HEADER_SEARCH_ROWS], file.columns)
    # An empty string would end the feed; it is what a line holding only a byte-order mark becomes.
    return read_table(_rows((line or "\n" for line in file.lines()), delimiter), file.columns, escaped=True)
