"""Events on disk. Old logs are never rewritten, so a key here may be added to but never changed."""

import json
from typing import get_args

import pytest

from searchapp import SearchAppError
from searchapp.records import Mark, Origin, Verdict
from searchapp.session import events, stored
from searchapp.session.events import Action, Author
from searchapp.store.sqlite.sessions import StoredEvent

HIT = events.ServedHit("a", 0.5, (0, 9), "b", True, Verdict("likely_relevant"), "c", ["owl"], True)
FORMS = [
    (
        events.Began("full", {"year": ["2020"]}, 7, "owl"),
        "set",
        '{"covariance": "full", "filters": {"year": ["2020"]}, "last_number": 7, "search": "owl"}',
    ),
    (
        events.Marked("a", Mark.HIGHLY_RELEVANT, Origin.RANKED),
        "mark",
        '{"document": "a", "mark": "highly_relevant", "origin": "ranked", "reason": ""}',
    ),
    (
        events.Marked("a", None, Origin.CHOSEN),
        "mark",
        '{"document": "a", "mark": null, "origin": "chosen", "reason": ""}',
    ),
    (events.Confined(["a"]), "confine", '{"documents": ["a"]}'),
    (events.Criteria("Owls", ["Bats"]), "criteria", '{"text": "Owls", "reasons": ["Bats"]}'),
    (events.Staged("one", 2), "stage", '{"earlier": "one", "number": 2}'),
    (events.Advanced("two"), "advance", '{"later": "two"}'),
    (events.Copied("one"), "copy", '{"original": "one"}'),
    (events.Received("two"), "receive", '{"reading": "two"}'),
    (events.Seconded("one", 0.2), "second", '{"first": "one", "share": 0.2}'),
    (events.Paired("two", events.Pairing.BLIND), "pair", '{"second": "two", "pairing": "blind"}'),
    (
        events.Resolved("a", Mark.IRRELEVANT, "Bats", {"one": Mark.RELEVANT, "two": None}),
        "resolution",
        '{"document": "a", "mark": "irrelevant", "reason": "Bats", "over": {"one": "relevant", "two": null}}',
    ),
    (events.Noted("a", "见表", True), "note", '{"document": "a", "text": "见表", "imported": true}'),
    (
        events.Served([HIT], ["owl"], ["bat"], 7, 2),
        "page",
        """{"hits": [{"document": "a", "score": 0.5, "passage": [0, 9], "cluster": "b", "proposed": true,
                      "verdict": "likely_relevant", "nearest": "c", "words": ["owl"], "by_meaning": true,
                      "exploring": false, "vote": "undecided"}],
            "words_for": ["owl"], "words_against": ["bat"], "last_number": 7, "rewrites": 2}""",
    ),
    (events.Sampled(["a"], 5, 7), "sample", '{"documents": ["a"], "population": 5, "last_number": 7}'),
    (events.Aimed(0.8, 0.9, True), "aim", '{"target": 0.8, "confidence": 0.9, "strict": true}'),
    (
        events.Continued(2, events.Served([], ["owl"], [], 7), 3),
        "continue",
        """{"kept": 2, "seen": 3,
            "page": {"hits": [], "words_for": ["owl"], "words_against": [], "last_number": 7,
                     "rewrites": 0}}""",
    ),
    (events.QueryAdded("owl", narrows=False), "query", '{"text": "owl", "narrows": false}'),
    (events.QueryRemoved("owl"), "unquery", '{"text": "owl"}'),
    (events.Filtered({"year": ["2020"]}), "set", '{"filters": {"year": ["2020"]}}'),
    (
        events.Steered(["a"], "Owls", muted=True),
        "steer",
        '{"members": ["a"], "label": "Owls", "muted": true, "boosted": false}',
    ),
    (events.Focused(["a"]), "set", '{"focus": ["a"]}'),
    (events.WordStruck("owl", True), "strike", '{"word": "owl", "struck": true}'),
    (events.StruckListed(["owl"]), "set", '{"struck": ["owl"]}'),
    (events.Highlighted(["owl"], ["bat"]), "set", '{"include_words": ["owl"], "exclude_words": ["bat"]}'),
    (events.Undid(3), "undo", '{"action": 3}'),
]


def written(action):
    return [(row.kind, json.loads(json.dumps(row.details))) for row in stored.write(action)]


@pytest.mark.parametrize(("event", "kind", "text"), FORMS, ids=[type(form[0]).__name__ for form in FORMS])
def test_each_event_has_its_stored_form(event, kind, text):
    assert written(Action([event])) == [(kind, json.loads(text))]
    assert stored.read([StoredEvent(kind, json.loads(text), 1.0)]) == [Action([event], Author(), [1.0])]


def test_a_query_of_an_older_log_still_narrows():
    [action] = stored.read([StoredEvent("query", {"text": "owl"}, 1.0)])
    assert action.events == [events.QueryAdded("owl", narrows=True)]


def test_every_event_and_every_stored_word_is_pinned():
    assert {type(event) for event, *_ in FORMS} == set(get_args(events.Event))
    assert list(Mark) == ["highly_relevant", "relevant", "irrelevant", "skip"]
    assert set(Origin) == {"ranked", "chosen", "sampled", "imported"}
    assert set(events.Pairing) == {"blind", "compared", "ended"}
    assert set(Verdict) == {"likely_relevant", "likely_irrelevant", "undecided"}


def test_an_action_names_its_author_once():
    rows = written(Action([events.QueryAdded("a"), events.QueryAdded("b")], Author("one", "key")))
    assert rows == [
        ("query", {"text": "a", "narrows": True, "actor": "one", "request": "key"}),
        ("query", {"text": "b", "narrows": True, "continues": True}),
    ]


def test_an_undo_of_format_1_takes_back_marks_and_passes_over_steering(sample):
    def mark(document, **more):
        return StoredEvent("mark", {"document": document, "mark": "relevant", "origin": "chosen", **more})

    log = [
        StoredEvent("set", {"covariance": "diagonal", "filters": {}}),
        mark("s001"),
        mark("s002"),
        mark("s003", continues=True),
        StoredEvent("steer", {"members": ["s001"], "label": "Mine"}),
        StoredEvent("undo", {}),
    ]
    session = sample.session(sample._store.sessions.create("old", log))
    assert [(cluster.label, cluster.members) for cluster in session.clusters] == [("Mine", ["s001"])]


def test_an_event_from_a_later_version_is_refused_and_not_passed_over(sample):
    session = sample.start_session("owl")
    sample._store.sessions.append(session.id, session.state.length, [StoredEvent("resolve", {})])
    with pytest.raises(SearchAppError, match="newer searchapp"):
        session.mark("s001", "relevant")
