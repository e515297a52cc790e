"""Check what callers pass in, before anything is stored."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import blake2b
from os import PathLike
from pathlib import Path
from typing import Any

from searchapp.errors import SearchAppError
from searchapp.records import AnyPath, Document, Filters, Mark

MAX_DOCUMENT_LENGTH = 5_000_000
MAX_NAME_LENGTH = 1000
MAX_NOTE_LENGTH = 10_000
MAX_PAGE = 10_000


def checked_text(value: object, name: str, limit: int = MAX_NAME_LENGTH) -> str:
    if not isinstance(value, str):
        raise SearchAppError("“%(name)s” must be text.", name=name)
    if len(value) > limit:
        raise SearchAppError("“%(name)s” can be %(limit)d characters long at most.", name=name, limit=limit)
    return value


def checked_list(values: object, name: str) -> Iterable[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise SearchAppError("“%(name)s” must be a list.", name=name)
    return values


def checked_texts(values: object, name: str) -> list[str]:
    """A list of ids or words. Whole numbers stand for their digits."""
    return [checked_text(str(v) if type(v) is int else v, name) for v in checked_list(values, name)]


def checked_paths(paths: Iterable[AnyPath] | AnyPath) -> list[Path]:
    """A single path stands for a list of it."""
    return list(map(Path, [paths] if isinstance(paths, str | PathLike) else checked_list(paths, "paths")))


def checked_count(value: object, name: str, lowest: int = 1, highest: int = MAX_PAGE) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not lowest <= value <= highest:
        raise SearchAppError(
            "“%(name)s” must be a whole number from %(lowest)d to %(highest)d.",
            name=name,
            lowest=lowest,
            highest=highest,
        )
    return value


def checked_mark(value: object) -> Mark:
    if not isinstance(value, str) or value not in list(Mark):
        raise SearchAppError("A mark is one of: %(marks)s.", marks=", ".join(Mark))
    return Mark(value)


def checked_reason(value: object, mark: Mark | None) -> str:
    if (reason := " ".join(checked_text(value, "reason").split())) and not (mark and mark.allows(reason)):
        raise SearchAppError("Only an irrelevant mark can have a reason.")
    return reason


def checked_filters(filters: object, category: object = None) -> Filters:
    """`category` is short for a filter on that facet. A single value stands for a list of it."""
    if not isinstance(filters := filters or {}, Mapping):
        raise SearchAppError("Filters map the names of facets to their values.")
    chosen = {**filters, "category": category} if category else filters
    return {n: checked_texts([v] if isinstance(v, str | int) else v, n) for n, v in chosen.items() if v}


def _optional_text(record: Mapping[str, Any], name: str, limit: int = MAX_NAME_LENGTH) -> str:
    value = record.get(name)
    return checked_text("" if value is None else str(value) if isinstance(value, int) else value, name, limit)


def _plain(value: Any) -> Any:
    """Dates and NumPy's scalars, which JSON does not know."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def checked_document(record: object) -> Document:
    """A document from a mapping whose other keys are metadata. Without an id, its content names it."""
    if isinstance(record, Document):
        checked = checked_document(vars(record) | {"fields": None})
        return replace(checked, metadata=checked.metadata["metadata"], fields=record.fields)
    if not isinstance(record, Mapping):
        kind = type(record).__name__
        raise SearchAppError("A document must be a mapping with a “text”, not %(kind)s.", kind=kind)
    title, text = (_optional_text(record, name, MAX_DOCUMENT_LENGTH) for name in ("title", "text"))
    if record.get("text") is None and not title:
        raise SearchAppError("A document needs a “text” or a “title”.")
    metadata = {str(key): v for key, v in record.items() if key not in ("id", "title", "text", "label")}
    try:
        encoded = json.dumps(metadata, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise SearchAppError("A document's metadata cannot be stored: %(cause)s.", cause=error) from None
    if not (document_id := _optional_text(record, "id")):
        document_id = blake2b(json.dumps([title, text, encoded]).encode(), digest_size=10).hexdigest()
    # NaN, a table's way to say "no value", is not JSON.
    metadata = json.loads(encoded, parse_constant=lambda _: None)
    return Document(document_id, title, text, _optional_text(record, "label") or None, metadata)
