"""When two records are the same work. The rules are asked in order, and the first that answers decides."""

from searchapp.duplicates import by_reference, by_title
from searchapp.duplicates.citations import Citation
from searchapp.duplicates.evidence import Evidence
from searchapp.duplicates.likeness import Likeness

_RULES = (
    by_reference.copies,
    by_reference.whole_files,
    by_reference.own_columns,
    by_reference.pubmed_ids,
    by_reference.notices,
    by_reference.two_dois,
    by_reference.one_doi,
    by_reference.one_place,
    by_reference.translations,
    by_reference.other_authors,
    by_reference.one_page,
    by_title.other_titles,
    by_title.other_places,
    by_title.other_forms,
    by_title.no_titles,
    by_title.templates,
    by_title.one_title_and_authors,
    by_title.one_title_and_text,
)


def compare(first: Citation, second: Citation) -> Likeness:
    evidence = Evidence(first, second)
    for rule in _RULES:
        if (likeness := rule(evidence)) is not None:
            return likeness
    return by_title.one_title(evidence)
