"""Marks and notes belong to the work, and every view counts them alike, on either back end."""

import io
import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from searchapp import Collection
from searchapp.web import create_app
from searchapp.works import put, settle

HEAD = "title,abstract,doi\n"
ROWS = {
    "naps": "Sleep and memory in older adults,Naps helped recall.,10.1000/a\n",
    "owls": "How owls rest by day,They sleep in hollow trees.,10.1000/b\n",
    "cars": "Diesel engines in cold weather,They start slowly.,10.1000/c\n",
    "rice": "Rice yields in dry years,They fell by half.,10.1000/d\n",
}


@pytest.fixture
def load(collection, tmp_path):
    """Imports a file of these rows, and returns their ids."""

    def load(name, *rows):
        (tmp_path / name).write_text(HEAD + "".join(ROWS[row] for row in rows))
        collection.add_files(tmp_path / name)
        return [document.id for document in collection.documents() if document.metadata["source"] == name]

    return load


def assert_everywhere(collection, session, marks, notes=None):
    """These are the marks and notes, by the id that is shown, wherever a user can look."""
    client, notes = create_app(collection).test_client(), notes or {}
    page = LexborHTMLParser(client.get(f"/sessions/{session.id}/history").text)
    collection.export_session(session.id, output := io.BytesIO(), ".jsonl")
    rows = list(map(json.loads, output.getvalue().splitlines()))
    listed = {json.loads(hit.attributes["data-id"]): hit.attributes["data-mark"] for hit in page.css(".hit")}
    with Collection.open(collection.folder) as reopened:
        assert (session.marks, reopened.session(session.id).marks) == (marks, marks)
    assert {id_: mark for id_, mark in listed.items() if mark} == marks
    assert {row["id"]: row["mark"] for row in rows if row["mark"]} == marks
    assert {row["id"]: row["note"] for row in rows if row["note"]} == session.notes == notes
    assert sorted(note.text().strip() for note in page.css(".note:not([hidden])")) == sorted(notes.values())

    report, [summary] = collection.review(session.id).report(), collection.sessions()
    found = [mark for mark in marks.values() if mark.endswith("_relevant") or mark == "relevant"]
    counts = {
        "header": tuple(int(count.text()) for count in page.css("[data-count]")),
        "list": (summary.relevant, summary.marked),
        "prisma": (report.prisma.included, report.prisma.screened),
        "stopping": (report.stopping.found, report.stopping.read),
    }
    assert counts == dict.fromkeys(counts, (len(found), len(marks)))
    assert sum(len(cluster.members) for cluster in session.clusters) == len(found)
    unread = {hit.document for hit in session.preview(10)}
    assert (unread & marks.keys(), len(unread)) == (set(), report.prisma.unread)


def test_a_mark_on_a_hidden_copy_is_the_works(collection, load):
    (shown, _), [hidden] = load("a.csv", "naps", "cars"), load("b.csv", "naps")
    session = collection.start_session("sleep")
    session.mark(hidden, "relevant")
    session.note(hidden, "see table 2")
    assert_everywhere(collection, session, {shown: "relevant"}, {shown: "see table 2"})
    session.mark_many({shown: "irrelevant"}, only_unmarked=True)
    assert session.marks == {shown: "relevant"}
    session.mark(shown, "irrelevant")
    session.note(shown, "")
    assert_everywhere(collection, session, {shown: "irrelevant"})
    assert (session.undo(), session.marks) == ([shown], {shown: "relevant"})
    session.mark(shown, None)
    assert session.marks == {}


def test_joining_loses_no_find_or_note_and_separating_gives_each_its_own_back(collection, load):
    naps, owls, _ = load("a.csv", "naps", "owls", "cars")
    session = collection.start_session("sleep")
    session.next_round()
    session.mark_many(marks := {naps: "irrelevant", owls: "relevant"})
    for id_, text in (notes := {naps: "too old", owls: "ask"}).items():
        session.note(id_, text)
    session.rename_cluster(owls, "Birds")
    assert_everywhere(collection, session, marks, notes)
    collection.duplicates.join(naps, owls)
    assert_everywhere(collection, session, {naps: "relevant"}, {naps: "too old\n\nask"})
    assert (session.cluster(owls).label, len(session.page(1).hits)) == ("Birds", 2)
    collection.duplicates.separate(owls)
    assert_everywhere(collection, session, marks, notes)


def test_marks_outlive_their_copy_and_return_with_their_work(collection, load):
    (first, owls, _), [second] = load("a.csv", "naps", "owls", "cars"), load("b.csv", "naps")
    session = collection.start_session("sleep", [first], [owls])
    session.note(first, "see table 2")
    collection.delete([first])
    assert_everywhere(collection, session, {second: "relevant", owls: "irrelevant"}, {second: "see table 2"})
    collection.delete([second, owls])
    assert_everywhere(collection, session, {})
    load("b.csv", "naps")
    assert_everywhere(collection, session, {second: "relevant"}, {second: "see table 2"})
    session.mark(second, "irrelevant")
    load("a.csv", "naps", "owls", "cars")
    [[shown, _]] = collection.duplicates.groups()
    assert_everywhere(collection, session, {shown: "irrelevant", owls: "irrelevant"}, {shown: "see table 2"})


def test_a_session_that_is_read_during_an_import_sees_its_end(collection, load):
    [first], [second] = load("a.csv", "naps"), load("b.csv", "naps")
    session = collection.start_session("sleep", [first])
    returning = collection.get(second)
    collection.delete([first, second])
    put(collection._store, [returning])
    session.summary()
    settle(collection._store)
    assert session.marks == {second: "relevant"}


def test_only_standing_marks_keep_a_record_from_deletion(collection, load):
    kept, undone, cleared, _ = load("a.csv", *ROWS)
    session = collection.start_session("sleep", [kept, cleared, undone])
    session.undo()
    session.mark(cleared, None)
    deletion = collection.delete_source("a.csv")
    assert (deletion.deleted, deletion.kept) == (3, 1)
    assert_everywhere(collection, session, {kept: "relevant"})


def test_records_are_new_to_a_session_that_has_taken_no_round(collection, load):
    session = collection.start_session("sleep", load("a.csv", "naps"))
    assert collection.review(session.id).new_since_import().count == 0
    _, *new = load("b.csv", "naps", "owls", "cars")
    assert sorted(collection.review(session.id).new_since_import().documents) == sorted(new)
