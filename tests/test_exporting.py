"""Exporting a session, and taking its marks to another collection."""

import io
import json

import pytest
from click.testing import CliRunner

from searchapp import Collection
from searchapp.cli import main
from searchapp.formats.writers import WRITERS
from searchapp.records import Origin

ANIMALS = ["owls", "bats", "cats", "dogs", "mice", "rats", "cows", "bees", "eels", "ants"]
PAPERS = [
    {
        "id": f"p{n}",
        "title": f"Sleep in {animal} at night",
        "text": f"How {animal} sleep.",
        "doi": f"10.1000/{n}",
        "label": "wild" if n % 2 else "tame",
    }
    for n, animal in enumerate(ANIMALS)
]


@pytest.fixture
def session(collection):
    collection.add(PAPERS)
    return collection.start_session("sleep")


def exported(collection, session):
    output = io.BytesIO()
    count = collection.export_session(session.id, output, ".jsonl")
    rows = [json.loads(line) for line in output.getvalue().splitlines()]
    assert count == len(rows)
    return rows


def test_every_record_is_accounted_for(collection, session):
    shown = [hit.id for hit in session.next_round(4).hits]
    session.mark_many(dict(zip(shown, ["relevant", "irrelevant", "skip"], strict=False)))
    session.note(shown[3], "ask")
    rows = exported(collection, session)
    assert [row["rank"] for row in rows] == list(range(1, 11))
    assert {row["id"]: row["mark"] for row in rows if row["mark"]} == session.marks
    assert [(row["id"], row["note"]) for row in rows if row["note"]] == [(shown[3], "ask")]
    assert (rows[0]["cluster"], rows[0]["category"]) == (
        session.clusters[0].label,
        collection.get(shown[0]).label,
    )
    assert session.rounds == 1


def test_duplicates_follow_the_record_that_is_shown(collection, write):
    collection.add_files(
        [write("a.csv", "title\nSleep and memory\nOwls"), write("b.csv", "title\nSleep and memory")]
    )
    rows = exported(collection, collection.start_session("memory"))
    assert [(row["source"], row["duplicate_of"]) for row in rows] == [
        ("a.csv", None),
        ("b.csv", rows[0]["id"]),
        ("a.csv", None),
    ]


@pytest.mark.parametrize("extension", WRITERS)
def test_marks_travel_to_another_collection_only_on_request(collection, session, tmp_path, extension):
    session.mark_many({"p1": "highly_relevant", "p2": "irrelevant"})
    session.note("p1", "=见\n表")
    with (path := tmp_path / f"out{extension}").open("wb") as file:
        collection.export_session(session.id, file, extension)
    with Collection.open(tmp_path / "other", create=True) as other:
        assert other.add_files([path]).added == 10
        again = other.start_session("sleep")
        assert again.marks == {}
        report = other.import_marks(again.id, path)
        assert (report.marked, report.relevant, report.unjudged, report.problems) == (2, 1, 8, [])
        assert {other.get(id_).metadata["id"]: mark for id_, mark in again.marks.items()} == session.marks
        assert list(again.notes.values()) == ["=见\n表"]
        assert {marking.origin for marking in again.history()} == {Origin.IMPORTED}


def test_the_commands(tmp_path, write):
    def run(*arguments, code=0):
        result = CliRunner().invoke(main, [*map(str, arguments), "--index", str(tmp_path / "index")])
        assert result.exit_code == code, result.output
        return result.output

    table = write("a.csv", "Name,Kind\nSleep and memory,x\nOwls at night,y\n")
    assert "Name, Kind" in run("index", table, code=1)
    assert "a.csv: 2 added" in run("index", table, "--column", "title=Name", "--column", "label=Kind")
    assert "1 of them duplicates" in run("index", write("b.ris", "TY  - JOUR\nTI  - Sleep and memory\n"))
    hidden = run("duplicates").splitlines()[1].split()[0]
    run("duplicates", "--separate", hidden)
    assert run("duplicates") == "Groups of duplicates: 0.\n"
    assert run("delete", "--source", "b.ris") == "Documents deleted: 1.\n"

    with Collection.open(tmp_path / "index") as collection:
        collection.start_session("owls", name="birds")
    assert run("import-marks", "birds", write("k.txt", "Owls at night"), "--all-relevant").startswith(
        "1 marked"
    )
    output = tmp_path / "out.ris"
    assert run("export", "--query", "", "--category", "x", "--output", output).endswith(": 1.\n")
    run("export", "birds", "--output", output)
    assert "(birds)" in run("export", "absent", "--output", output, code=1)
    assert "N1  - Mark: relevant" in output.read_text("utf-8")
    assert ".xlsx" in run("export", "birds", "--output", tmp_path / "out.doc", code=1)
