"""What each field says about two records: True if it agrees, False if it differs, None if it cannot tell."""

import re
from functools import cached_property, lru_cache

from searchapp.duplicates.citations import Citation, Pages
from searchapp.duplicates.texts import overlap, same_script, same_words, words
from searchapp.duplicates.titles import Wording, wording
from searchapp.records import Document

_JOURNAL_PARTS = re.compile(r"(?i)[:=(\[/]| - |\.\s*(?=conference)")
_JOURNAL_FILLERS = frozenset(["the", "of", "and", "for", "in", "on", "de", "la", "et", "fur", "und", "s"])
# CNKI, and ISTIC for Wanfang, each register their own DOI for one paper.
_CHINESE_DOI = re.compile(r"10\.3969/|10\.\d+/(?:j\.(?:cnki|issn)|cma\.j|d\.cnki)")


def _equal(first: object, second: object) -> bool | None:
    return first == second if first and second else None


def _authors(first: Citation, second: Citation) -> bool | None:
    if not (first.names and second.names and same_script(first.authors, second.authors)):
        return None
    one, other = set(first.names), set(second.names)
    shared = len(one & other)
    return shared >= min(len(one), len(other)) / 2 or (None if shared else False)


@lru_cache(maxsize=4096)
def _journal_names(journal: str) -> list[list[str]]:
    names = (
        [w for w in words(part) if w not in _JOURNAL_FILLERS]
        for part in (journal, *_JOURNAL_PARTS.split(journal))
    )
    return [name for name in names if name]


def _abbreviates(short: list[str], full: list[str]) -> bool:
    if short == ["".join(word[0] for word in full)]:
        return True
    return len(short) == len(full) and all(
        b.startswith(a) or a.startswith(b) for a, b in zip(short, full, strict=True)
    )


def _journals(first: str, second: str) -> bool | None:
    ones, others = _journal_names(first), _journal_names(second)
    if not (ones and others and same_script(first, second)):
        return None
    return any(_abbreviates(a, b) or _abbreviates(b, a) for a in ones for b in others)


def _pages(first: Pages | None, second: Pages | None) -> bool | None:
    if not (first and second):
        return None
    return first.first == second.first


class Evidence:
    def __init__(self, first: Citation, second: Citation) -> None:
        self.first, self.second = first, second
        self.pmid = _equal(first.pmid, second.pmid)
        self.doi = _equal(first.doi, second.doi)
        if self.doi is False and (_CHINESE_DOI.match(first.doi) or _CHINESE_DOI.match(second.doi)):
            self.doi = None if first.doi.split("/")[0] != second.doi.split("/")[0] else False
        self.authors = _authors(first, second)
        self.year = _equal(first.year, second.year)
        self.years_apart = abs(first.year - second.year) if first.year and second.year else 0
        self.journal = _journals(first.journal, second.journal)
        self.volume = _equal(first.volume, second.volume)
        self.issue = _equal(first.issue, second.issue)
        self.pages = _pages(first.pages, second.pages)
        self.label = _equal(first.label, second.label)

    @cached_property
    def title(self) -> Wording | None:
        if not (self.first.letters and self.second.letters):
            return None
        equal = self.first.letters == self.second.letters
        return Wording.EQUAL if equal else wording(self.first.title, self.second.title)

    @cached_property
    def same_text(self) -> bool:
        return bool(self.first.text) and same_words(self.first.text, self.second.text)

    @cached_property
    def text(self) -> bool | None:
        texts = self.first.text, self.second.text
        if not (all(texts) and same_script(*texts)):
            return None
        shared = 1 if self.same_text else overlap(*texts)[0]
        return shared >= 0.8 or (None if shared >= 0.5 else False)


def contradict(first: Document, second: Document) -> bool:
    """Whether their identifiers, authors, years or volumes show them to be different works."""
    found = Evidence(Citation.of(first), Citation.of(second))
    return found.years_apart > 1 or False in (found.doi, found.pmid, found.volume, found.authors)
