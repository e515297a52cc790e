"""When two records are the same work."""

from enum import IntEnum

from searchapp.duplicates.citations import Citation
from searchapp.duplicates.evidence import Evidence
from searchapp.duplicates.texts import one_quotes_the_other
from searchapp.duplicates.titles import Wording, is_notice


class Likeness(IntEnum):
    DIFFERENT = 0  # something shows them to be two works
    UNKNOWN = 1
    POSSIBLE = 2  # for the user to decide
    LIKELY = 3  # one work, unless either fits another work as well
    SAME = 4


def compare(first: Citation, second: Citation) -> Likeness:
    e = Evidence(first, second)
    titled = e.title is not None and e.title >= Wording.RESPELLED
    near = e.title is not None and e.title >= Wording.SIMILAR
    if e.pmid is False or e.doi is False or is_notice(first.title) != is_notice(second.title):
        return Likeness.DIFFERENT
    if first.whole_file and second.whole_file and not e.same_text:
        return Likeness.POSSIBLE if e.text else Likeness.DIFFERENT
    if e.doi or e.pmid:
        if titled or (e.title is None and False not in (e.pages, e.authors)):
            return Likeness.SAME
        if e.pages is False or e.authors is False:
            return Likeness.DIFFERENT
        return Likeness.POSSIBLE
    if e.authors is False or e.years_apart > 1 or (e.label is False and not e.authors):
        return Likeness.DIFFERENT
    if titled and e.volume and e.pages:
        return Likeness.SAME
    if near and e.authors and e.volume and e.pages:
        return Likeness.POSSIBLE
    if False in (e.volume, e.journal, e.pages, e.issue, e.text) or (e.title is not None and not titled):
        return Likeness.DIFFERENT
    if e.same_text and (titled or first.title == second.title):
        return Likeness.SAME
    if not titled or e.year is False:
        return Likeness.UNKNOWN
    if e.authors or (first.has_distinctive_title and not (first.text and second.text)):
        return Likeness.LIKELY
    if first.source == second.source or not e.text:
        return Likeness.UNKNOWN
    return Likeness.LIKELY if one_quotes_the_other(first.text, second.text) else Likeness.POSSIBLE
