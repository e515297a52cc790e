"""Page numbers, however each database writes them."""

import re
from typing import NamedTuple

from searchapp.text.folding import fold

_RANGE = re.compile(
    r"(?:\d(?=s\d))?([a-z]*)[ -]?(\d{1,9})([a-z]?)(?:\.e\d+)?(?:\s*[-—~]+\s*(?:\d?[a-z]+)?(\d{1,9}))?"
)
# A spreadsheet turns `3-12` into a date, and a long article number into `2.05E+15`.
_SPOILED = re.compile(
    r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|月|\d+/\d+/\d+|^\d{4}-\d\d-\d\d|e\+\d"
)
_LONGEST_PAPER, _LONGEST_COUNT = 100, 40


class Pages(NamedTuple):
    """`series` is the `s` of a supplement's `S34` or `34S`, or the `e` of an article number."""

    series: str
    first: int
    last: int

    @property
    def are_shared(self) -> bool:
        """Abstracts and letters share a page or two, and a whole supplement may be cited for one of them."""
        return not 2 <= self.last - self.first < _LONGEST_PAPER

    @property
    def are_of_abstracts(self) -> bool:
        return self.series in ("s", "a") and self.are_shared

    @property
    def are_own_count(self) -> bool:
        """A paper that is only online, or not yet in an issue, counts its pages from 1."""
        return self.first == 1 and not self.series


def read_pages(text: str) -> Pages | None:
    if not text or _SPOILED.search(text := fold(text[:100])) or not (found := _RANGE.search(text)):
        return None
    first, last = found[2], found[4] or found[2]
    series = (found[1] or found[3]).strip("p")
    return Pages(series, int(first), int(first[: -len(last)] + last))  # `201-9` ends at 209


def _count_and_article_number(count: Pages, number: Pages) -> bool:
    """For a paper that has a number in place of pages, Web of Science gives how many pages it has."""
    if count.series or count.first != count.last or number.first != number.last:
        return False
    return count.first <= _LONGEST_COUNT and (number.series in ("e", "cd") or number.first >= 1000)


def same_pages(first: Pages | None, second: Pages | None) -> bool | None:
    if not (first and second):
        return None
    if first.are_own_count or second.are_own_count:
        return first == second or None
    if first.first == second.first:
        return True
    if _count_and_article_number(first, second) or _count_and_article_number(second, first):
        return None
    if first.series != second.series:
        return False
    # Two papers share a page at most. If these share more, or end together, one number is wrong.
    overlapping = min(first.last, second.last) > max(first.first, second.first)
    end_together = first.last == second.last and first.last not in (first.first, second.first)
    return None if overlapping or end_together else False
