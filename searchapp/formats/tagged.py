"""One parser for every format that writes a record as tagged lines. Each is a `Dialect` in `readers`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from more_itertools import spy

from searchapp.errors import Message, SearchAppError
from searchapp.formats import export_row
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.fields import GATHERED, make_document, role_of, storable, unwrap
from searchapp.formats.readers.text import as_one_record

# A word processor turns the hyphen after a tag into a dash.
_RETYPED_DASH = re.compile(r"^([A-Z][A-Z0-9]{1,3} {0,3})[–—]")
_NUMBERING = re.compile(r"\d+\.|\[\d+\]")  # between records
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
    like the dialect that this one `yields_to` is that one's. Continuation lines may be `unindented`.
    """

    line: str
    opening: str
    roles: Mapping[str, str]
    starts: tuple[str, ...] = ()
    end: str | None = None
    listed: tuple[str, ...] = ()
    named: bool = False
    unindented: bool = False
    yields_to: "Dialect | None" = None
    separators: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """By role."""
        return {role: names.split() for role, names in self.roles.items()}

    @cached_property
    def _title_tags(self) -> list[str]:
        """Any further ones only stand in for a title, and may recur."""
        return self.tags.get("title", [])[:2]

    def is_title(self, tag: str) -> bool:
        return _role(tag) == "title" if self.named else tag in self._title_tags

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


class _Field(NamedTuple):
    """A tag and the lines of its value. One that is `spaced` comes after a blank line."""

    line: int
    tag: str
    value: list[str]
    spaced: bool


def _tidied(line: str) -> str:
    line = storable(line.rstrip())
    if line[:6].isascii():
        return line
    return _RETYPED_DASH.sub(r"\1-", line[:6].replace("\xa0", " ")) + line[6:]


def _ends(line: str, following: str, dialect: Dialect) -> bool:
    """A bare ER may be a keyword, or the oestrogen receptor at the end of an abstract's line."""
    if line.strip() == "ER" and dialect.unindented:
        return not following or following.lstrip().startswith(dialect.starts)
    return bool(dialect.end and re.match(dialect.end, line))


def _next_record(fields: list[_Field], dialect: Dialect) -> int:
    """The place at which another record begins, if the last field shows that one has. Otherwise 0."""
    last, first = fields[-1], fields[0].tag
    here, starts = len(fields) - 1, last.tag in dialect.starts
    if starts and (last.spaced or last.tag == first):
        return here
    if not here or (dialect.end and first in dialect.starts):
        return 0
    if last.tag == first and (last.spaced or fields[-2].tag != first):
        return here
    if not (starts or dialect.is_title(last.tag)):
        return 0
    if last.tag not in (earlier := [field.tag for field in fields[:here]]):
        return 0
    # A record has one start and one title, so the last blank line between two of them parts two records.
    gaps = (place for place in range(here, earlier.index(last.tag), -1) if fields[place].spaced)
    return next(gaps, here if starts else 0)


def _tagged_records(lines: Iterable[str], dialect: Dialect) -> Iterator[list[_Field]]:
    tagged = re.compile(dialect.line)
    fields: list[_Field] = []
    spaced = prose = False
    for number, (line, following) in enumerate(pairwise(chain(map(_tidied, lines), [""])), 1):
        if _ends(line, following, dialect):
            yield fields
            fields, prose = [], False
        elif (found := tagged.match(line)) and not (prose and _tag(found) != fields[0].tag):
            fields.append(_Field(number, _tag(found), [found[2] or ""], spaced))
            prose = not dialect.starts and _is_prose(fields[-1].tag)  # whose own headings may look like tags
            if place := _next_record(fields, dialect):
                yield fields[:place]
                del fields[:place]
        elif spaced and not prose and _NUMBERING.fullmatch(line):
            continue
        elif fields and line:
            fields[-1].value.append(line)
        spaced = not line
    yield fields


def _tag(found: re.Match[str]) -> str:
    return "".join(found[1].split())


def _role(tag: str) -> str:
    return (role_of(tag) or ("",))[0]


def _is_prose(tag: str) -> bool:
    return _role(tag) == "text"


def _joined(field: _Field, dialect: Dialect) -> str:
    if len(field.value) == 1:
        return field.value[0].strip()
    text = "\n".join(field.value)
    parts = (
        field.value
        if field.tag in dialect.listed
        else re.split(r"\n(?=\s)", text)
        if _is_prose(field.tag)
        else [text]
    )
    return "\n".join(unwrap("\n".join(map(str.strip, part.split("\n")))) for part in parts).strip()


def _pubmed_ids(texts: dict[str, list[str]]) -> list[str]:
    """RIS has no tag for these, so their place depends on the database that the record names."""
    if cochranes := re.search(r"PUBMED (\d+)", " ".join(texts.get("C3", ()))):
        return [cochranes[1]]
    database = " ".join(texts.get("DB", []) + texts.get("DP", []))
    tags = "C5 AN UI ID" if _PUBMED.search(database) else {"Scopus": "C2", "Embase": "C5"}.get(database, "")
    return [text for tag in tags.split() for text in texts.get(tag, ()) if _PUBMED_ID.fullmatch(text)][:1]


def _record(fields: list[_Field], dialect: Dialect) -> ReadRecord:
    values = ((field.tag, _joined(field, dialect)) for field in fields)
    return record_of(fields[0].line, values, dialect)


def record_of(line: int, fields: Iterable[tuple[str, str]], dialect: Dialect) -> ReadRecord:
    """From each tag with its whole value."""
    texts: dict[str, list[str]] = {}
    for tag, text in fields:
        if text:
            texts.setdefault(tag, []).append(text)
    roles = {role: [tag for tag in tags if tag in texts] for role, tags in dialect.tags.items()}
    others = {}
    if dialect.named:
        claimed = {tag for names in roles.values() for tag in names}
        for tag in sorted(texts, key=lambda tag: role_of(tag) or ("", 0)):
            if named := role_of(tag):
                roles.setdefault(named[0], []).append(tag)
            elif tag not in claimed:
                others[tag] = "; ".join(dict.fromkeys(texts[tag]))

    values = {}
    for role, names in roles.items():
        if not names:
            continue
        if role in _JOINED:
            found = [_JOINED[role].join(texts[tag]) for tag in names]
        else:
            found = [text for tag in names for text in texts[tag]]
        if role in dialect.separators:
            found = [text.replace(dialect.separators[role], ";") for text in found]
        values[role] = found if role in (*GATHERED, "doi", "year", "url") else found[:1]
    if "pmid" not in values and (pubmed_ids := _pubmed_ids(texts)):
        values["pmid"] = pubmed_ids
    if links := [link for link in values.pop("file", ()) if "doi.org/" in link]:
        values.setdefault("url", []).extend(links)
    if (last := values.pop("last_page", None)) and "pages" in values:
        values["pages"] = [f"{values['pages'][0]}-{last[0]}"]
    ours = values.pop("searchapp", None)
    document = make_document(values, others, cited=True)
    return export_row.from_ris(line, document, ours[0]) if ours else ReadRecord(line, document)


def _second_titles(fields: list[_Field], dialect: Dialect) -> Iterator[Fault]:
    """The sign of two records that nothing parts, as in a dialect that we do not know."""
    titles = [field for field in fields if dialect.is_title(field.tag)]
    for title in titles[1:]:
        if title.tag == titles[0].tag and title.value != titles[0].value:
            message = Message(
                "The record has a second title, which was left out: %(title)s. If that is another record's, "
                "export the file again as RIS or CSV.",
                title=title.value[0].strip(),
            )
            yield Fault(fields[0].line, message, lost=False)


def read_tagged(lines: Iterable[str], dialect: Dialect) -> Iterator[Item]:
    known = {*dialect.starts, *chain(*dialect.tags.values())}
    # Ovid writes a stray tag after a record's end.
    found = (r for r in _tagged_records(lines, dialect) if any(dialect.named or f.tag in known for f in r))
    head, records = spy(found, 2)
    if len(head) == 1 and any(_is_prose(field.tag) for field in head[0]):  # an article in full, not an export
        yield _record(head[0], dialect)._replace(line=None)
        return
    for fields in records:
        yield _record(fields, dialect)
        yield from _second_titles(fields, dialect)
