"""A record as it is compared: its fields, freed of each database's habits."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from string import whitespace
from typing import Self
from zlib import crc32

from searchapp.duplicates.authors import is_team, surnames
from searchapp.duplicates.journals import PageRange, read_pages
from searchapp.duplicates.titles import normal_title
from searchapp.formats.fields import ROLES, as_text, find_doi
from searchapp.records import Document

Particulars = tuple[tuple[str, str], ...]

_USUAL = frozenset((*ROLES, "source", "original_source"))
# A row number, a count or a score, which may differ between two exports of one row.
_BARE_NUMBER = re.compile(r"[A-Za-z#-]?[\d.,]*%?")
_FIELDS = ("authors", "year", "date", "journal", "volume", "issue", "pages", "type", "pmid", "url")
_NUMBER = re.compile(r"\d{1,9}")
# Not the `1)` that is left of `(Suppl. 1)`, nor Scopus's `2016-January`.
_VOLUME = re.compile(r"(?<!\d)\d{1,9}(?![\d)]|-[A-Za-z])")
_ISSUE = re.compile(r"(?i)(?:no\W*|第)?(\d{1,4})(?![\d/]|-[a-z])")
# Embase, through Ovid, may give an issue with the volume, and an article's number as the issue.
_UNPAGED = re.compile(r"\d+ (?:\((\d+)\) )?.*\(no pagination\)")
_PMID = re.compile(r"(?i)(?:pubmed|pmid)?\W*(\d{4,9})\b")
_PUBMED_LINK = re.compile(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/|&D=med\w*&(?:NEWS=N&)?AN=)(\d{4,9})\b"
)
_MEETING = re.compile(r"(?i)suppl|meeting ?abstr|\. ?conference\b|conference abstract|\[abstract|增刊")
_THESIS = re.compile(r"(?i)thes|dissertation|学位|硕士|博士")
_KEY_LETTERS = 16


def normal_doi(document: Document) -> str:
    return find_doi(as_text(document.metadata.get("doi"))).lower()


def particulars_of(document: Document) -> Particulars:
    """A table's own columns, such as a case number or a sender. They tell apart rows of the same wording."""
    cells = ((name, as_text(value)) for name, value in document.metadata.items() if name not in _USUAL)
    return tuple(sorted((name, cell) for name, cell in cells if not _BARE_NUMBER.fullmatch(cell)))


def particulars_differ(first: Particulars, second: Particulars) -> bool:
    """In a column that both have. Excel rewrites dates, so order and punctuation do not count."""
    others = dict(second)
    return any(_parts(cell) != _parts(others[name]) for name, cell in first if name in others)


def _parts(cell: str) -> list[str]:
    return sorted(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", cell.casefold()))


def _number(found: re.Match[str] | None) -> int | None:
    return int(found[found.re.groups]) or None if found else None


def _checksum(text: str) -> int:
    """Whatever its spacing. Splitting a long text into words would take several times as long."""
    encoded = text.replace("\xa0", "").replace("\u3000", "").encode(errors="replace")
    return crc32(encoded.translate(None, whitespace.encode()))


@dataclass(frozen=True)
class Citation:
    """The title of a `whole_file`, such as a PDF, is only a guess.

    Labels are left out. They are opinions about a work, and two people may label one work differently.
    So are the `particulars` of a publication, whose other columns describe the export more than the work.
    """

    title: str
    text: str
    doi: str = ""
    pmid: int | None = None
    authors: str = ""
    year: int | None = None
    day: tuple[int, ...] = ()
    journal: str = ""
    volume: int | None = None
    issue: int | None = None
    pages: PageRange | None = None
    from_meeting: bool = False
    is_thesis: bool = False
    whole_file: bool = False
    particulars: Particulars = ()
    source: object = field(default=None, compare=False)

    @classmethod
    def of(cls, document: Document, *, whole_file: bool = False) -> Self:
        metadata = document.metadata
        doi, source = normal_doi(document), metadata.get("source")
        if metadata.keys().isdisjoint(_FIELDS):
            own = () if doi else particulars_of(document)
            return cls(
                document.title, document.text, doi, whole_file=whole_file, particulars=own, source=source
            )
        authors, year, date, journal, volume, issue, pages, kind, pmid, url = (
            as_text(metadata.get(name, "")) for name in _FIELDS
        )
        if unpaged := _UNPAGED.match(volume):
            issue = unpaged[1] or ""
        place, published = read_pages(pages), doi or pmid or journal or (authors and year)
        meeting = _MEETING.search(f"{journal} {volume} {issue} {kind} {document.title[-30:]}")
        day = sorted(map(int, _NUMBER.findall(date)[:3]))
        return cls(
            document.title,
            document.text,
            doi,
            pmid=_number(_PMID.match(pmid) or _PUBMED_LINK.search(url)),
            authors=authors,
            year=_number(_NUMBER.search(year)),
            day=tuple(day) if len(day) == 3 and document.title else (),
            journal=journal,
            volume=_number(_VOLUME.search(volume)),
            issue=_number(_ISSUE.match(issue)),
            pages=place,
            from_meeting=bool(meeting or (place and place.are_of_abstracts)),
            is_thesis=bool(_THESIS.search(kind)),
            whole_file=whole_file,
            particulars=() if published else particulars_of(document),
            source=source,
        )

    @cached_property
    def letters(self) -> str:
        return normal_title(self.title)

    @property
    def has_team(self) -> bool:
        return is_team(self.authors)

    @property
    def is_printed(self) -> bool:
        """Whether it has the pages of a whole paper."""
        return bool(self.pages and not self.pages.are_shared)

    @property
    def keys(self) -> set[str]:
        """Two records are compared only if they share one of these."""
        title, text = self.letters, _checksum(self.text)
        author = "".join(surnames(self.authors.partition("\n")[0])[:1]) if self.authors else ""
        details = (author, self.year, self.day, self.journal, self.volume, self.issue, self.pages)
        # However many records share a title, the copies of one of them share this.
        keys = {f"text {text} {title} {[*filter(None, details), *self.particulars]}"}
        if title:
            keys.add(f"title {title}")
        if self.text and (self.whole_file or not title):
            keys.add(f"text {text}  []")
        if title and author:
            keys |= {f"opening {author} {title[:_KEY_LETTERS]}", f"ending {author} {title[-_KEY_LETTERS:]}"}
        if self.pages and (self.volume or author):
            keys.add(f"place {self.year} {self.volume or author} {self.pages.first}")
        if self.doi:
            keys.add(f"doi {self.doi}")
        if self.pmid:
            keys.add(f"pmid {self.pmid}")
        return keys
