"""Records with named fields: the rows of a table under its header, or the objects of a JSON file."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from more_itertools import spy

from searchapp.errors import Message
from searchapp.formats import export_row
from searchapp.formats.base import ColumnsError, Fault, Item, ReadRecord, TableReport
from searchapp.formats.columns import CONTENT, USUAL, Choice, Columns, unique_names
from searchapp.formats.fields import GATHERED, WORDS, as_text, make_document, role_of

Row = tuple[int, Sequence[str]]

# Databases give any of these to any kind of table, so only the content tells which kind it is.
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".et")
HEADER_SEARCH_ROWS = 30
# An object leaves out the fields that it has no value for, so it takes many to show them all.
_FIELD_SEARCH_OBJECTS = 500
_SAMPLE_ROWS = 3
_SAMPLE_CHARACTERS = 120
_LONGEST_NAME = 80
# A table this wide comes from a database, which quotes its cells.
_EXPORT_WIDTH = 12
_CITED = frozenset(("doi", "authors", "journal"))
# Long in a database's export, but known not to be the record's text.
_NOT_PROSE = re.compile("affiliation|author|reference|fund|address|citation|note|term|机构|单位|基金")


class _RowReader:
    """Turns values under these `names` into records."""

    def __init__(self, names: Sequence[str], choice: Choice | None, *, escaped: bool = False) -> None:
        self.names = list(names)
        self._choice, self._escaped = choice, escaped
        self._keys = unique_names(names)
        self._roles = (choice or USUAL).places(names)
        self._ours = export_row.is_ours(names) and _best(self._roles) == _best(USUAL.places(names))
        self._cited = not _CITED.isdisjoint(self._roles)
        used = set(chain(*self._roles.values()))
        self._others = [place for place in range(len(names)) if place not in used]

    def record(self, line: int, cells: Sequence[Any]) -> ReadRecord:
        if self._ours:
            return export_row.from_row(line, dict(zip(self.names, cells, strict=True)), escaped=self._escaped)
        others = {self._keys[n]: cells[n] for n in self._others if cells[n] not in ("", None)}
        values: dict[str, list[str]] = {}
        for role, places in self._roles.items():
            for place in places:
                if not (text := as_text(cells[place])):
                    continue
                if role in values and role not in GATHERED:
                    others[self._keys[place]] = cells[place]
                values.setdefault(role, []).append(text)
        return ReadRecord(line, make_document(values, others, cited=self._cited))

    def overlong_record(self, line: int, cells: Sequence[str]) -> Item:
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
        document = self.record(line, _padded(cells[:end], width)).document
        metadata = {**document.metadata, "unnamed cells": list(filter(None, cells[end:]))}
        return ReadRecord(line, replace(document, metadata=metadata))

    def table(
        self, name: str, rows: Sequence[Sequence[Any]], columns: Columns, *, header: bool
    ) -> TableReport:
        """`rows` are its first records."""
        readable = columns.suffice(self._roles)
        roles = {role: self._keys[place] for role, place in _best(self._roles).items() if readable}
        sample = [[as_text(cell)[:_SAMPLE_CHARACTERS] for cell in row] for row in rows[:_SAMPLE_ROWS]]
        return TableReport(name, self._keys, roles, header, sample, not readable, self._choice)

    def doubts(self, rows: Sequence[Sequence[Any]]) -> list[Message]:
        """What its first records show to be missing: the sign of names that we do not know."""
        if name := self._unsearched_text(rows):
            message = Message(
                "Only titles are searched, as no column is named like an abstract. "
                "If %(name)s is one, choose it.",
                name=name,
            )
            return [message]
        if name := self._unread_title(rows):
            return [Message("The records have no titles. If %(name)s holds them, choose it.", name=name)]
        return []

    def _unread_title(self, rows: Sequence[Sequence[Any]]) -> str | None:
        """The column most like titles, where the records have none. Unlike categories, titles differ."""
        titles = (row[place] for place in self._roles.get("title", ()) for row in rows)
        if self._ours or "title" in (self._choice or USUAL).roles or any(titles):
            return None
        for place in self._others:
            cells = {cell for row in rows if isinstance(cell := row[place], str) and "://" not in cell}
            worded = [cell for cell in cells if WORDS.search(cell) or (cell and "abstract" in self._roles)]
            if len(worded) > len(rows) / 2 and any(map(str.isalpha, "".join(worded))):
                return self._keys[place]
        return None

    def _unsearched_text(self, rows: Sequence[Sequence[Any]]) -> str | None:
        """A column that looks like the records' text, where only their titles would be searched."""
        if self._ours or {"abstract", "text"} & {*self._roles, *(self._choice or USUAL).roles}:
            return None
        for place in self._others:
            cells = [cell for row in rows if isinstance(cell := row[place], str) and cell]
            length = sum(len(cell.encode(errors="ignore")) for cell in cells)
            prose = length > (120 if self._cited else 60) * len(cells)
            known = self._cited and _NOT_PROSE.search(self.names[place].lower())
            alone = sum(map(bool, self.names)) == 2
            if cells and not known and (prose or alone) and "://" not in cells[0]:
                return self._keys[place]
        return None


def _best(roles: Mapping[str, list[int]]) -> dict[str, int]:
    return {role: places[0] for role, places in roles.items()}


def _opening(
    table: TableReport, line: int, doubts: Sequence[Message], lacks: Sequence[Message], columns: Columns
) -> Iterator[Item]:
    """The table, with the doubts about its header and what its records lack. A choice for it settles them."""
    if not table.roles:
        yield table
        raise ColumnsError(table.columns)
    settled = table.choice is not None and table.name in columns.tables
    if not settled and columns.needed == CONTENT:
        doubts = doubts or lacks
    yield replace(table, needs_choice=bool(doubts) and not settled)
    yield from (Fault(line, doubt, lost=False, columns=table.columns) for doubt in doubts)


class _Header(NamedTuple):
    """`rows` is how many come before the records: 0 for a table with no header."""

    rows: int
    names: Sequence[str]
    choice: Choice | None = None


def _header(head: Sequence[Row], columns: Columns, table: str) -> _Header:
    rows = [_Header(number, cells) for number, (_, cells) in enumerate(head, 1)]
    numbers = _Header(0, [str(number) for number in range(1, max(len(row.names) for row in rows) + 1)])
    fits = [Columns(needed=columns.needed).fit(row.names) for row in rows]
    widths = [sum(map(bool, row.names)) for row in rows]
    if likely := [n for n, fit in enumerate(fits) if fit]:
        # The earliest that is about as wide as the table: one above it is a title, one below a record.
        usual = rows[next((n for n in likely if fits[n] > 1), max(likely, key=lambda n: widths[n] > 1))]
    else:
        usual = next(row for row, width in zip(rows, widths, strict=True) if 2 * width > max(widths))
    # Data frames are saved under a header of numbers.
    headed = bool(fits[0]) or max(fits) > 1 or "".join(usual.names).isdigit()

    for choice in columns.choices(table):
        if choice.header is False:
            candidates = [numbers]
        elif choice.header is None and choice.numbered and choice.suits(numbers.names):
            candidates = [usual if headed else numbers]
        else:
            candidates = [usual, *rows]
        if found := next((row for row in candidates if choice.suits(row.names)), None):
            return found._replace(choice=choice if found.rows else replace(choice, header=False))
    if likely:
        return usual
    if part := columns.last_resort(usual.names):
        return usual._replace(choice=part)
    return numbers if max(map(len, usual.names)) > _LONGEST_NAME else usual


def read_objects(
    source: Iterable[tuple[int, dict[str, Any]] | Fault], columns: Columns, name: str = ""
) -> Iterator[Item]:
    """Records that each name their own fields."""
    start, records = spy(source, _FIELD_SEARCH_OBJECTS)
    head = [record for record in start if not isinstance(record, Fault)]
    choice = None
    if names := list(dict.fromkeys(chain.from_iterable(fields for _, fields in head))):
        choice = next((choice for choice in columns.choices(name) if choice.suits(names)), None)
        if not (choice or columns.fit(names, name)):
            choice = columns.last_resort(names)
        whole = _RowReader(names, choice)
        sample = [[fields.get(key) for key in names] for _, fields in head[:HEADER_SEARCH_ROWS]]
        table = whole.table(name, sample, columns, header=True)
        yield from _opening(table, head[0][0], [], whole.doubts(sample), columns)

    reader = lru_cache(maxsize=256)(lambda names: _RowReader(names, choice))
    for record in records:
        if isinstance(record, Fault):
            yield record
        else:
            line, fields = record
            yield reader(tuple(fields)).record(line, list(fields.values()))


def _runs_downward(head: Sequence[Row]) -> bool:
    """Embase can write each field as a row: its name, then its values."""
    names = {cells[0] for _, cells in head}
    return "TITLE" in names and not names.isdisjoint(("AUTHOR NAMES", "ABSTRACT"))


def _downward_records(rows: Iterable[Row | Fault]) -> Iterator[tuple[int, dict[str, str]] | Fault]:
    start, record = 0, dict[str, str]()
    for row in chain(rows, [(0, ["TITLE"])]):
        if isinstance(row, Fault):
            yield row
            continue
        line, (name, *values) = row
        if name == "TITLE":
            if start:
                yield start, record
            start, record = line, {}
        record[name] = "; ".join(filter(None, values))


def read_table(
    source: Iterable[Row | Fault], columns: Columns, name: str = "", *, escaped: bool = False
) -> Iterator[Item]:
    """`escaped` says that our own export to this format guards its cells against being formulas."""
    rows = (row for row in source if isinstance(row, Fault) or any(map(str.strip, row[1])))
    start = list(islice(rows, HEADER_SEARCH_ROWS))
    head = [row for row in start if not isinstance(row, Fault)]
    faults = [row for row in start if isinstance(row, Fault)]
    if not head:
        yield from faults
        return
    if _runs_downward(head):
        yield from read_objects(_downward_records(chain(start, rows)), columns, name)
        return
    skipped, names, choice = _header(head, columns, name)
    reader, width = _RowReader(names, choice, escaped=escaped), len(names)
    sample = [_padded(cells, width) for _, cells in head[skipped:]]
    doubts = []
    if any(sum(map(bool, cells)) >= sum(map(bool, names)) for _, cells in head[: max(skipped - 1, 0)]):
        doubts.append(Message("This line was taken for the header, and those above it were left out."))
    table = reader.table(name, sample, columns, header=bool(skipped))
    yield from _opening(table, head[max(skipped - 1, 0)][0], doubts, reader.doubts(sample), columns)

    for row in chain(faults, head[skipped:], rows):
        if isinstance(row, Fault):
            yield row
            continue
        line, cells = row
        # Exports pasted one below another repeat the header, and CNKI's changes it with the record type.
        may_be_header = skipped and any(map(role_of, cells[:3]))
        if (skipped and cells == reader.names) or (may_be_header and columns.fit(cells, name) > 2):
            reader, width = _RowReader(cells, choice, escaped=escaped), len(cells)
        elif any(map(str.strip, cells[width:])):
            yield reader.overlong_record(line, cells)
        else:
            yield reader.record(line, _padded(cells, width))


def _padded(cells: Sequence[str], width: int) -> Sequence[str]:
    return cells if len(cells) == width else [*cells, *[""] * width][:width]
