"""Records with named fields: the rows of a table under its header, or the objects of a JSON file."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from searchapp.errors import Message, SearchAppError
from searchapp.formats import exported
from searchapp.formats.entries import ColumnsError, Entry, Fault, Item
from searchapp.formats.fields import GATHERED, ROLES, as_text, make_document, name_key, role_of

Row = tuple[int, Sequence[str]]

CONTENT = ("title", "abstract", "text")
HEADER_SEARCH_ROWS = 30
# A table this wide comes from a database, which quotes its cells.
_EXPORT_WIDTH = 12
_CITED = frozenset(("doi", "authors", "journal"))
# Long, but known not to be the record's text.
_NOT_PROSE = (
    "affiliation",
    "author",
    "reference",
    "fund",
    "address",
    "citation",
    "note",
    "term",
    "机构",
    "单位",
    "基金",
)


@dataclass(frozen=True)
class Columns:
    """The user's choice of a column for some roles, and the roles of which a table must have one."""

    chosen: Mapping[str, str] = field(default_factory=dict)
    needed: Sequence[str] = CONTENT

    def __post_init__(self) -> None:
        for role in self.chosen.keys() - set(ROLES):
            raise SearchAppError(
                "A column cannot be the %(role)s. It can be one of: %(roles)s.",
                role=role,
                roles=", ".join(ROLES),
            )

    def roles(self, names: Sequence[str]) -> dict[str, list[int]]:
        """The places of each role's columns, best first."""
        roles: dict[str, list[int]] = {}
        if {"TI", "UT"} <= set(names):  # Web of Science's ID is no id
            names = ["Keywords Plus" if name == "ID" else name for name in names]
        keys = [name_key(name) or name for name in names] if self.chosen else []
        for role, name in self.chosen.items():
            if (key := name_key(name) or name) in keys:
                roles[role] = [keys.index(key)]
        taken, settled = set(chain(*roles.values())), set(roles)
        for (role, _), place in sorted((r, n) for n, name in enumerate(names) if (r := role_of(name))):
            if role not in settled and place not in taken:
                roles.setdefault(role, []).append(place)
        return roles

    def fit(self, names: Sequence[str]) -> int:
        """How much these look like the names of columns. 0 if a needed one is missing."""
        roles = self.roles(names)
        return len(roles) if any(role in roles for role in self.needed) else 0


class Layout:
    """Turns values under these `names` into entries."""

    def __init__(self, names: Sequence[str], columns: Columns, *, escaped: bool = False) -> None:
        self.names = list(names)
        self._columns, self._escaped = columns, escaped
        self._ours = exported.is_ours(names)
        self._roles = columns.roles(names)
        self._cited = not _CITED.isdisjoint(self._roles)
        used = set(chain(*self._roles.values()))
        self._others = [place for place in range(len(names)) if place not in used]
        self._keys: list[str] = []
        for place, name in enumerate(names, 1):
            key = as_text(name) or f"column {place}"
            self._keys.append(f"{key} ({place})" if key in self._keys else key)

    def entry(self, line: int, cells: Sequence[Any]) -> Entry:
        if self._ours:
            return exported.from_row(line, dict(zip(self.names, cells, strict=True)), escaped=self._escaped)
        others = {self._keys[n]: cells[n] for n in self._others if cells[n] not in ("", None)}
        values: dict[str, list[str]] = {}
        for role, places in self._roles.items():
            for place in places:
                if not (text := as_text(cells[place])):
                    continue
                if role in values and role not in GATHERED:
                    others[self._keys[place]] = cells[place]
                values.setdefault(role, []).append(text)
        return Entry(line, make_document(values, others, cited=self._cited))

    def overlong_entry(self, line: int, cells: Sequence[str]) -> Item:
        """Scopus adds a column in mid-file: harmless, if the year or DOI after the title is in place."""
        width, title = len(self.names), min(self._roles.get("title", [len(cells)]))
        anchors = [cells[n] for role in ("year", "doi") for n in self._roles.get(role, ()) if n > title]
        if width < _EXPORT_WIDTH or not any(re.fullmatch(r"\d{4}|10\.\d+/.+", cell) for cell in anchors):
            message = Message(
                "The row has %(found)s cells under %(expected)s columns. Text with separators needs quotes.",
                found=len(cells),
                expected=width,
            )
            return Fault(line, message)
        end = 1 + max(max(self._roles.get(role, [0])) for role in (*CONTENT, *_CITED, "year", "keywords"))
        document = self.entry(line, _padded(cells[:end], width)).document
        metadata = {**document.metadata, "unnamed cells": list(filter(None, cells[end:]))}
        return Entry(line, replace(document, metadata=metadata))

    def notices(self, line: int, sample: Sequence[Sequence[Any]]) -> Iterator[Fault]:
        """Doubts that the first rows raise."""
        keys = {name_key(name) or name for name in self.names}
        names = [name for name in self.names if name]
        for name in self._columns.chosen.values():
            if (name_key(name) or name) not in keys:
                message = Message("There is no column %(name)s, so the usual names were used.", name=name)
                yield Fault(line, message, lost=False, columns=names)
        searched = "abstract" in self._roles or "text" in self._roles
        if searched or self._ours or self._columns != Columns():
            return
        for place in self._others:
            cells = [cell for row in sample if isinstance(cell := row[place], str) and cell]
            prose = sum(len(cell.encode(errors="ignore")) for cell in cells) > 120 * len(cells)
            unknown = not any(word in self.names[place].lower() for word in _NOT_PROSE)
            if unknown and cells and (prose or len(names) == 2) and "://" not in cells[0]:
                message = Message(
                    "Only titles are searched, as no column is named like an abstract. "
                    "If %(name)s is one, choose it, as with --column text=NAME.",
                    name=self._keys[place],
                )
                yield Fault(line, message, lost=False, columns=names)
                return


def _header(head: Sequence[Row], columns: Columns) -> tuple[int, Sequence[str]]:
    """How many rows come before the records, and the columns' names."""
    fits = [columns.fit(cells) for _, cells in head]
    widths = [sum(map(bool, cells)) for _, cells in head]
    if max(fits):
        # The earliest that is about as wide as the table: one above it is a title, one below a record.
        likely = [n for n, fit in enumerate(fits) if fit]
        place = next((n for n in likely if fits[n] > 1), max(likely, key=lambda n: widths[n] > 1))
        return place + 1, head[place][1]
    numbers = [str(number) for number in range(1, max(len(cells) for _, cells in head) + 1)]
    if columns.fit(numbers):
        return 0, numbers
    raise ColumnsError(
        next(cells for (_, cells), width in zip(head, widths, strict=True) if 2 * width > max(widths))
    )


def _runs_downward(head: Sequence[Row]) -> bool:
    """Embase can write each field as a row: its name, then its values."""
    names = {cells[0] for _, cells in head}
    return "TITLE" in names and not names.isdisjoint(("AUTHOR NAMES", "ABSTRACT"))


def _read_downward(rows: Iterable[Row | Fault], columns: Columns) -> Iterator[Item]:
    start, record = 0, dict[str, str]()
    for row in chain(rows, [(0, ["TITLE"])]):
        if isinstance(row, Fault):
            yield row
            continue
        line, (name, *values) = row
        if name == "TITLE":
            if start:
                yield Layout(list(record), columns).entry(start, list(record.values()))
            start, record = line, {}
        record[name] = "; ".join(filter(None, values))


def read_table(source: Iterable[Row | Fault], columns: Columns, *, escaped: bool = False) -> Iterator[Item]:
    """`escaped` says that our own export to this format guards its cells against being formulas."""
    rows = (row for row in source if isinstance(row, Fault) or any(map(str.strip, row[1])))
    start = list(islice(rows, HEADER_SEARCH_ROWS))
    head = [row for row in start if not isinstance(row, Fault)]
    yield from (row for row in start if isinstance(row, Fault))
    if not head:
        return
    if _runs_downward(head):
        yield from _read_downward(chain(head, rows), columns)
        return
    skipped, names = _header(head, columns)
    if any(sum(map(bool, cells)) >= sum(map(bool, names)) for _, cells in head[: max(skipped - 1, 0)]):
        message = Message("This line was taken for the header, and those above it were left out.")
        yield Fault(head[skipped - 1][0], message, lost=False, columns=names)
    width = max((len(cells) for _, cells in head[skipped - 1 : skipped]), default=len(names))
    layout = Layout(names, columns, escaped=escaped)
    yield from layout.notices(head[max(skipped - 1, 0)][0], [_padded(c, width) for _, c in head[skipped:]])

    for row in chain(head[skipped:], rows):
        if isinstance(row, Fault):
            yield row
            continue
        line, cells = row
        # Exports pasted one below another repeat the header, and CNKI's changes it with the record type.
        if cells == layout.names or (_starts_header(cells) and columns.fit(cells) > 2):
            layout, width = Layout(cells, columns, escaped=escaped), len(cells)
        elif any(map(str.strip, cells[width:])):
            yield layout.overlong_entry(line, cells)
        else:
            yield layout.entry(line, _padded(cells, width))


def _starts_header(cells: Sequence[str]) -> bool:
    return any(map(role_of, cells[:3]))


def _padded(cells: Sequence[str], width: int) -> Sequence[str]:
    return cells if len(cells) == width else [*cells, *[""] * width][:width]
