"""Queries built to be slow are answered or refused, and the short cuts that speed them change nothing."""

import random
from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchapp import Collection, SearchAppError
from searchapp.retrieval.local import matcher
from searchapp.text.analyzer import runs, stem
from searchapp.text.query_parser import MAX_DEPTH, MAX_QUERY_LENGTH, parse

WORDS = ["sleep", "sleeping", "sleeper", "slope", "study", "studies", "owl", "of", "c++", "αβγ", "睡眠"]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@pytest.fixture(scope="module")
def texts():
    draw = random.Random(0)
    made = {str(n): " ".join([*draw.choices(WORDS, k=4), f"sl{n // 2}x"]) for n in range(200)}
    return made | {"gene": "ac" + "acgt" * 350}


@pytest.fixture(scope="module")
def owls(tmp_path_factory, texts):
    with Collection.open(tmp_path_factory.mktemp("owls"), create=True) as collection:
        collection.add({"id": id_, "text": text, "source": f"{id_}.txt"} for id_, text in texts.items())
        yield collection


def longest(template, separator=" OR "):
    return separator.join(map(template.format, range(5000)))[:MAX_QUERY_LENGTH].rpartition(separator)[0]


@pytest.mark.parametrize(
    ("query", "total"),
    [
        ("*a*", 0),
        ("*" * MAX_QUERY_LENGTH, 0),
        ("ac" + "*a" * 4000, 0),
        ("ac*a*c*x", 0),  # backtracking would try each a and c of the gene together
        ("ac*a*c*t", 1),
        (longest("sl{}x", " "), 200),
        (longest("sl{}x*"), 200),
        (longest("sl{}x", " AND "), 0),
        (longest('"sl{}x none"'), 0),
        (f'"{longest("sl{}x", " ")[:-9]}"', 0),
        ("(" * MAX_DEPTH + "sl7x" + ")" * MAX_DEPTH, 2),
        ("(" * 4000 + "sl7x" + ")" * 4000, 2),
        ("text:" * 1900 + " sl7x", 2),
        ("NOT (" * 1600 + "sl7x" + ")" * 1600, 2),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_query_built_to_be_slow_is_answered(owls, query, total):
    assert owls.search(query).total == total


@pytest.mark.parametrize(
    "query",
    [longest("sl*{}*q"), f"(owl AND of) {longest('sl*{}*q', ' ')[:9000].rpartition(' ')[0]}"],
    ids=["wildcards", "wildcards that only rank"],
)
def test_a_query_that_would_read_too_much_is_refused(owls, query):
    with pytest.raises(SearchAppError, match="too broad"):
        owls.search(query)


@pytest.mark.parametrize("template", ["source:x{}", 'text:"sleep owl of slope {}"', "睡*眠*{}"])
def test_every_kind_of_condition_counts_as_work(owls, monkeypatch, template):
    monkeypatch.setattr(matcher, "WORK_LIMIT", 0)
    monkeypatch.setattr(matcher, "WHOOSH_SHARE", 0)
    assert owls.search('"sleep owl"').total  # one phrase is always answered
    with pytest.raises(SearchAppError, match="too broad"):
        owls.search(longest(template))


def test_a_session_is_refused_at_the_start_if_its_rounds_would_be(owls):
    query = f"absent AND NOT ({longest('sl*{}*q')[:9000].rpartition(' OR ')[0]})"
    assert owls.search(query).total == 0
    with pytest.raises(SearchAppError, match="too broad"):
        owls.start_session(query)


def test_ten_thousand_terms_are_refused_unread(owls):
    with pytest.raises(SearchAppError, match="characters long at most"):
        owls.search("a " * 10_000)


def stems(text):
    return [stem(run.word) for run in runs(text)]


def random_condition(draw, depth):
    """A query, and a plain test of a text for it."""
    if depth and draw.random() < 0.8:
        (left, first), (right, second) = (random_condition(draw, depth - 1) for _ in range(2))
        return draw.choice(
            [
                (f"({left} AND {right})", lambda text: first(text) and second(text)),
                (f"({left} OR {right})", lambda text: first(text) or second(text)),
                (f"({left} AND NOT {right})", lambda text: first(text) and not second(text)),
            ]
        )
    field = draw.choice(["", "text:"])
    if draw.random() < 0.4:
        pattern = draw.choice(["sl*", "sleep*", "sl?pe", "st*ies", "sl1*x", "sl*e*r"])
        return field + pattern, lambda text: any(fnmatchcase(word, pattern) for word in text.split())
    phrase = " ".join(draw.choices(WORDS, k=draw.randint(1, 2)))
    return f'{field}"{phrase}"', lambda text: f" {' '.join(stems(phrase))} " in f" {' '.join(stems(text))} "


def test_any_tree_matches_what_a_plain_scan_does(owls, texts):
    draw = random.Random(0)
    for _ in range(80):
        query, holds = random_condition(draw, 3)
        assert set(owls.matching_ids(query)) == {id_ for id_, text in texts.items() if holds(text)}, query


PIECES = [
    *("AND", "OR", "NOT", "(", ")", '"', "“", "（", "*", "?", "..", "-", "'s", "\\", "[", "_", " ", " ", " "),
    *("title:", "year:", "url:", "source:", "作者：", "2020", "２０２０", "²²²²"),
    *("sl", "\ud800", "\0", "ß", "㍿"),
    *WORDS,
]
queries = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)


@seeded
@given(queries)
def test_any_query_can_be_searched_completed_and_highlighted(owls, query):
    assert parse(query).text == query
    assert owls.search(query, 2).total == len(owls.matching_ids(query))
    assert all(completion.startswith(query) for completion in owls.complete(query))
    assert all(0 <= start < end <= len(query) for start, end in owls.highlighter([query]).spans(query))
