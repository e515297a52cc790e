"""Which record a PDF is.

A paper prints the titles and DOIs of others, even on its first page, so finding one there proves nothing.
A title counts when it is set as a heading, and a DOI when it stands by itself.
"""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from rapidfuzz import fuzz

from searchapp.duplicates import Citation, normal_title
from searchapp.duplicates.authors import surnames
from searchapp.duplicates.texts import same_script, words
from searchapp.duplicates.titles import is_notice, title_words
from searchapp.formats import layout
from searchapp.formats.fields import find_doi
from searchapp.formats.pdf_pages import Front
from searchapp.text.folding import fold

MOST_SUGGESTIONS = 3
_ALIKE = 75  # percent
# In bytes of UTF-8, so that a Chinese character counts as three letters.
_SHORT_TITLE = 20  # a shorter one may be any heading
_LONG_TITLE = 50  # other authors may well have chosen a shorter one too
_TITLE_LINES = 6
_TEX_LIGATURES = dict(enumerate(["ff", "fi", "fl", "ffi", "ffl"], 0x1B))  # as its bitmap fonts code them
_FOOTNOTE = re.compile(r"(?<=[^\W\d])\d$|[*∗＊†‡☆①②]")
_REFERENCES = re.compile(r"\W*(?:references?|bibliography|literature cited|参考文献|上接第.*)\W*")
# Chinese journals print it after the article's other numbers.
_LONE_DOI = re.compile(
    r"(?:.*(?:分类号|文章编号).*?)?(?:doi号?:?)?(?:https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/\S+"
)
_SUPPLEMENT = re.compile(
    r"""(?ix) \W* (?:online\ |electronic\ )?
    (?: supplement(?:ary|al)?\ (?:online|material|information|appendi|data|table|figure|file|method|to\b)
      | supporting\ information | appendix\b | peer\ review\ (?:file|history)
      | (?:study\ |trial\ )? protocol\b | (?:correction|supplement) \W*$ | 补充材料 | 附\s*录 )"""
)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


class Doubt(StrEnum):
    """Why a PDF was not attached to a record that it may belong to. The slightest comes first."""

    HAS_ANOTHER = "has_another"
    SEVERAL_FIT = "several_fit"
    DETAILS_DIFFER = "details_differ"
    SUPPLEMENT = "supplement"
    SIMILAR_TITLE = "similar_title"
    FILE_NAME = "file_name"
    ONLY_MENTIONED = "only_mentioned"


class Fit(NamedTuple):
    """It is sure if there is no `doubt`. `likeness` is that of the titles, in percent."""

    doubt: Doubt | None
    by_doi: bool
    likeness: float

    @property
    def order(self) -> tuple[int, bool, float]:
        return [None, *Doubt].index(self.doubt), not self.by_doi, -self.likeness


class Match(NamedTuple):
    """The `work` that a PDF surely is, or else the likeliest, each with the doubt about it."""

    work: str | None
    suggestions: dict[str, Doubt]


_record_title = lru_cache(maxsize=4096)(normal_title)


def _letters(text: str) -> str:
    return "".join(title_words(text))


def _spellings(lines: Sequence[layout.Line]) -> set[str]:
    """As a title, with and without a footnote's sign."""
    text = layout.mended(" ".join(line.text.translate(_TEX_LIGATURES).strip() for line in lines))
    return {normal_title(text), normal_title(_FOOTNOTE.sub("", text))} - {""}


def _accompanies(heading: str) -> bool:
    """It is that of an appendix, an erratum or a reply, which repeats the title of its paper."""
    return is_notice(heading) or bool(_SUPPLEMENT.match(heading))


class Paper:
    """What a PDF says about itself."""

    def __init__(self, front: Front, file_name: str) -> None:
        self._lines = [line for line in front.lines if line.text.strip()]
        self._body = median([line.size for line in self._lines for _ in line.text] or [0])
        self._heading = layout.largest_heading(self._lines)
        self._page = fold(layout.mended("\n".join(line.text for line in self._lines)))
        self._unspaced = [fold(line.text).replace(" ", "") for line in self._lines]
        self._dois = set(map(find_doi, self._unspaced)) - {""}
        self._front = _letters(front.text)
        self._stated_doi = find_doi(front.properties.get("Subject", "")).lower()
        self._file_name = _letters(file_name.rpartition("/")[2].lower().removesuffix(".pdf"))
        self._stated_title = _letters(front.properties.get("Title", ""))

    def _is_large(self, line: layout.Line) -> bool:
        return line.size > 1.05 * self._body

    @cached_property
    def _large_blocks(self) -> dict[int, list[layout.Line]]:
        """Neighbouring lines in one size of large type, by the place of the first."""
        blocks = layout.by_size(self._lines)
        starts = accumulate(map(len, blocks), initial=0)
        return {
            start: block for start, block in zip(starts, blocks, strict=False) if self._is_large(block[0])
        }

    @cached_property
    def _large_print(self) -> set[str]:
        return set().union(*map(_spellings, self._large_blocks.values())) or self._titles

    @cached_property
    def _headings(self) -> set[str]:
        """Each of those blocks, alone and with the lines after it, which may be its subtitle."""
        return {
            spelling
            for start, block in self._large_blocks.items()
            for count in range(len(block), _TITLE_LINES + 1)
            for spelling in _spellings(self._lines[start : start + count])
        }

    @cached_property
    def _titles(self) -> set[str]:
        """The headings that begin with the largest. A manuscript in one size of type opens with its title."""
        if largest := _letters(self._heading):
            return {largest, *(heading for heading in self._headings if heading.startswith(largest))}
        return {spelling for count in (1, 2, 3) for spelling in _spellings(self._lines[:count])}

    @cached_property
    def _own_doi(self) -> str:
        """The one that the file states, or else the page's only one, if it has a line to itself."""
        if self._stated_doi or any(map(_REFERENCES.fullmatch, self._unspaced)):
            return self._stated_doi
        lone = min(map(find_doi, filter(_LONE_DOI.fullmatch, self._unspaced)), key=len, default="")
        return lone if all(doi.startswith(lone) for doi in self._dois) else ""

    @cached_property
    def _is_supplement(self) -> bool:
        prominent = [*self._lines[:_TITLE_LINES], *filter(self._is_large, self._lines)]
        return any(_accompanies(line.text) for line in prominent)

    def _prints(self, doi: str) -> bool:
        """Perhaps across two lines, but not as the start of a longer one."""
        if not doi or doi not in "".join(self._unspaced):
            return False
        return bool(re.search(r"\s*".join(map(re.escape, doi)) + r"(?![-./]?[a-z\d])", self._page))

    def _names(self, authors: str) -> bool:
        """Most of the first few. A short name must be a whole word, since `Li` is in many."""
        found, names = words(self._page), surnames(authors)[:4]
        whole = {word.rstrip("0123456789") for word in found}
        named = sum(name in (whole if len(name.encode()) < 4 else "".join(found)) for name in names)
        return 2 * named >= len(names) > 0

    def _contradicts(self, record: Citation, title: str) -> bool:
        """As a namesake would, or another version of the work."""
        if record.doi and (self._stated_doi or self._dois):
            return True
        years = set(map(int, _YEAR.findall(self._page)))
        if record.year and years and years.isdisjoint(range(record.year - 1, record.year + 2)):
            return True
        enough = _LONG_TITLE if record.authors else _SHORT_TITLE
        return len(title.encode()) < enough and not self._names(record.authors)

    def _bears_other_title(self, record: Citation, likeness: float) -> bool:
        """A database may give the title in translation. One that is printed small is being cited."""
        title = _record_title(record.title)
        unlike = self._heading and same_script(self._heading, record.title)
        return bool(title and likeness < _ALIKE and (unlike or title in self._front))

    def fit(self, record: Citation) -> Fit | None:
        title = _record_title(record.title)
        by_doi = bool(record.doi) and (record.doi == self._stated_doi or self._prints(record.doi))
        likeness = max((fuzz.ratio(title, heading) for heading in self._large_print), default=0)
        headed = title in self._headings and (by_doi or self._names(record.authors))
        owned = by_doi and record.doi == self._own_doi
        if not (title in self._titles or headed or (owned and not self._bears_other_title(record, likeness))):
            doubt = self._resemblance(record, title, likeness, by_doi=by_doi)
            return Fit(doubt, by_doi, likeness) if doubt else None
        if self._is_supplement and not (_accompanies(record.title) or "protocol" in title):
            return Fit(Doubt.SUPPLEMENT, by_doi, likeness)
        differs = self._stated_doi not in ("", record.doi) if by_doi else self._contradicts(record, title)
        return Fit(Doubt.DETAILS_DIFFER if differs else None, by_doi, likeness)

    def _resemblance(self, record: Citation, title: str, likeness: float, *, by_doi: bool) -> Doubt | None:
        def resembles(text: str) -> bool:
            """Either may be cut short."""
            shorter = min(len(text.encode()), len(title.encode()))
            return shorter >= _SHORT_TITLE and fuzz.partial_ratio(title, text, score_cutoff=90) > 0

        if likeness >= _ALIKE or resembles(_letters(self._heading)) or resembles(self._stated_title):
            return Doubt.SIMILAR_TITLE
        name, doi = self._file_name, _letters(record.doi)
        if resembles(name) or (title and title == name) or (doi and doi in name):
            return Doubt.FILE_NAME
        mentioned = len(title.encode()) >= _SHORT_TITLE and _letters(record.title) in self._front
        return Doubt.ONLY_MENTIONED if by_doi or mentioned else None

    def match(self, works: Mapping[str, Sequence[Citation]]) -> Match:
        """Each work is given as its records. Of several that fit, a DOI may single out one."""
        found = ((work, fit) for work, records in works.items() for fit in map(self.fit, records) if fit)
        fits: dict[str, Fit] = {}
        for work, fit in sorted(found, key=lambda pair: pair[1].order):
            fits.setdefault(work, fit)
        sure = [work for work, fit in fits.items() if not fit.doubt]
        if len(sure := [work for work in sure if fits[work].by_doi] or sure) == 1:
            return Match(sure[0], {})
        likeliest = list(fits)[:MOST_SUGGESTIONS]
        return Match(None, {work: fits[work].doubt or Doubt.SEVERAL_FIT for work in likeliest})
