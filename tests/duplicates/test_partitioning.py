import random
from itertools import combinations

import pytest

from searchapp.duplicates import Citation, Likeness, compare, partition, partitioning
from searchapp.records import Document

TITLE = "Depression in older adults"
PLACE = {"authors": "Sato K", "year": 2001, "journal": "Age", "volume": 3, "pages": "21-29"}


def cite(title=TITLE, text="", **metadata):
    return Citation.of(Document("", title, text, metadata=metadata))


def works(citations, decisions=()):
    links = {(a, b): compare(citations[a], citations[b]) for a, b in combinations(citations, 2)}
    return sorted("".join(sorted(work)) for work in partition(citations, links, decisions))


def test_a_bare_title_joins_the_one_work_that_it_fits():
    assert works({"a": cite(), "b": cite(**PLACE), "c": cite(**PLACE, doi="10.1000/a")}) == ["abc"]


@pytest.mark.parametrize(
    ("shared", "first", "second"),
    [
        ({}, {"authors": "Sato K"}, {"authors": "Silva M"}),
        ({}, {"text": "A cohort in Japan"}, {"text": "Trials of Brazil"}),
        (PLACE, {"doi": "10.1000/a"}, {"doi": "10.1000/b"}),
        (PLACE, {"pmid": 12345678}, {"pmid": 12345679}),
        (PLACE, {"title": f"{TITLE}: part I"}, {"title": f"{TITLE}: part II"}),
    ],
)
def test_a_record_that_fits_two_works_joins_neither(shared, first, second):
    citations = {"a": cite(**shared), "b": cite(**shared), "c": cite(**shared, **first)}
    assert works(citations | {"d": cite(**shared, **second)}) == ["ab", "c", "d"]


def test_a_misprint_in_one_copy_does_not_outweigh_anothers_proof():
    misprinted = cite(**PLACE | {"volume": 4, "pages": None}, doi="10.1000/a", text="A cohort in Japan")
    full = cite(**PLACE, doi="10.1000/a", text="A cohort in Japan")
    assert compare(misprinted, cite(**PLACE)) == Likeness.DIFFERENT
    assert works({"a": misprinted, "b": full, "c": cite(**PLACE)}) == ["abc"]


def test_the_users_newest_decision_holds():
    citations = {"a": cite(**PLACE), "b": cite(**PLACE), "c": cite("Rice yields")}
    assert works(citations, [("a", "b", False), ("b", "c", True)]) == ["a", "bc"]
    assert works(citations, [("a", "c", True), ("a", "c", False)]) == ["abc"]


def test_a_new_copy_joins_a_work_that_the_user_made_of_two_dois():
    citations = {"a": cite(doi="10.1000/a"), "b": cite(doi="10.1000/b"), "c": cite(**PLACE, doi="10.1000/a")}
    assert works(citations, [("a", "b", True)]) == ["abc"]


def test_the_order_of_records_is_of_no_account_and_no_work_has_two_pubmed_ids():
    draw = random.Random(0)
    choices = {name: [value] for name, value in PLACE.items()} | {
        "authors": ["Sato K", "Silva M"],
        "year": [2001, 2002],
        "pmid": [12345678, 12345679],
        "doi": ["10.1000/a", "10.1000/b"],
        "source": ["a.csv", "b.csv"],
        "text": ["A cohort in Japan", "Trials of Brazil"],
    }
    for _ in range(300):
        records = [
            cite(**{name: draw.choice(values) for name, values in choices.items() if draw.random() < 0.5})
            for _ in range(6)
        ]
        found = set()
        for _ in range(3):
            citations = dict(zip("abcdef", draw.sample(records, 6), strict=True))
            groups = [[citations[id_] for id_ in work] for work in works(citations)]
            assert all(len({citation.pmid for citation in group} - {None}) <= 1 for group in groups)
            found.add(frozenset(frozenset(map(id, group)) for group in groups))
        assert len(found) == 1


@pytest.mark.parametrize(
    ("record", "count"),
    [
        (lambda n: cite(text="A cohort in Japan", source=n), 1),
        (lambda n: cite(text=f"Cohort {n}") if n else cite(), 2000),
    ],
)
def test_thousands_of_records_with_one_title_take_few_comparisons(record, count, monkeypatch):
    citations, compared = {str(n): record(n) for n in range(2000)}, []
    links = {("0", id_): compare(citations["0"], citations[id_]) for id_ in list(citations)[1:]}
    monkeypatch.setattr(partitioning, "compare", lambda *pair: compared.append(pair) or compare(*pair))
    assert len(partition(citations, links, [])) == count
    assert len(compared) <= len(citations)
