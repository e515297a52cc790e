"""The rules for records that point to one thing: by their contents, an identifier or a page."""

from searchapp.duplicates.evidence import Evidence
from searchapp.duplicates.likeness import DIFFERENT, LIKELY, POSSIBLE, SAME, UNKNOWN, Likeness
from searchapp.duplicates.particulars import particulars_differ
from searchapp.duplicates.titles import Wording, is_notice, may_be_translations


def copies(e: Evidence) -> Likeness | None:
    """Records that are alike in everything are one work, if they say enough to name one."""
    return SAME if e.first == e.second and (e.same_text or e.distinctive_title) else None


def whole_files(e: Evidence) -> Likeness | None:
    """Two leases differ in one name, so a whole file must match throughout. Its title is only a guess."""
    if e.first.whole_file and e.second.whole_file:
        return SAME if e.same_text else POSSIBLE if e.near_copies else DIFFERENT
    if not (e.first.whole_file or e.second.whole_file):
        return None
    if e.same_text and (e.same_title or e.title is None):
        return SAME
    return POSSIBLE if e.same_title and e.distinctive_title and e.text is not False else UNKNOWN


def own_columns(e: Evidence) -> Likeness | None:
    """Rulings, letters and archived volumes repeat a title and a formula, under other names and numbers."""
    if not particulars_differ(e.first.particulars, e.second.particulars) or (e.long_title and e.long_texts):
        return None
    titled = e.same_title and e.distinctive_title
    if e.both_have_texts:
        return POSSIBLE if e.same_abstract and (titled or e.long_texts) else DIFFERENT
    return POSSIBLE if titled and e.day is not False else DIFFERENT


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
        two_letters = (e.authors is False and not e.text) or (e.pages is False and e.text is False)
        return POSSIBLE if two_letters else SAME
    if e.authors is False or (False in (e.volume, e.issue, e.pages) and not e.text):
        return POSSIBLE if e.same_title and e.distinctive_title else DIFFERENT
    if e.same_title or e.own_abstract:
        return SAME
    if e.text is False:
        return None
    if e.title == Wording.EXTENDED and (e.text or (e.authors and (e.long_title or e.volume))):
        return SAME
    retitled = e.title == Wording.SIMILAR and e.authors and e.any_printed
    return LIKELY if e.title is None or retitled else None


def one_place(e: Evidence) -> Likeness | None:
    """Only one paper starts on a page and runs on from it, however its title is reworded or cut short."""
    if not e.own_pages or e.title == Wording.RENUMBERED or (e.same_title and not e.distinctive_title):
        return None
    if e.title_is(Wording.EXTENDED):
        return POSSIBLE if e.authors is False and not e.text else SAME
    if e.authors is False or e.years_apart > 1:
        return DIFFERENT
    if e.title == Wording.SIMILAR:
        return POSSIBLE if e.text is False else SAME
    return None


def translations(e: Evidence) -> Likeness | None:
    """On such pages, titles that are not alike may be one title in two languages, or translated twice."""
    if not (e.own_pages and (e.volume or e.journal) and e.title in (None, Wording.UNLIKE)):
        return None
    if not (e.authors or e.journal or (e.journal is None and e.issue and e.year)):
        return UNKNOWN
    same_range = e.first.pages == e.second.pages
    agree = (e.authors and e.text is not False) or (same_range and (e.authors or e.journal))
    titled = e.first.letters and e.second.letters
    translated = e.own_abstract or (titled and may_be_translations(e.first.title, e.second.title))
    return SAME if agree and translated and not e.any_meeting else POSSIBLE


def other_authors(e: Evidence) -> Likeness | None:
    """Different people write under one title."""
    if e.authors is not False:
        return None
    return POSSIBLE if e.same_title and e.long_title and (e.same_page or e.same_abstract) else DIFFERENT


def one_page(e: Evidence) -> Likeness | None:
    """A page can hold several abstracts by one team, so the titles or the abstracts must agree as well."""
    if not (e.pages and ((e.journal and e.year) or (e.volume and (e.journal or e.year is not False)))):
        return None
    if False in (e.volume, e.issue) and not (
        (e.long_title and e.late_page) or (e.authors and e.own_abstract)
    ):
        return None  # a column is on the same page of every issue
    if e.years_apart > 1 or (e.year is False and e.reissued):
        return POSSIBLE if e.same_title else DIFFERENT
    if (e.same_title and not e.distinctive_title) or e.bare_notice:
        one_column = e.same_text or (e.authors and (e.issue or e.late_page))
        return SAME if one_column and e.journal is not False else UNKNOWN
    if e.same_title:
        return SAME if e.authors or not (e.text is False or e.one_template) else POSSIBLE
    if e.text is False:
        return DIFFERENT
    if e.authors and (e.own_abstract or e.title == Wording.EXTENDED):
        return SAME
    if e.authors and e.title == Wording.SIMILAR and e.text:
        return LIKELY
    return POSSIBLE if e.title_is(Wording.SIMILAR) or (e.authors and e.title != Wording.UNLIKE) else None
