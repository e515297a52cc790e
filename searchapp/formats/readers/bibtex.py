"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from searchapp.errors import Message
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.fields import make_document, storable

# What they would log is in the import report.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

_FIELDS = {
    "title": "title",
    "abstract": "abstract",
    "authors": "author editor",
    "year": "year date",
    "journal": "journal journaltitle booktitle school",
    "keywords": "keywords author_keywords keyword keywords-plus",
    "doi": "doi",
    "url": "url",
    "pmid": "pmid",
    "volume": "volume",
    "issue": "number",
    "pages": "pages",
    "language": "language",
    "publisher": "publisher",
    "issn": "issn",
    "notes": "note",
}
_ENTRY = re.compile(r"(?m)^\s*@[A-Za-z]+\s*\{[^\s,]*,\s*[\w-]+\s*=")
_PREAMBLE_CHARACTERS = 300


@cache
def _latex() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


def _text(name: str, value: str) -> str:
    value = " ".join(storable(value).split())
    if name in ("doi", "url"):
        return re.sub(r"[\\{}]", "", value)
    if "\\" in value:
        # Databases leave these bare, where LaTeX would see a comment, a table or mathematics.
        bare = "[%&#$]" if value.count("$") % 2 else "[%&#]"
        try:
            return " ".join(_latex().latex_to_text(re.sub(rf"(?<!\\){bare}", r"\\\g<0>", value)).split())
        except Exception:  # macros that lack their arguments fail in many ways
            return value
    return re.sub("[{}]", "", value).replace("--", "-" if name == "pages" else "–")


def _record(line: int, entry: Any, *, enclosed: bool) -> ReadRecord:
    fields: dict[str, str] = {}
    for field in entry.fields:
        value = str(field.value)
        value = value[1:-1] if enclosed and value.startswith(('"', "{")) else value
        name = field.key.lower()
        fields[name] = f"{fields[name]}; {value}" if name in fields and "keyword" in name else value
    values = {"type": [entry.entry_type], **({"id": [entry.key]} if entry.key else {})}
    for role, names in _FIELDS.items():
        if texts := [text for name in names.split() if (text := _text(name, fields.get(name, "")))]:
            values[role] = [text.replace(" and ", "\n") for text in texts] if role == "authors" else texts
    return ReadRecord(line, make_document(values, {}, cited=True))


def sniff(file: OpenFile) -> Claim:
    first = _ENTRY.search(file.start)
    return Claim.HINT if first and first.start() < _PREAMBLE_CHARACTERS else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    for block in parse_string(file.text()).blocks:
        line = (block.start_line or 0) + 1
        if isinstance(block, model.Entry):
            yield _record(line, block, enclosed=False)
        elif isinstance(block, model.ParsingFailedBlock):
            # A repeated key or field is common in exports, and does no harm here.
            if isinstance(block.ignore_error_block, model.Entry):
                yield _record(line, block.ignore_error_block, enclosed=True)
            elif block.ignore_error_block is None:
                yield Fault(line, Message("The BibTeX entry lacks a brace, a comma or its key."))
