"""A table's own columns, such as a case number or a sender. They tell apart rows of the same wording."""

import re

from searchapp.formats.fields import ROLES, as_text
from searchapp.records import Document

Particulars = tuple[tuple[str, str], ...]

_USUAL = frozenset((*ROLES, "source", "original_source"))
# A row number, a count or a score, which may differ between two exports of one row.
_BARE_NUMBER = re.compile(r"[A-Za-z#-]?[\d.,]*%?")


def particulars_of(document: Document) -> Particulars:
    cells = ((name, as_text(value)) for name, value in document.metadata.items() if name not in _USUAL)
    return tuple(sorted((name, cell) for name, cell in cells if not _BARE_NUMBER.fullmatch(cell)))


def particulars_differ(first: Particulars, second: Particulars) -> bool:
    """In a column that both have. Excel rewrites dates, so order and punctuation do not count."""
    others = dict(second)
    return any(_parts(cell) != _parts(others[name]) for name, cell in first if name in others)


def _parts(cell: str) -> list[str]:
    return sorted(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", cell.casefold()))
