"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator, Mapping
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
# Up to the first field. Exports have keys with spaces and braces, repeated keys, and none at all.
_ENTRY = re.compile(
    r"(?im)^([ \t]*@(?!string|comment|preamble)[a-z]+\s*\{)([^=\n]{0,200}?),?(?=\s*(?<![\w-])[\w-]+\s*=)"
)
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


def _value(written: str, strings: Mapping[str, str]) -> str:
    """What is in braces or quotes, or named by a `@string`, or several of those joined by `#`."""
    parts, start, depth, quoted = [], 0, 0, False
    for found in re.finditer(r'(?<!\\)[{}"#]', written) if "#" in written else ():
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        quoted ^= found[0] == '"' and not depth
        if found[0] == "#" and not (depth or quoted):
            parts.append(written[start : found.start()].strip())
            start = found.end()
    parts.append(written[start:].strip())
    return "".join(p[1:-1] if p.startswith(('"', "{")) else strings.get(p.lower(), p) for p in parts)


def _authors(value: str) -> str:
    """Each on a line. A name in braces is one name, and its line is ended so that it stays one."""
    from bibtexparser.middlewares.names import split_multiple_persons_names

    names = "\n".join(_text("author", name) for name in split_multiple_persons_names(value))
    return names + "\n" if value.startswith("{") and names else names


def _record(line: int, key: str, entry: Any, strings: Mapping[str, str]) -> ReadRecord:
    fields: dict[str, str] = {}
    for field in entry.fields:
        name = field.key.rpartition("\n")[2].strip().lower()  # a comment above it comes as part of its key
        value = _value(str(field.value), strings)
        fields[name] = f"{fields[name]}; {value}" if name in fields and "keyword" in name else value
    values = {"type": [entry.entry_type], **({"id": [key]} if key else {})}
    for role, names in _FIELDS.items():
        given = (name for name in names.split() if name in fields)
        texts = (_authors(fields[name]) if role == "authors" else _text(name, fields[name]) for name in given)
        if found := list(filter(None, texts)):
            values[role] = found
    return ReadRecord(line, make_document(values, {}, cited=True))


def sniff(file: OpenFile) -> Claim:
    first = _ENTRY.search(file.start)
    return Claim.HINT if first and first.start() < _PREAMBLE_CHARACTERS else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    keys: dict[str, str] = {}
    strings: dict[str, str] = {}

    def with_plain_key(entry: re.Match[str]) -> str:
        keys[plain := f"entry:{len(keys)}"] = entry[2].strip()
        return f"{entry[1]}{plain},"

    for block in parse_string(_ENTRY.sub(with_plain_key, file.text()), parse_stack=[]).blocks:
        line = (block.start_line or 0) + 1
        # A repeated field is common in exports, and does no harm here.
        sound = block.ignore_error_block if isinstance(block, model.ParsingFailedBlock) else block
        if isinstance(sound, model.Entry):
            yield _record(line, keys.get(sound.key, sound.key), sound, strings)
        elif isinstance(sound, model.String):
            strings[sound.key.lower()] = _value(sound.value, strings)
        elif sound is None:
            yield Fault(line, Message("The BibTeX entry lacks a brace, a comma or its key."))
