"""What each field says about two records: True if it agrees, False if it differs, None if it cannot tell."""

import re
from functools import cached_property

from searchapp.duplicates import titles
from searchapp.duplicates.authors import same_authors, same_first_author
from searchapp.duplicates.citations import Citation
from searchapp.duplicates.journals import same_journal, same_pages
from searchapp.duplicates.texts import overlap, same_abstract, same_script, same_text, swap_particulars
from searchapp.duplicates.titles import TitleMatch
from searchapp.records import Document

# CNKI, and ISTIC for Wanfang, each register their own DOI for one paper.
_CHINESE_DOI = re.compile(r"10\.3969/|10\.\d+/(?:j\.(?:cnki|issn)|cma\.j|d\.cnki)")
_REISSUED = re.compile(
    r"(?i)\b(?:annual|yearbook|report|update|guidelines?|recommendations|standards|statistics|cochrane)\b"
    r"|报告|年报|年鉴|指南"
)
_PUNCTUATION = re.compile(r"[\W_]+")
# In UTF-8 bytes without spaces. Three short words or five Chinese characters, and about three times that.
_DISTINCTIVE_TITLE, _LONG_TITLE = 14, 40
_LONG_TEXT = 500  # bytes
_FRONT_PAGES = 20


def _equal(first: object, second: object) -> bool | None:
    return first == second if first and second else None


class CitationPair:
    """The costlier comparisons are made only when a rule asks for them."""

    def __init__(self, first: Citation, second: Citation) -> None:
        self.both = self.first, self.second = first, second
        self.pmid = _equal(first.pmid, second.pmid)
        self.year = _equal(first.year, second.year)
        self.years_apart = abs(first.year - second.year) if first.year and second.year else 0
        self.day = _equal(first.day, second.day)
        self.issue = _equal(first.issue, second.issue)
        self.pages = same_pages(first.pages, second.pages)
        self.journal = same_journal(first.journal, second.journal)
        self.any_volume = bool(first.volume or second.volume)
        self.any_meeting = first.from_meeting or second.from_meeting
        title_size = min(len(citation.letters.encode()) for citation in self.both)
        self.distinctive_title, self.long_title = title_size >= _DISTINCTIVE_TITLE, title_size >= _LONG_TITLE

    @cached_property
    def volume(self) -> bool | None:
        """The field may hold a year or a supplement's number: no journal doubles its volumes in a year."""
        if not (self.first.volume and self.second.volume):
            return None
        lower, higher = sorted((self.first.volume, self.second.volume))
        return None if self.year and self.journal and higher > 2 * lower + 2 else lower == higher

    @cached_property
    def doi(self) -> bool | None:
        """A DOI may be cut short. A paper may have one from its publisher and one from an archive, and a
        meeting's abstract its own and its supplement's.
        """
        dois = self.first.doi, self.second.doi
        shorter, longer = sorted((_PUNCTUATION.sub("", doi) for doi in dois), key=len)
        if not shorter or shorter == longer:
            return _equal(shorter, longer)
        two_registrants = len({doi.partition("/")[0] for doi in dois}) == 2
        if two_registrants and any(map(_CHINESE_DOI.match, dois)):
            return None
        if self.own_pages and (two_registrants or longer.startswith(shorter)):
            return None
        all_else = self.pages and self.year and self.journal and self.same_title and self.authors
        return None if all_else and self.long_title and self.same_abstract and not self.reissued else False

    @cached_property
    def authors(self) -> bool | None:
        return same_authors(self.first.authors, self.second.authors)

    @property
    def first_author(self) -> bool:
        return same_first_author(self.first.authors, self.second.authors)

    @property
    def teams(self) -> bool:
        return self.first.has_team and self.second.has_team

    @cached_property
    def title(self) -> TitleMatch | None:
        """None if one has no title, or if they are in different scripts."""
        first, second = self.both
        if titles.opposite_signs(first.title, second.title):
            return TitleMatch.RENUMBERED
        if first.letters and second.letters:
            same = first.letters == second.letters
            return TitleMatch.EQUAL if same else titles.match_titles(first.title, second.title)
        if not (first.title and second.title):
            return None
        same = titles.title_words(first.title) == titles.title_words(second.title)
        return TitleMatch.EQUAL if same else TitleMatch.UNLIKE

    def title_at_least(self, least: TitleMatch) -> bool:
        return self.title is not None and self.title >= least

    @property
    def same_title(self) -> bool:
        return self.title_at_least(TitleMatch.RESPELLED)

    @property
    def similar_title(self) -> bool:
        return self.title_at_least(TitleMatch.SIMILAR)

    @property
    def title_fits(self) -> bool:
        """Whether the titles are similar, or cannot be compared."""
        return self.title is None or self.similar_title

    @property
    def same_page(self) -> bool:
        """Whether both start on one page of one issue."""
        return bool(self.pages and self.volume and self.issue is not False)

    @property
    def late_page(self) -> bool:
        """Whether both start on one page, and not on one of the first, as so many works do."""
        return bool(self.pages and self.first.pages and self.first.pages.first > _FRONT_PAGES)

    @property
    def any_printed(self) -> bool:
        """Whether one is a whole paper in a journal, so that its DOI is its own."""
        return any(each.is_printed and each.volume and not each.from_meeting for each in self.both)

    @cached_property
    def own_pages(self) -> bool:
        """Whether they also run on from that page, too far for another work to start on it."""
        ranges = [citation.pages for citation in self.both if citation.pages]
        runs_on = any(not pages.are_shared and not pages.are_own_count for pages in ranges)
        if not (self.pages and runs_on):
            return False
        same_range = self.first.pages == self.second.pages
        if self.volume is None:  # as in proceedings
            return bool(same_range and self.year and self.authors and self.issue is not False)
        return bool(self.same_page and (self.journal or same_range))

    @property
    def bare_notice(self) -> bool:
        """Whether both are errata or replies, and one is called just that."""
        bare = not (self.first.letters and self.second.letters)
        return bare and all(titles.is_notice(citation.title) for citation in self.both)

    @property
    def reissued(self) -> bool:
        """Whether this is a kind of work that comes out again under the same title."""
        return any(_REISSUED.search(f"{citation.title} {citation.journal}") for citation in self.both)

    @property
    def long_texts(self) -> bool:
        return all(len(each.text[:_LONG_TEXT].encode(errors="ignore")) >= _LONG_TEXT for each in self.both)

    @cached_property
    def same_text(self) -> bool:
        return bool(self.first.text.strip()) and same_text(self.first.text, self.second.text)

    @cached_property
    def same_abstract(self) -> bool:
        return self.same_text or bool(self.text and same_abstract(self.first.text, self.second.text))

    @property
    def own_abstract(self) -> bool:
        """The same abstract, and no stock text that other works have too, such as a book's blurb."""
        translated = titles.is_foreign(self.first.title) or titles.is_foreign(self.second.title)
        return (self.title_fits or (self.title == TitleMatch.UNLIKE and translated)) and self.same_abstract

    @cached_property
    def overlap(self) -> tuple[float, float]:
        return (1, 1) if self.same_text else overlap(self.first.text, self.second.text)

    @cached_property
    def one_template(self) -> bool:
        alike = self.both_have_texts and self.overlap[0] >= 0.7 and not self.same_abstract
        return alike and swap_particulars(self.first.text, self.second.text)

    @property
    def near_copies(self) -> bool:
        """Whether most of each text is in the other, and not because they were made from one template."""
        return self.overlap[1] >= 0.7 and not self.one_template

    @cached_property
    def both_have_texts(self) -> bool:
        """In one script, so that they can be compared."""
        return bool(self.first.text and self.second.text) and same_script(self.first.text, self.second.text)

    @cached_property
    def text(self) -> bool | None:
        if not self.both_have_texts:
            return None
        return self.overlap[0] >= 0.8 or (None if self.overlap[0] >= 0.5 else False)


def contradict(first: Document, second: Document) -> bool:
    """Whether their identifiers, authors, years or volumes show them to be different works."""
    pair = CitationPair(Citation.of(first), Citation.of(second))
    return pair.years_apart > 1 or False in (pair.doi, pair.pmid, pair.volume, pair.authors)
