"""A record as it is compared: its fields, freed of each database's habits."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self
from zlib import crc32

from searchapp.duplicates.titles import normal_title
from searchapp.formats.fields import as_text, find_doi
from searchapp.records import Document
from searchapp.text.folding import fold

_FIELDS = ("authors", "year", "journal", "volume", "issue", "pages", "pmid")
_NUMBER = re.compile(r"\d{1,9}")
_NAME = re.compile(r"[^\W\d_]{2,}")
_INITIALS = re.compile(r"(?<=[^\W\d_][ ,])\s*[A-Z]{2,3}\b")
_NOT_NAMES = frozenset(
    ["et", "al", "and", "jr", "anonymous", "anon", "unknown", "佚名", "van", "von", "de", "der"]
)
_PAGES = re.compile(r"([a-z]*)\s*(\d{1,9})[a-z]?(?:\s*[-—~]+\s*[a-z]*(\d{1,9}))?")
_DATE = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|月|\d+[/-]\d+[/-]\d+")
# In UTF-8 bytes without spaces: three short words, or five Chinese characters.
_DISTINCTIVE_BYTES = 14


class Pages(NamedTuple):
    """`prefix` is the `s` of a supplement's `S34`, or the `e` of an article number."""

    prefix: str
    first: int
    last: int


def normal_doi(document: Document) -> str:
    return find_doi(as_text(document.metadata.get("doi"))).lower()


def _number(text: str) -> int | None:
    return int(found[0]) if text and (found := _NUMBER.search(text)) else None


def _pages(text: str) -> Pages | None:
    """A spreadsheet turns `3-12` into a date, which says nothing."""
    if not text or _DATE.search(text := fold(text)) or not (found := _PAGES.search(text)):
        return None
    prefix, first, last = found[1], found[2], found[3] or found[2]
    return Pages(prefix, int(first), max(int(first), int(first[: -len(last)] + last)))  # `201-9` ends at 209


@dataclass(frozen=True)
class Citation:
    """The title of a `whole_file`, such as a PDF, is only a guess."""

    title: str
    text: str
    label: str | None
    authors: str
    year: int | None
    journal: str
    volume: int | None
    issue: int | None
    pages: Pages | None
    doi: str
    pmid: int | None
    whole_file: bool
    source: object = field(compare=False)

    @classmethod
    def of(cls, document: Document, *, whole_file: bool = False) -> Self:
        metadata = document.metadata
        authors, year, journal, volume, issue, pages, pmid = (
            as_text(metadata[name]) if name in metadata else "" for name in _FIELDS
        )
        return cls(
            document.title,
            document.text,
            document.label,
            authors,
            _number(year),
            journal,
            _number(volume),
            _number(issue),
            _pages(pages),
            normal_doi(document),
            _number(pmid),
            whole_file,
            metadata.get("source"),
        )

    @cached_property
    def letters(self) -> str:
        return normal_title(self.title)

    @property
    def has_distinctive_title(self) -> bool:
        return len(self.letters.encode()) >= _DISTINCTIVE_BYTES

    @cached_property
    def names(self) -> list[str]:
        """The words of the authors' names, in order, without initials."""
        return [
            name for name in _NAME.findall(fold(_INITIALS.sub("", self.authors))) if name not in _NOT_NAMES
        ]

    @property
    def keys(self) -> set[str]:
        """Two records are compared only if they share one of these."""
        title, author = self.letters, self.names[0] if self.authors and self.names else ""
        keys = {
            title and f"title {title}",
            self.doi and f"doi {self.doi}",
            f"pmid {self.pmid}" if self.pmid else "",
        }
        if title and author:
            keys |= {f"opening {author} {title[:16]}", f"ending {author} {title[-16:]}"}
        elif self.text:
            keys.add(f"text {title} {crc32(''.join(self.text.split()).encode(errors='replace'))}")
        if self.pages and self.volume:
            keys.add(f"place {self.year} {self.volume} {self.pages.first}")
        return keys - {""}
