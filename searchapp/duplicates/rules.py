"""When two records are the same work. The rules are asked in order, and the first that answers decides."""

from enum import IntEnum

from searchapp.duplicates.authors import surnames
from searchapp.duplicates.citations import Citation
from searchapp.duplicates.evidence import Evidence
from searchapp.duplicates.titles import Wording, is_notice, may_be_translations


class Likeness(IntEnum):
    DIFFERENT = 0  # something shows them to be two works
    UNKNOWN = 1
    POSSIBLE = 2  # for the user to decide
    LIKELY = 3  # one work, unless either fits another work as well
    SAME = 4


DIFFERENT, UNKNOWN, POSSIBLE, LIKELY, SAME = Likeness


def copies(e: Evidence) -> Likeness | None:
    """Records that are alike in everything are one work, if they say enough to name one."""
    return SAME if e.first == e.second and (e.same_text or e.distinctive_title) else None


def whole_files(e: Evidence) -> Likeness | None:
    """Two leases differ in one name, so a whole file must match throughout. Its title is only a guess."""
    if e.first.whole_file and e.second.whole_file:
        return SAME if e.same_text else POSSIBLE if e.text and e.overlap[1] >= 0.8 else DIFFERENT
    if not (e.first.whole_file or e.second.whole_file):
        return None
    if e.same_text and (e.same_title or e.title is None):
        return SAME
    return POSSIBLE if e.same_title and e.distinctive_title and e.text is not False else UNKNOWN


def pubmed_ids(e: Evidence) -> Likeness | None:
    """PubMed gives each work one id, and each id to one work. Only a slip in a table gives it to another."""
    if e.pmid is None:
        return None
    if not e.pmid:
        return DIFFERENT
    return SAME if e.title is None or e.title_is(Wording.SIMILAR) or e.authors or e.text else POSSIBLE


def notices(e: Evidence) -> Likeness | None:
    """An erratum or a reply repeats another work's title. On its own page, it may go by that title alone."""
    if is_notice(e.first.title) == is_notice(e.second.title):
        return None
    if not (e.authors and (e.doi or e.same_page)) or e.pages is False:
        return DIFFERENT
    return POSSIBLE if e.own_pages or not e.same_page else None


def two_dois(e: Evidence) -> Likeness | None:
    """Different DOIs name different works. If all else agrees, one of them may be a mistake."""
    if e.doi is not False:
        return None
    return POSSIBLE if e.same_page and e.same_title and e.authors else DIFFERENT


def one_doi(e: Evidence) -> Likeness | None:
    """A supplement's abstracts, a book's chapters and a page of letters share a DOI, so more must agree."""
    if not e.doi or e.title == Wording.RENUMBERED:
        return None
    if e.same_title and (e.long_title or e.text):
        return (
            POSSIBLE if (e.authors is False and not e.text) or (e.pages, e.text) == (False, False) else SAME
        )
    if e.authors is False or (False in (e.volume, e.issue, e.pages) and not e.text):
        return POSSIBLE if e.same_title and e.distinctive_title else DIFFERENT
    if e.same_title or e.same_abstract:
        return SAME
    if e.text is False:
        return None
    if e.title == Wording.EXTENDED and (e.text or (e.authors and (e.long_title or e.volume))):
        return SAME
    return LIKELY if e.title is None else None


def one_place(e: Evidence) -> Likeness | None:
    """Only one paper starts on a page and runs on from it, however its title is translated or cut short."""
    if not e.own_pages or e.title == Wording.RENUMBERED or (e.same_title and not e.distinctive_title):
        return None
    if e.title_is(Wording.EXTENDED):
        return POSSIBLE if e.authors is False and not e.text else SAME
    if e.authors is False or e.years_apart > 1:
        return DIFFERENT
    if e.title == Wording.SIMILAR:
        return POSSIBLE if e.text is False else SAME
    if not (e.volume or e.journal):
        return None
    if not (e.authors or e.journal or (e.journal is None and e.issue and e.year)):
        return UNKNOWN
    same_range = e.first.pages == e.second.pages
    agree = (e.authors and e.text is not False) or (same_range and (e.authors or e.journal))
    titled = e.first.letters and e.second.letters
    translated = e.same_abstract or (titled and may_be_translations(e.first.title, e.second.title))
    return SAME if agree and translated and not (e.first.from_meeting or e.second.from_meeting) else POSSIBLE


def other_authors(e: Evidence) -> Likeness | None:
    """Different people write under one title."""
    if e.authors is not False:
        return None
    return POSSIBLE if e.same_title and e.long_title and (e.same_page or e.same_abstract) else DIFFERENT


def one_page(e: Evidence) -> Likeness | None:
    """A page can hold several abstracts by one team, so the titles or the abstracts must agree as well."""
    if not (e.pages and ((e.journal and e.year) or (e.volume and (e.journal or e.year is not False)))):
        return None
    if False in (e.volume, e.issue) and not (e.long_title or (e.authors and e.same_abstract)):
        return DIFFERENT  # a column is on the same page of every issue
    if e.years_apart > 1 or (e.year is False and e.reissued):
        return POSSIBLE if e.same_title else DIFFERENT
    if e.same_title and not e.distinctive_title:
        return SAME if e.journal is not False and (e.authors or e.same_text) else UNKNOWN
    if e.same_title:
        return SAME if e.authors or e.text is not False else POSSIBLE
    if e.text is False:
        return DIFFERENT
    if e.authors and e.title != Wording.RENUMBERED and (e.same_abstract or e.title == Wording.EXTENDED):
        return SAME
    if e.authors and e.title == Wording.SIMILAR and e.text:
        return LIKELY
    return POSSIBLE if e.title_is(Wording.SIMILAR) or (e.authors and e.title != Wording.UNLIKE) else None


def other_titles(e: Evidence) -> Likeness | None:
    """With no page in common, titles may differ only if the authors, the journal and more agree."""
    if e.title is None or e.same_title:
        return None
    if e.title == Wording.RENUMBERED or False in (e.volume, e.issue, e.pages, e.text) or e.years_apart > 1:
        return DIFFERENT
    if e.authors and e.journal and e.year is not False:
        subtitled = e.title == Wording.EXTENDED and e.long_title and e.volume and e.issue
        if e.same_abstract or (subtitled and e.first.from_meeting == e.second.from_meeting):
            return LIKELY
    if e.doi:
        return POSSIBLE if e.title_is(Wording.SIMILAR) or (e.authors and e.volume) else DIFFERENT
    close = (
        e.authors and (e.title_is(Wording.SIMILAR) or e.same_abstract) and False not in (e.journal, e.year)
    )
    return POSSIBLE if close else DIFFERENT


def other_places(e: Evidence) -> Likeness | None:
    """A team gives one title to a meeting's abstract, the paper, its reprint and its update."""
    if e.years_apart > 1 or e.volume is False or (e.day is False and not (e.journal or e.same_text)):
        return DIFFERENT
    doubtful = e.same_title and e.long_title and e.authors
    if False in (e.issue, e.pages):
        if not (
            doubtful and e.volume and e.journal is not False and (e.first.pages or e.second.pages or e.text)
        ):
            return DIFFERENT
        return LIKELY if e.same_abstract and (e.issue or e.pages is None) else POSSIBLE
    if e.journal is False and not (e.volume and e.issue) and not (e.pages and e.year):
        return POSSIBLE if doubtful else DIFFERENT
    return None


def other_forms(e: Evidence) -> Likeness | None:
    """A thesis or a meeting's abstract is not the paper that comes of it."""
    for one, other in (e.both, e.both[::-1]):
        printed = other.pages and not other.pages.are_shared
        ahead_of_print = other.journal and not other.volume and not e.same_abstract
        thesis = one.is_thesis and other.journal and not other.is_thesis
        if thesis or (one.from_meeting and not other.from_meeting and (printed or ahead_of_print)):
            return POSSIBLE if e.same_title and e.text is not False else DIFFERENT
    return None


def no_titles(e: Evidence) -> Likeness | None:
    """Without a title that means something, only the same text shows one work."""
    if e.same_title and e.first.letters:
        return None
    if e.same_text and e.year is not False:
        return SAME if e.same_title or e.first.title == e.second.title else LIKELY
    return DIFFERENT if e.text is False else UNKNOWN


def one_title_and_authors(e: Evidence) -> Likeness | None:
    """A paper may be dated a year apart online and in print, but so is next year's edition of a report."""
    if not (e.authors and (e.first.journal or e.second.journal)):
        return None
    if e.both_have_texts and not e.text:
        return POSSIBLE if e.long_title or e.text is None else DIFFERENT
    if not (e.first_author or e.volume or e.same_abstract or (e.journal and e.year)):
        return POSSIBLE
    if e.year is False:
        # If only the later has a volume, the earlier may as well be a meeting's abstract.
        alike = e.journal and e.long_title and e.first.volume == e.second.volume
        team = all(len(surnames(citation.authors)) > 1 for citation in e.both)
        if e.reissued or not (e.text or (alike and (team or e.volume))):
            return POSSIBLE
    return LIKELY if e.distinctive_title or e.text or (e.journal and e.year) else POSSIBLE


def one_title_and_text(e: Evidence) -> Likeness | None:
    """Forms, versions and replies repeat most of a text, so with little else to go by, all must agree."""
    if not e.both_have_texts:
        return None
    if e.same_abstract:
        return LIKELY if e.year is False else SAME
    if e.text is False:
        return DIFFERENT
    if e.text and e.year and e.long_title and (e.volume or (e.authors and not e.reissued)):
        return LIKELY
    return POSSIBLE if e.authors or (e.overlap[1] >= 0.7 and not is_notice(e.first.title)) else UNKNOWN


def one_title(e: Evidence) -> Likeness:
    """A title alone is weak evidence. In one file, the record without an abstract is often a letter."""
    if e.year is False:
        return POSSIBLE if e.authors else DIFFERENT
    translated = e.first.text and e.second.text  # they would have been compared, if in one script
    if e.authors:
        return LIKELY if e.first_author and not translated else POSSIBLE
    if not e.distinctive_title or (is_notice(e.first.title) and not e.volume):
        return UNKNOWN
    in_one_file = e.first.source is not None and e.first.source == e.second.source
    letter = in_one_file and (e.first.text or e.second.text) and not (e.volume and e.issue)
    return LIKELY if e.title == Wording.EQUAL and not (letter or translated) else POSSIBLE


_RULES = (
    copies,
    whole_files,
    pubmed_ids,
    notices,
    two_dois,
    one_doi,
    one_place,
    other_authors,
    one_page,
    other_titles,
    other_places,
    other_forms,
    no_titles,
    one_title_and_authors,
    one_title_and_text,
)


def compare(first: Citation, second: Citation) -> Likeness:
    evidence = Evidence(first, second)
    for rule in _RULES:
        if (likeness := rule(evidence)) is not None:
            return likeness
    return one_title(evidence)
