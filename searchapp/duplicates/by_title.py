"""The rules for records with no identifier or page in common, which only their titles bring together."""

from searchapp.duplicates.evidence import Evidence
from searchapp.duplicates.likeness import DIFFERENT, LIKELY, POSSIBLE, SAME, UNKNOWN, Likeness
from searchapp.duplicates.titles import Wording, is_notice


def other_titles(e: Evidence) -> Likeness | None:
    """With no page in common, titles may differ only if the authors, the journal and more agree."""
    if e.title is None or e.same_title:
        return None
    if e.title == Wording.RENUMBERED or False in (e.volume, e.issue, e.pages, e.text) or e.years_apart > 1:
        return DIFFERENT
    if e.authors and e.journal and e.year is not False:
        subtitled = e.title == Wording.EXTENDED and e.long_title and e.volume and e.issue
        if e.own_abstract or (subtitled and e.first.from_meeting == e.second.from_meeting):
            return LIKELY
    if e.doi:
        return POSSIBLE if e.title_is(Wording.SIMILAR) or (e.authors and e.volume) else DIFFERENT
    close = e.authors and (e.title_is(Wording.SIMILAR) or e.own_abstract)
    return POSSIBLE if close and False not in (e.journal, e.year) else DIFFERENT


def other_places(e: Evidence) -> Likeness | None:
    """A team gives one title to a meeting's abstract, the paper, its reprint and its update."""
    other_day = e.day is False and not (e.any_volume or e.same_abstract)  # of a newspaper's column
    if e.years_apart > 1 or e.volume is False or other_day:
        return DIFFERENT
    doubtful = e.same_title and e.long_title and e.authors
    if False in (e.issue, e.pages):
        one_volume = (e.volume and e.journal is not False) or (e.year and e.journal and e.same_abstract)
        if not (doubtful and one_volume and (e.first.pages or e.second.pages or e.text)):
            return DIFFERENT
        return LIKELY if e.same_abstract and (e.issue or e.pages is None) else POSSIBLE
    if e.journal is False and not (e.volume and e.issue) and not (e.late_page and e.year):
        return POSSIBLE if doubtful else DIFFERENT
    return None


def other_forms(e: Evidence) -> Likeness | None:
    """A thesis or a meeting's abstract is not the paper that comes of it."""
    for one, other in (e.both, e.both[::-1]):
        ahead_of_print = other.journal and not other.volume and not e.same_abstract
        thesis = one.is_thesis and other.journal and not other.is_thesis
        if thesis or (one.from_meeting and not other.from_meeting and (other.is_printed or ahead_of_print)):
            return POSSIBLE if e.same_title and e.text is not False else DIFFERENT
    return None


def no_titles(e: Evidence) -> Likeness | None:
    """Without a title that means something, only the same text shows one work."""
    if e.same_title and e.first.letters:
        return None
    if e.same_text and e.year is not False:
        return SAME if e.same_title or e.first.title == e.second.title else LIKELY
    return DIFFERENT if e.text is False else UNKNOWN


def templates(e: Evidence) -> Likeness | None:
    """Contracts, notices and bulletins repeat a title and a text, and differ in a name or a number."""
    if (e.authors and e.any_volume) or not e.one_template:
        return None
    return POSSIBLE if e.teams else DIFFERENT


def one_title_and_authors(e: Evidence) -> Likeness | None:
    """A paper may be dated a year apart online and in print, but so is next year's edition of a report."""
    if not (e.authors and (e.first.journal or e.second.journal)):
        return None
    if e.both_have_texts and not e.text:
        return POSSIBLE if e.long_title or e.text is None else DIFFERENT
    # One author's thesis may bear the title of the team's paper.
    same_people = e.first_author and (e.text or e.first.has_team == e.second.has_team)
    if not (same_people or e.volume or e.same_abstract or (e.journal and e.year)):
        return POSSIBLE
    if e.year is False:
        # If only the later has a volume, the earlier may as well be a meeting's abstract.
        alike = e.journal and e.long_title and e.first.volume == e.second.volume
        if e.reissued or e.any_meeting or not (e.text or (alike and (e.teams or e.volume))):
            return POSSIBLE
    return LIKELY if e.distinctive_title or e.text or (e.journal and e.year) else POSSIBLE


def one_title_and_text(e: Evidence) -> Likeness | None:
    """Versions and replies repeat most of a text, so with little else to go by, all must agree."""
    if not e.both_have_texts:
        return None
    if e.same_abstract:
        return LIKELY if e.year is False else SAME
    if e.text is False:
        return DIFFERENT
    if e.text and e.year and e.long_title and (e.volume or (e.authors and e.teams and not e.reissued)):
        return LIKELY
    return POSSIBLE if e.authors or (e.near_copies and not is_notice(e.first.title)) else UNKNOWN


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
    common = not (e.long_title or e.year or e.journal or e.first_author)  # as `Colorectal cancer` is
    other_item = (in_one_file or common) and (e.first.text or e.second.text) and not (e.volume and e.issue)
    namesakes = e.teams and not e.journal  # they share only a few names
    return LIKELY if e.title == Wording.EQUAL and not (other_item or translated or namesakes) else POSSIBLE
