"""Several people in one session: the server decides, notes cross, and Undo is each one's own."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchapp import Collection, SearchAppError
from searchapp.errors import StorageError
from searchapp.session.log import State
from searchapp.web import create_app

A, B, C = "s001", "s002", "s003"


@pytest.fixture
def session(sample):
    return sample.start_session("sleep")


@pytest.fixture
def one(session):
    return session.acting_as("one")


@pytest.fixture
def two(session):
    return session.acting_as("two")


@pytest.fixture
def client(sample):
    return create_app(sample).test_client()


def test_the_rest_are_only_what_is_unmarked_then(one, two):
    two.mark_many({A: "relevant", B: "skip"})
    one.mark_many(dict.fromkeys([A, B, C], "irrelevant"), only_unmarked=True)
    assert one.marks == {A: "relevant", B: "skip", C: "irrelevant"}
    assert one.undo() == [C]


@pytest.mark.parametrize("theirs", ["relevant", "skip", None])
def test_undo_leaves_what_a_colleague_did_since(one, two, theirs):
    one.mark(A, "skip")
    two.mark(A, theirs)
    assert (one.take_back().overlaid, one.undo(), one.marks.get(A)) == (True, [], theirs)
    assert (two.undo(), two.marks) == ([A], {})


def test_undo_brings_back_the_mark_of_a_colleague(one, two):
    two.mark_many({A: "relevant", B: "irrelevant"})
    before = two.history()
    one.mark_many({A: None, B: "relevant"})
    one.undo()
    assert two.history() == before


def test_undo_walks_back_through_every_kind_of_action_and_then_stops(sample, one):
    def seen():
        state, clusters = one.state, [(c.label, c.members, c.boosted, c.focused) for c in one.clusters]
        return one.marks, clusters, state.queries, state.filters, state.struck, state.include_words

    car, sleep = (sample.search(word).hits[0].id for word in ("engine", "insomnia"))
    one.note(car, "typed, and so kept")
    states = []
    for act in [
        lambda: one.mark_many({car: "relevant", sleep: "relevant"}),
        lambda: one.rename_cluster(car, "Mine"),
        lambda: one.boost_cluster(car),
        lambda: one.merge_clusters([sleep, car]),
        lambda: one.take_in({A: "irrelevant"}, {A: "imported"}),
        lambda: one.focus_cluster(car),
        lambda: one.add_query("apple"),
        lambda: one.remove_query("sleep"),
        lambda: one.set_filters({"category": ["Cars 汽车"]}),
        lambda: one.strike_word("engine"),
        lambda: one.set_highlight_words(["car"], []),
    ]:
        states.append(seen())
        act()
        assert seen() != states[-1]
        one.next_round()
    for state in [*reversed(states), states[0], states[0]]:
        one.undo()
        assert seen() == state
    with Collection.open(sample.folder) as reopened:
        assert reopened.session(one.id).state == one.state
    assert one.notes == {car: "typed, and so kept"}


@pytest.mark.parametrize(
    ("seen", "theirs", "mine", "kept"),
    [
        ("", "a", "b", "a\nb"),
        ("a", "a", "b", "b"),
        ("a", "a\nb", "a\nc", "a\nb\nc"),
        ("a", "a, b", "a, c", "a, b\na, c"),
        ("a", "a\nb", "", "b"),
        ("a", "", "a, c", "a, c"),
        (None, "a", "b", "a\nb"),
    ],
)
def test_no_note_replaces_another_unseen(one, two, seen, theirs, mine, kept):
    two.note(A, seen or "")
    two.note(A, theirs)
    assert one.note(A, mine, seen=seen) == two.notes[A] == kept


def test_notes_written_at_once_are_all_kept(session):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: session.acting_as(name).note(A, name), "abcdefgh"))
    assert sorted(session.notes[A].split()) == list("abcdefgh")


def test_a_request_that_is_sent_again_is_carried_out_once(client, session, two):
    def send(method, path, key, actor="one", **body):
        headers = {"Searchapp-Actor": actor, "Idempotency-Key": key}
        return client.open(
            f"/api/sessions/{session.id}/{path}", method=method, json=body, headers=headers
        ).json

    send("PATCH", "marks", "1", marks={A: "skip"})
    two.mark(A, "relevant")
    assert send("PATCH", "marks", "1", marks={A: "skip"})["marks"] == {A: "relevant"}
    send("PATCH", "marks", "2", marks={B: "skip"})
    assert send("POST", "undo", "3") == send("POST", "undo", "3") == {"undone": [B]}
    assert send("PATCH", "marks", "1", "three", marks={C: "skip"})["marks"] == {C: "skip"}


@pytest.mark.parametrize("bad", [{"nobody": "relevant"}, {"outside": "relevant"}, {"drawn": "great"}])
def test_marks_on_a_sample_are_all_or_none(client, sample, session, bad):
    good, drawn = sample.review(session.id).draw_sample(2)
    ids = {"drawn": drawn, "outside": min({A, B, C} - {good, drawn})}
    marks = {good: "relevant"} | {ids.get(name, name): mark for name, mark in bad.items()}
    answer = client.patch(f"/api/sessions/{session.id}/marks", json={"marks": marks, "sampled": True})
    assert (list(answer.json), session.marks) == (["error"], {})


@pytest.mark.skipif(os.name == "nt", reason="Windows does not move an open file")
@pytest.mark.parametrize("replaced", [False, True])
def test_nothing_is_acknowledged_once_the_file_has_moved(sample, session, replaced):
    session.mark(A, "relevant")
    away = (path := sample._store.database.path).rename(path.with_name("away"))
    if replaced:
        shutil.copy(away, path)
    for change in (
        lambda: session.mark(A, "relevant"),
        lambda: session.mark(B, "relevant"),
        lambda: session.note(A, "x"),
        session.undo,
    ):
        with pytest.raises(StorageError, match="moved or replaced"):
            change()


def test_a_deleted_session_takes_no_mark(sample, session):
    sample.delete_session(session.id)
    with pytest.raises(SearchAppError, match="no session"):
        session.mark(A, "relevant")


def test_a_paused_session_stays_as_it_was(session):
    paused = session.paused()
    session.mark(A, "relevant")
    assert (paused.marks, paused.clusters, paused.summary().marked, len(session.clusters)) == ({}, [], 0, 1)


def test_a_mark_costs_the_same_however_long_the_log(client, sample, session, monkeypatch):
    first, second, *others = (document.id for document in sample.documents())
    statements, applied, apply = [], [], State._apply
    monkeypatch.setattr(State, "_apply", lambda *arguments: applied.append(1) or apply(*arguments))
    with sample._store.database.transaction() as connection:
        connection.set_trace_callback(statements.append)
    session.mark_many({first: "skip", second: "skip"})
    costs = []
    for id_ in (first, second):
        session.summary()
        del statements[:], applied[:]
        client.patch(f"/api/sessions/{session.id}/marks", json={"marks": {id_: "relevant"}})
        costs.append((len(statements), len(applied)))
        session.mark_many(dict.fromkeys(others, "irrelevant"))
    assert costs == [(costs[0][0], 1)] * 2
