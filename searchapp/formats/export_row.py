"""The row that stands for a document in our exports, and the way back from it.

The visible columns are for people. Whatever they cannot hold exactly goes into `other`, as JSON.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from searchapp.formats.base import ReadRecord
from searchapp.formats.fields import as_text, parse_json, storable
from searchapp.records import Document, Mark

REVIEW_COLUMNS = ("rank", "mark", "reason", "note", "cluster", "category")
_SHOWN = ("authors", "year", "journal", "keywords", "doi", "url", "source")
COLUMNS = (*REVIEW_COLUMNS, "title", "text", *_SHOWN, "label", "id", "duplicate_of", "conflict", "other")

# Spreadsheets take a cell that starts like this for a formula. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


@dataclass(frozen=True)
class ExportedRecord:
    """A document with what a search or a session made of it."""

    document: Document
    rank: int | None = None
    mark: Mark | None = None
    note: str = ""
    cluster: str | None = None
    category: str | None = None
    duplicate_of: str | None = None
    reason: str = ""
    conflict: str | None = None


def escape(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_ours(names: Sequence[str]) -> bool:
    return {"mark", "id", "duplicate_of", "other"} <= set(names)


def _parsed(name: str, cell: Any) -> Any:
    if name in ("authors", "keywords") and isinstance(cell, str):
        return cell.split("; ")
    return int(cell) if name == "year" and isinstance(cell, str) and re.fullmatch("[0-9]{4}", cell) else cell


def remainder(document: Document, shown: Document) -> dict[str, Any]:
    """What must be added to `shown` to make `document`."""
    whole, part = vars(document), vars(shown)
    other = {name: whole[name] for name in ("title", "text", "label", "fields") if whole[name] != part[name]}
    metadata = {
        key: value for key, value in document.metadata.items() if shown.metadata.get(key, ...) != value
    }
    return {**other, "metadata": metadata} if metadata else other


def _restored(shown: Document, other: object, document_id: object) -> Document:
    other = other if isinstance(other, dict) else {}
    parts: dict[str, Any] = {
        name: storable(other[name]) for name in ("title", "text", "label") if isinstance(other.get(name), str)
    }
    if isinstance(other.get("fields"), dict):
        parts["fields"] = {name: as_text(text) for name, text in other["fields"].items()}
    metadata = other["metadata"] if isinstance(other.get("metadata"), dict) else {}
    return replace(shown, **parts, metadata={"id": document_id, **shown.metadata, **metadata})


def _shown(row: Mapping[str, Any]) -> Document:
    title, text, label = (
        storable(cell) if isinstance(cell := row.get(name), str) else as_text(cell)
        for name in ("title", "text", "label")
    )
    metadata = {name: _parsed(name, row[name]) for name in _SHOWN if row.get(name) not in (None, "")}
    return Document("", title, text, label or None, metadata)


def to_row(record: ExportedRecord, *, flat: bool) -> dict[str, Any]:
    """A `flat` row, for a table, has only strings and numbers."""
    document = record.document
    row: dict[str, Any] = {name: getattr(record, name) for name in REVIEW_COLUMNS}
    row |= {"title": document.title, "text": document.text}
    for name in _SHOWN:
        value = document.metadata.get(name)
        if flat and value is not None and type(value) is not int:
            value = "; ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
        row[name] = value
    row |= {"label": document.label, "id": document.id, "duplicate_of": record.duplicate_of}
    row["conflict"] = record.conflict
    as_read = {name: str(cell) if flat and cell is not None else cell for name, cell in row.items()}
    other = remainder(document, _shown(as_read))
    row["other"] = other if not flat else json.dumps(other, ensure_ascii=False) if other else None
    return row


def _json(text: object) -> Any:
    try:
        return parse_json(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        return None


def from_row(line: int, row: dict[str, Any], *, escaped: bool) -> ReadRecord:
    if escaped:
        row = {name: _unescape(cell) for name, cell in row.items()}
    # A cell too long for Excel goes on in columns such as `text+1`.
    for name in [name for name in row if re.fullmatch(r"\w+\+\d+", name)]:
        whole = name.partition("+")[0]
        row[whole] = f"{row.get(whole, '')}{row.pop(name)}"
    shown = _shown(row)
    added = {name: cell for name, cell in row.items() if name and name not in COLUMNS and cell}
    shown = replace(shown, metadata={**added, **shown.metadata})
    return ReadRecord(line, _restored(shown, _json(row["other"]), row["id"]), row)


def from_ris(line: int, shown: Document, note: str) -> ReadRecord:
    """RIS keeps the columns that it has no tag for in one note, which other programs may use too."""
    row = _json(note)
    if not isinstance(row, dict) or not is_ours(list(row)):
        return ReadRecord(line, shown)
    absent = row["absent"] if isinstance(row.get("absent"), list) else []
    metadata = {key: value for key, value in shown.metadata.items() if key not in absent}
    return ReadRecord(line, _restored(replace(shown, metadata=metadata), row["other"], row["id"]), row)
