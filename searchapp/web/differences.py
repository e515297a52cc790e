"""Records side by side: in which fields, and in which words, they differ."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup
from rapidfuzz.distance import Indel

from searchapp import Document
from searchapp.duplicates import Citation
from searchapp.text.folding import HAN, fold
from searchapp.web.templating import plain

_FIELDS = ("title", "authors", "year", "journal", "volume", "issue", "pages", "doi", "pmid", "other", "text")
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_COMPARED, _SHOWN, _LEAD = 100_000, 3000, 200  # characters


@dataclass(frozen=True)
class Row:
    """One field, with a cell for each record. A value that is only lacking is no difference."""

    field: str
    cells: list[Markup]
    differs: bool


def _value(record: Document, field: str) -> str:
    other = "; ".join(f"{name}: {cell[:_LEAD]}" for name, cell in Citation.of(record).particulars)
    own = {"title": record.title, "other": other, "text": record.text}
    return own.get(field, plain(record.metadata.get(field)))[:_COMPARED]


def _unshared(words: Sequence[str], others: Iterable[Sequence[str]]) -> set[int]:
    """The places of the words that one of the others lacks."""
    return {
        edit.src_pos
        for other in others
        if other
        for edit in Indel.editops(words, other)
        if edit.tag == "delete"
    }


def _cell(value: str, unshared: set[int]) -> Markup:
    """Of a long text, the part around the first difference."""
    spans: list[tuple[int, int]] = []
    for place, word in enumerate(_WORD.finditer(value)):
        if place in unshared:
            spans.append((spans.pop()[0] if place - 1 in unshared else word.start(), word.end()))
    position = spans[0][0] - _LEAD if spans and spans[0][0] > _SHOWN - _LEAD else 0
    pieces, end = ["… " if position else ""], position + _SHOWN
    for start, stop in (span for span in spans if span[0] < end):
        pieces += [value[position:start], Markup("<mark>%s</mark>") % value[start : min(stop, end)]]
        position = stop
    return Markup().join([*pieces, value[position:end], " …" if len(value) > end else ""])


def _row(field: str, values: Sequence[str]) -> Row:
    words = [[fold(word) for word in _WORD.findall(value)] for value in values]
    unshared = [_unshared(own, words[:1] if place else words[1:]) for place, own in enumerate(words)]
    return Row(field, list(map(_cell, values, unshared)), any(unshared))


def compared(records: Sequence[Document]) -> list[Row]:
    """Each record is held against the first. Case and punctuation do not count."""
    fields = {field: [_value(record, field) for record in records] for field in _FIELDS}
    return [_row(field, values) for field, values in fields.items() if any(values)]
