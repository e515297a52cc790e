"""When two records are the same work. The rules are asked in order, and the first that answers decides.

A field of a pair is True if it agrees, False if it differs, and None if it cannot tell. So
`pair.doi is False` means two DOIs, while `not pair.doi` also holds where one is missing.
"""

from enum import IntEnum

from searchapp.duplicates.citations import Citation, particulars_differ
from searchapp.duplicates.pairs import CitationPair
from searchapp.duplicates.titles import TitleMatch, is_notice, may_be_translations


class Likeness(IntEnum):
    DIFFERENT = 0  # something shows them to be two works
    UNKNOWN = 1
    POSSIBLE = 2  # for the user to decide
    LIKELY = 3  # one work, unless either fits another work as well
    SAME = 4


DIFFERENT, UNKNOWN, POSSIBLE, LIKELY, SAME = Likeness
RENUMBERED, UNLIKE, SIMILAR, EXTENDED, RESPELLED, EQUAL = TitleMatch


# Rules for records that point to one thing: by their contents, an identifier or a page.


def copies(pair: CitationPair) -> Likeness | None:
    """Records that are alike in everything are one work, if they say enough to name one."""
    return SAME if pair.first == pair.second and (pair.same_text or pair.distinctive_title) else None


def whole_files(pair: CitationPair) -> Likeness | None:
    """Two leases differ in one name, so a whole file must match throughout. Its title is only a guess."""
    if pair.first.whole_file and pair.second.whole_file:
        return SAME if pair.same_text else POSSIBLE if pair.near_copies else DIFFERENT
    if not (pair.first.whole_file or pair.second.whole_file):
        return None
    if pair.same_text and (pair.same_title or pair.title is None):
        return SAME
    return POSSIBLE if pair.same_title and pair.distinctive_title and pair.text is not False else UNKNOWN


def other_particulars(pair: CitationPair) -> Likeness | None:
    """Rulings, letters and archived volumes repeat a title and a formula, under other names and numbers."""
    differ = particulars_differ(pair.first.particulars, pair.second.particulars)
    if not differ or (pair.long_title and pair.long_texts):
        return None
    titled = pair.same_title and pair.distinctive_title
    if pair.both_have_texts:
        return POSSIBLE if pair.same_abstract and (titled or pair.long_texts) else DIFFERENT
    return POSSIBLE if titled and pair.day is not False else DIFFERENT


def pubmed_ids(pair: CitationPair) -> Likeness | None:
    """PubMed gives each work one id, and each id to one work. Only a slip in a table gives it to another."""
    if pair.pmid is None:
        return None
    if not pair.pmid:
        return DIFFERENT
    return SAME if pair.title_fits or pair.authors or pair.text else POSSIBLE


def notices(pair: CitationPair) -> Likeness | None:
    """An erratum or a reply repeats another work's title. On its own page, it may go by that title alone."""
    if is_notice(pair.first.title) == is_notice(pair.second.title):
        return None
    if not (pair.authors and (pair.doi or pair.same_page)) or pair.pages is False:
        return DIFFERENT
    return POSSIBLE if pair.own_pages or not pair.same_page else None


def two_dois(pair: CitationPair) -> Likeness | None:
    """Different DOIs name different works. If all else agrees, one of them may be a mistake."""
    if pair.doi is not False:
        return None
    return POSSIBLE if pair.same_page and pair.same_title and pair.authors else DIFFERENT


def one_doi(pair: CitationPair) -> Likeness | None:
    """A supplement's abstracts, a book's chapters and a page of letters share a DOI, so more must agree."""
    if not pair.doi or pair.title == RENUMBERED:
        return None
    if pair.same_title and (pair.long_title or pair.text):
        two_letters = pair.authors is False and not pair.text
        return POSSIBLE if two_letters or (pair.pages is False and pair.text is False) else SAME
    if pair.authors is False or (False in (pair.volume, pair.issue, pair.pages) and not pair.text):
        return POSSIBLE if pair.same_title and pair.distinctive_title else DIFFERENT
    if pair.same_title or pair.own_abstract:
        return SAME
    if pair.text is False:
        return None
    if pair.title == EXTENDED and (pair.text or (pair.authors and (pair.long_title or pair.volume))):
        return SAME
    retitled = pair.title == SIMILAR and pair.authors and pair.any_printed
    return LIKELY if pair.title is None or retitled else None


def one_page_range(pair: CitationPair) -> Likeness | None:
    """Only one paper starts on a page and runs on from it, however its title is reworded or cut short."""
    if not pair.own_pages or pair.title == RENUMBERED or (pair.same_title and not pair.distinctive_title):
        return None
    if pair.title_at_least(EXTENDED):
        return POSSIBLE if pair.authors is False and not pair.text else SAME
    if pair.authors is False or pair.years_apart > 1:
        return DIFFERENT
    if pair.title == SIMILAR:
        return POSSIBLE if pair.text is False else SAME
    return None


def translations(pair: CitationPair) -> Likeness | None:
    """On such pages, titles that are not alike may be one title in two languages, or translated twice."""
    if not (pair.own_pages and (pair.volume or pair.journal) and pair.title in (None, UNLIKE)):
        return None
    if not (pair.authors or pair.journal or (pair.journal is None and pair.issue and pair.year)):
        return UNKNOWN
    same_range = pair.first.pages == pair.second.pages
    agree = (pair.authors and pair.text is not False) or (same_range and (pair.authors or pair.journal))
    titled = pair.first.letters and pair.second.letters
    translated = pair.own_abstract or (titled and may_be_translations(pair.first.title, pair.second.title))
    return SAME if agree and translated and not pair.any_meeting else POSSIBLE


def other_authors(pair: CitationPair) -> Likeness | None:
    """Different people write under one title."""
    if pair.authors is not False:
        return None
    all_else = pair.same_title and pair.long_title and (pair.same_page or pair.same_abstract)
    return POSSIBLE if all_else else DIFFERENT


def one_page(pair: CitationPair) -> Likeness | None:
    """A page can hold several abstracts by one team, so the titles or the abstracts must agree as well."""
    one_volume = (pair.journal and pair.year) or (pair.volume and (pair.journal or pair.year is not False))
    if not (pair.pages and one_volume):
        return None
    if False in (pair.volume, pair.issue):
        misprint = (pair.long_title and pair.late_page) or (pair.authors and pair.own_abstract)
        if not misprint:
            return None  # a column is on the same page of every issue
    if pair.years_apart > 1 or (pair.year is False and pair.reissued):
        return POSSIBLE if pair.same_title else DIFFERENT
    if (pair.same_title and not pair.distinctive_title) or pair.bare_notice:
        one_column = pair.same_text or (pair.authors and (pair.issue or pair.late_page))
        return SAME if one_column and pair.journal is not False else UNKNOWN
    if pair.same_title:
        return SAME if pair.authors or not (pair.text is False or pair.one_template) else POSSIBLE
    if pair.text is False:
        return DIFFERENT
    if pair.authors and (pair.own_abstract or pair.title == EXTENDED):
        return SAME
    if pair.authors and pair.title == SIMILAR and pair.text:
        return LIKELY
    return POSSIBLE if pair.similar_title or (pair.authors and pair.title != UNLIKE) else None


# Rules for records with no identifier or page in common, which only their titles bring together.


def other_titles(pair: CitationPair) -> Likeness | None:
    """With no page in common, titles may differ only if the authors, the journal and more agree."""
    if pair.title is None or pair.same_title:
        return None
    elsewhere = False in (pair.volume, pair.issue, pair.pages) or pair.years_apart > 1
    if pair.title == RENUMBERED or elsewhere or pair.text is False:
        return DIFFERENT
    if pair.authors and pair.journal and pair.year is not False:
        subtitled = pair.title == EXTENDED and pair.long_title and pair.volume and pair.issue
        if pair.own_abstract or (subtitled and pair.first.from_meeting == pair.second.from_meeting):
            return LIKELY
    if pair.doi:
        return POSSIBLE if pair.similar_title or (pair.authors and pair.volume) else DIFFERENT
    close = pair.authors and (pair.similar_title or pair.own_abstract)
    return POSSIBLE if close and False not in (pair.journal, pair.year) else DIFFERENT


def other_volumes_or_pages(pair: CitationPair) -> Likeness | None:
    """A team gives one title to a meeting's abstract, the paper, its reprint and its update."""
    other_day = pair.day is False and not (pair.any_volume or pair.same_abstract)  # of a newspaper's column
    if pair.years_apart > 1 or pair.volume is False or other_day:
        return DIFFERENT
    doubtful = pair.same_title and pair.long_title and pair.authors
    if False in (pair.issue, pair.pages):
        one_year = pair.year and pair.journal and pair.same_abstract
        one_volume = one_year or (pair.volume and pair.journal is not False)
        if not (doubtful and one_volume and (pair.first.pages or pair.second.pages or pair.text)):
            return DIFFERENT
        return LIKELY if pair.same_abstract and (pair.issue or pair.pages is None) else POSSIBLE
    if pair.journal is False and not (pair.volume and pair.issue) and not (pair.late_page and pair.year):
        return POSSIBLE if doubtful else DIFFERENT
    return None


def other_forms(pair: CitationPair) -> Likeness | None:
    """A thesis or a meeting's abstract is not the paper that comes of it."""
    for one, other in (pair.both, pair.both[::-1]):
        ahead_of_print = other.journal and not other.volume and not pair.same_abstract
        thesis = one.is_thesis and other.journal and not other.is_thesis
        if thesis or (one.from_meeting and not other.from_meeting and (other.is_printed or ahead_of_print)):
            return POSSIBLE if pair.same_title and pair.text is not False else DIFFERENT
    return None


def no_titles(pair: CitationPair) -> Likeness | None:
    """Without a title that means something, only the same text shows one work."""
    if pair.same_title and pair.first.letters:
        return None
    if pair.same_text and pair.year is not False:
        return SAME if pair.same_title or pair.first.title == pair.second.title else LIKELY
    return DIFFERENT if pair.text is False else UNKNOWN


def templates(pair: CitationPair) -> Likeness | None:
    """Contracts, notices and bulletins repeat a title and a text, and differ in a name or a number."""
    if (pair.authors and pair.any_volume) or not pair.one_template:
        return None
    return POSSIBLE if pair.teams else DIFFERENT


def one_title_and_authors(pair: CitationPair) -> Likeness | None:
    """A paper may be dated a year apart online and in print, but so is next year's edition of a report."""
    if not (pair.authors and (pair.first.journal or pair.second.journal)):
        return None
    if pair.both_have_texts and not pair.text:
        return POSSIBLE if pair.long_title or pair.text is None else DIFFERENT
    # One author's thesis may bear the title of the team's paper.
    same_people = pair.first_author and (pair.text or pair.first.has_team == pair.second.has_team)
    if not (same_people or pair.volume or pair.same_abstract or (pair.journal and pair.year)):
        return POSSIBLE
    if pair.year is False:
        # If only the later has a volume, the earlier may as well be a meeting's abstract.
        alike = pair.journal and pair.long_title and pair.first.volume == pair.second.volume
        if pair.reissued or pair.any_meeting or not (pair.text or (alike and (pair.teams or pair.volume))):
            return POSSIBLE
    return LIKELY if pair.distinctive_title or pair.text or (pair.journal and pair.year) else POSSIBLE


def one_title_and_text(pair: CitationPair) -> Likeness | None:
    """Versions and replies repeat most of a text, so with little else to go by, all must agree."""
    if not pair.both_have_texts:
        return None
    if pair.same_abstract:
        return LIKELY if pair.year is False else SAME
    if pair.text is False:
        return DIFFERENT
    one_team = pair.authors and pair.teams and not pair.reissued
    if pair.text and pair.year and pair.long_title and (pair.volume or one_team):
        return LIKELY
    return POSSIBLE if pair.authors or (pair.near_copies and not is_notice(pair.first.title)) else UNKNOWN


def one_title(pair: CitationPair) -> Likeness:
    """A title alone is weak evidence. In one file, the record without an abstract is often a letter."""
    if pair.year is False:
        return POSSIBLE if pair.authors else DIFFERENT
    translated = pair.first.text and pair.second.text  # they would have been compared, if in one script
    if pair.authors:
        return LIKELY if pair.first_author and not translated else POSSIBLE
    if not pair.distinctive_title or (is_notice(pair.first.title) and not pair.volume):
        return UNKNOWN
    in_one_file = pair.first.source is not None and pair.first.source == pair.second.source
    # Such a title as `Colorectal cancer`, with nothing to back it.
    common = not (pair.long_title or pair.year or pair.journal or pair.first_author)
    any_text = pair.first.text or pair.second.text
    other_item = (in_one_file or common) and any_text and not (pair.volume and pair.issue)
    namesakes = pair.teams and not pair.journal  # they share only a few names
    return LIKELY if pair.title == EQUAL and not (other_item or translated or namesakes) else POSSIBLE


_RULES = (
    copies,
    whole_files,
    other_particulars,
    pubmed_ids,
    notices,
    two_dois,
    one_doi,
    one_page_range,
    translations,
    other_authors,
    one_page,
    other_titles,
    other_volumes_or_pages,
    other_forms,
    no_titles,
    templates,
    one_title_and_authors,
    one_title_and_text,
)


def compare(first: Citation, second: Citation) -> Likeness:
    pair = CitationPair(first, second)
    for rule in _RULES:
        if (likeness := rule(pair)) is not None:
            return likeness
    return one_title(pair)
