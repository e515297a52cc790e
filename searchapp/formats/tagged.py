"""One parser for every format that writes a record as tagged lines. Each is a `Dialect` in `readers`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from more_itertools import spy

from searchapp.errors import Message, SearchAppError
from searchapp.formats import export_row
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.fields import GATHERED, make_document, role_of, storable, unwrap
from searchapp.formats.readers.text import as_one_record

# Each tag's values, and each value's lines.
_Tags = dict[str, list[list[str]]]

# A word processor turns the hyphen after a tag into a dash.
_RETYPED_DASH = re.compile(r"^([A-Z][A-Z0-9]{1,3} {0,3})[–—]")
_PREAMBLE_LINES = 12
_PUBMED = re.compile(r"(?i)\b(?:medline|pubmed(?! central)|nlm)\b")
_PUBMED_ID = re.compile(r"\d{7,8}")  # longer than a reference manager's own numbers
_JOINED = {"abstract": " ", "authors": "\n", "keywords": "\n", "notes": "\n"}


@dataclass(frozen=True)
class Dialect:
    """Its patterns: `line` splits a tag from its value, `opening` matches a line that only this dialect has,
    and `end` one that closes a record.

    `roles` lists each role's tags, best first. Other tags are left out, unless they are `named` like
    the columns of a table. A record starts at one of `starts`, or else where its first tag recurs.
    In the tags that are `listed`, each continuation line is a value of its own. A file that also looks
    like the dialect that this one `yields_to` is that one's.
    """

    line: str
    opening: str
    roles: Mapping[str, str]
    starts: tuple[str, ...] = ()
    end: str | None = None
    listed: tuple[str, ...] = ()
    named: bool = False
    yields_to: "Dialect | None" = None
    separators: Mapping[str, str] = field(default_factory=dict)

    def sniff(self, file: OpenFile) -> Claim:
        yields = self.yields_to and self.yields_to.recognises(file.head)
        return Claim.TAGS if self.recognises(file.head) and not yields else Claim.NONE

    def recognises(self, head: Sequence[str]) -> bool:
        """A file that starts with these lines must open like this dialect, and go on like it."""
        lines = [line.rstrip() for line in head if line.strip()]
        if not any(map(re.compile(self.opening).match, lines)):
            return False
        tags = {number: found[1] for number, line in enumerate(lines) if (found := re.match(self.line, line))}
        if len(tags) < 2 or min(tags) >= _PREAMBLE_LINES:
            return False
        return bool(self.starts) or not self.named or "title" in map(_role, tags.values())

    def read(self, file: OpenFile) -> Iterable[Item]:
        if self.recognises(file.head):
            return read_tagged(file.lines(), self)
        if file.start.strip():  # only its suffix spoke for it
            raise SearchAppError("The file has no tagged records, such as RIS begins with `TY  - `.")
        return as_one_record(file)


def _tagged_records(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, _Tags]]:
    tagged, end = re.compile(dialect.line), re.compile(dialect.end) if dialect.end else None
    tags: _Tags = {}
    value: list[str] = []
    start, tag, gap = 0, "", False
    for number, line in enumerate(lines, 1):
        line = storable(line.rstrip())
        if not line[:6].isascii():
            line = _RETYPED_DASH.sub(r"\1-", line[:6].replace("\xa0", " ")) + line[6:]
        if end and end.match(line):
            if tags:
                yield start, tags
            tags = {}
        elif found := tagged.match(line):
            name = "".join(found[1].split())
            first = next(iter(tags), None)
            if dialect.starts and name in tags:
                begins = found[1] in dialect.starts
            else:  # without a start tag, a record starts as the first did
                begins = name == first or (gap and found[1] in dialect.starts)
            if begins and tags:
                yield start, tags
                tags = {}
            if tags and _is_prose(tag) and not dialect.starts:
                value.append(line)  # a bracketed heading inside the text
                continue
            start, tag, value = start if tags else number, name, [found[2] or ""]
            tags.setdefault(tag, []).append(value)
        elif tags and line:
            value.append(line)
        gap = not line
    if tags:
        yield start, tags


def _role(tag: str) -> str:
    return (role_of(tag) or ("",))[0]


def _is_prose(tag: str) -> bool:
    return _role(tag) == "text"


def _joined(lines: list[str], *, listed: bool, paragraphs: bool) -> str:
    if len(lines) == 1:
        return lines[0].strip()
    text = "\n".join(lines)
    parts = text.split("\n") if listed else re.split(r"\n(?=\s)", text) if paragraphs else [text]
    return "\n".join(unwrap("\n".join(map(str.strip, part.split("\n")))) for part in parts).strip()


def _pubmed_ids(texts: dict[str, list[str]]) -> list[str]:
    """RIS has no tag for these, so their place depends on the database that the record names."""
    database = " ".join(texts.get("DB", []) + texts.get("DP", []))
    tags = "AN UI ID" if _PUBMED.search(database) else "C2" if database == "Scopus" else ""
    return [text for tag in tags.split() for text in texts.get(tag, ()) if _PUBMED_ID.fullmatch(text)][:1]


def _record(line: int, tags: _Tags, dialect: Dialect) -> ReadRecord:
    texts: dict[str, list[str]] = {}
    for tag, given in tags.items():
        joined = (_joined(lines, listed=tag in dialect.listed, paragraphs=_is_prose(tag)) for lines in given)
        texts[tag] = list(filter(None, joined))
    roles = {role: [tag for tag in names.split() if texts.get(tag)] for role, names in dialect.roles.items()}
    others = {}
    if dialect.named:
        claimed = {tag for names in roles.values() for tag in names}
        for tag in sorted((tag for tag in texts if texts[tag]), key=lambda tag: role_of(tag) or ("", 0)):
            if named := role_of(tag):
                roles.setdefault(named[0], []).append(tag)
            elif tag not in claimed:
                others[tag] = "; ".join(dict.fromkeys(texts[tag]))

    values = {}
    for role, names in roles.items():
        if role in _JOINED:
            found = [_JOINED[role].join(texts[tag]) for tag in names]
        else:
            found = [text for tag in names for text in texts[tag]]
        if role in dialect.separators:
            found = [text.replace(dialect.separators[role], ";") for text in found]
        if found:
            values[role] = found if role in (*GATHERED, "doi", "year", "url") else found[:1]
    if "pmid" not in values and (pubmed_ids := _pubmed_ids(texts)):
        values["pmid"] = pubmed_ids
    if "url" in values:
        values["url"] = values["url"][0].split("\n") + values["url"][1:]
    if (last := values.pop("last_page", None)) and "pages" in values:
        values["pages"] = [f"{values['pages'][0]}-{last[0]}"]
    if values.get("translated_title") == values.get("title"):
        values.pop("translated_title", None)
    ours = values.pop("searchapp", None)
    document = make_document(values, others, cited=True)
    return export_row.from_ris(line, document, ours[0]) if ours else ReadRecord(line, document)


def read_tagged(lines: Iterable[str], dialect: Dialect) -> Iterator[Item]:
    head, records = spy(_tagged_records(lines, dialect), 2)
    if len(head) == 1 and any(map(_is_prose, head[0][1])):  # an article in full, not an export
        yield _record(*head[0], dialect)._replace(line=None)
        return
    title_tag = dialect.roles.get("title", "").partition(" ")[0]
    for line, tags in records:
        yield _record(line, tags, dialect)
        # A second title means that the lines between two records are missing.
        for title in tags.get(title_tag, [])[1:]:
            if title != tags[title_tag][0]:
                message = Message("The record's second title was left out: %(title)s", title=title[0])
                yield Fault(line, message, lost=False)
