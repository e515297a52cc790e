"""Where a work was published: a journal's name and a range of pages, however each database writes them."""

import re
from functools import lru_cache
from typing import NamedTuple

from searchapp.duplicates.texts import same_script, words
from searchapp.text.folding import fold

# A subtitle, a place, a medium, a meeting or a volume may follow the name.
_AFTER_NAME = re.compile(r"(?i)[:(\[/]| - |\.\s*(?:conference|\d)")
_TRANSLATION = re.compile(r"=| / |\[(?=[^\]]*[Jj]ournal)")
_FILLER = re.compile(
    r"the|of|and|for|in|on|de[rs]?|d[aiu]?|l[ae]|y|et|fu?r|und|na|proc|proceedings|annual|suppl\w*|\d\w*"
)
_COMPARED_CHARACTERS = 300
_RANGE = re.compile(
    r"(?:\d(?=s\d))?([a-z]*)[ -]?(\d{1,9})([a-z]?)(?:\.e\d+)?(?:\s*[-—~]+\s*(?:\d?[a-z]+)?(\d{1,9}))?"
)
# A spreadsheet turns `3-12` into a date, and a long article number into `2.05E+15`.
_SPOILED = re.compile(
    r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|月|\d+/\d+/\d+|^\d{4}-\d\d-\d\d|e\+\d"
)
_LONGEST_PAPER, _LONGEST_COUNT = 100, 40


def _names(journal: str) -> list[list[str]]:
    """MEDLINE gives a journal's name in each of its languages. A `?` is a letter that was lost."""
    parts = _TRANSLATION.split(journal[:_COMPARED_CHARACTERS].replace("'", "").replace("?", ""))
    names = (
        [word for word in words(name) if not _FILLER.fullmatch(word)]
        for part in parts
        for name in {part, part.replace("-", ""), _AFTER_NAME.split(part)[0]}
    )
    return [name for name in names if name]


def _abbreviates(short: str, word: str) -> bool:
    """By its opening, as `Cardiol` does, or by some of its letters, as `Natl` does."""
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _is_form_of(short: list[str], full: list[str]) -> bool:
    if "".join(short) in ("".join(full), "".join(word[0] for word in full)):
        return True
    # `J Trauma` may go on, and a conference's name may follow its sponsor's. `Cancer` is a whole name.
    spare = len(full) - len(short)
    if spare < 0 or (spare and len(short) == 1):
        return False
    starts = range(spare + 1 if len(short) > 2 else 1)
    return any(all(map(_abbreviates, short, full[start:])) for start in starts)


@lru_cache(maxsize=4096)
def same_journal(first: str, second: str) -> bool | None:
    ones, others = _names(first), _names(second)
    if not (ones and others and same_script(first, second)):
        return None
    return any(_is_form_of(one, other) or _is_form_of(other, one) for one in ones for other in others)


class PageRange(NamedTuple):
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


def read_pages(text: str) -> PageRange | None:
    if not text or _SPOILED.search(text := fold(text[:100])) or not (found := _RANGE.search(text)):
        return None
    first, last = found[2], found[4] or found[2]
    series = (found[1] or found[3]).strip("p")
    return PageRange(series, int(first), int(first[: -len(last)] + last))  # `201-9` ends at 209


def _count_and_article_number(count: PageRange, number: PageRange) -> bool:
    """For a paper that has a number in place of pages, Web of Science gives how many pages it has."""
    if count.series or count.first != count.last or number.first != number.last:
        return False
    return count.first <= _LONGEST_COUNT and (number.series in ("e", "cd") or number.first >= 1000)


def same_pages(first: PageRange | None, second: PageRange | None) -> bool | None:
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
