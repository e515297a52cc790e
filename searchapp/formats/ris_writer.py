"""Write RIS, with each value under the tag from which Zotero and EndNote take it.

Both drop U5, which holds what it takes to import the record here again, exactly.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from more_itertools import always_iterable

from searchapp.formats.export_row import ExportedRecord, remainder
from searchapp.formats.fields import as_text, cell_finder
from searchapp.formats.readers.ris import RIS
from searchapp.formats.ris_types import ris_type
from searchapp.formats.tagged import record_of
from searchapp.records import Document

# A table's columns keep their own names, unless they are searched or compared.
_TAGS = {
    "PY": ["year"],
    "T2": ["journal"],
    "VL": ["volume"],
    "IS": ["issue"],
    "SP": ["pages"],
    "EP": ["End Page", "Page end"],
    "KW": ["keywords"],
    "DO": ["doi"],
    "UR": ["url"],
    "SN": ["issn", "isbn", "ISBN/ISSN"],
    "PB": ["publisher"],
    "LA": ["language", "Language of Original Document"],
}
_AS_NOTES = ("mark", "reason", "conflict", "note", "cluster", "category", "duplicate_of")
_IN_OUR_TAG = ("rank", "mark", "reason", "note", "duplicate_of")

_SURNAME = r"(?P<surname>(?:(?i:van|von|de|del|der|den|da|di|du|la|le) )*[^\W\d][\w'’-]*[^\W\dA-Z])"
_DOTTED = r"(?:[^\W\da-z]\.[ -]{0,2})+"
_NAME_ORDERS = [
    re.compile(rf"{_SURNAME} (?P<initials>{_DOTTED}|[A-Z]{{1,3}})"),
    re.compile(rf"(?P<initials>{_DOTTED}) {_SURNAME}"),
]


def _surname_first(name: str) -> str:
    """Without the comma, Zotero takes `Li W` for an organisation, and EndNote takes W for the surname."""
    found = next(filter(None, (order.fullmatch(name) for order in _NAME_ORDERS)), None)
    return f"{found['surname']}, {found['initials']}" if found else name


def _citation(document: Document) -> Iterator[tuple[str, object]]:
    metadata, kind = document.metadata, ris_type(document)
    yield from (("TY", kind), ("TI", document.title), ("AB", document.text))
    yield from (
        ("AU", _surname_first(as_text(name)))
        for name in always_iterable(metadata.get("authors"), (str, dict))
    )
    cell_named = cell_finder(metadata)
    values = {tag: cell_named(*names) for tag, names in _TAGS.items()}
    if kind == "THES" and not values["PB"]:  # databases give the university in place of a journal
        values["PB"] = values.pop("T2")
    if "-" in as_text(values["SP"]):
        del values["EP"]
    yield from (
        (tag, member) for tag, value in values.items() for member in always_iterable(value, (str, dict))
    )
    if pmid := as_text(metadata.get("pmid")):
        # EndNote looks for it in AN. Zotero cites it from its field Extra, which M2 fills.
        yield from (("AN", pmid), ("DB", "PubMed"), ("M2", f"PMID: {pmid}"))
    yield from (("N1", line) for line in as_text(metadata.get("notes")).splitlines())


def _notes(record: ExportedRecord) -> Iterator[tuple[str, object]]:
    for name in _AS_NOTES:
        if value := getattr(record, name):
            # Zotero reads a note as HTML, and would lose the end of `dose <limit`.
            text = re.sub(r"<(?=[A-Za-z/!?])", "< ", value)
            yield "N1", f"{name.replace('_', ' ').capitalize()}: {text}"


def _our_tag(record: ExportedRecord, fields: list[tuple[str, str]]) -> str:
    document = record.document
    shown = record_of(1, fields, RIS).document
    row = {name: getattr(record, name) for name in _IN_OUR_TAG}
    row |= {"id": document.id, "other": remainder(document, shown)}
    row["absent"] = sorted(shown.metadata.keys() - document.metadata.keys())
    text = json.dumps(row, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text


def write_ris(records: Iterable[ExportedRecord], output: BinaryIO) -> None:
    for record in records:
        values = (*_citation(record.document), *_notes(record))
        # One line each, so that no text can pass for a tag.
        fields = [(tag, text) for tag, value in values if (text := " ".join(as_text(value).split()))]
        fields += ("U5", _our_tag(record, fields)), ("ER", "\r\n")
        output.write("".join(f"{tag}  - {text}\r\n" for tag, text in fields).encode())
