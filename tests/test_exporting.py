"""Exporting a session, and taking its marks to another collection."""

import io
import json

import pytest
from click.testing import CliRunner

from searchapp import Collection, SearchAppError
from searchapp.cli import main
from searchapp.formats.writers import WRITERS
from searchapp.records import Origin

FINDS = ["relevant", "highly_relevant"]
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


def exported(collection, session, **choices):
    output = io.BytesIO()
    count = collection.export_session(session.id, output, ".jsonl", **choices)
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


@pytest.mark.parametrize(
    ("choices", "ids"),
    [
        ({"marks": FINDS}, ["p3", "p2"]),
        ({"marks": ["irrelevant", "skip"]}, ["p1", "p0"]),
        ({"marks": FINDS, "filters": {"category": ["wild"]}}, ["p3"]),
        ({"marks": []}, []),
    ],
)
def test_only_what_is_chosen_is_written(collection, session, choices, ids):
    session.mark_many({"p3": "relevant", "p2": "highly_relevant", "p1": "irrelevant", "p0": "skip"})
    session.set_filters({"category": ["tame"]})
    assert [row["id"] for row in exported(collection, session, **choices)] == ids
    assert len(exported(collection, session, marks=["unmarked"])) == 6


def test_a_cluster_is_exported_without_the_unread_records_that_resemble_it(sample):
    session = sample.start_session("苹果", relevant=["s001", "s002"])
    for cluster in session.clusters:
        rows = exported(sample, session, clusters=[cluster.id])
        assert [(row["id"], row["cluster"]) for row in rows] == [
            (id_, cluster.label) for id_ in cluster.members
        ]
    assert len(session.clusters) == 2


@pytest.mark.parametrize("choices", [{"marks": "relevant"}, {"marks": ["good"]}, {"clusters": ["p9"]}])
def test_a_choice_that_means_nothing_is_refused(collection, session, choices):
    with pytest.raises(SearchAppError):
        exported(collection, session, **choices)


def test_a_find_is_written_once_with_all_that_its_copies_know(collection, write):
    collection.add_files(write("a.csv", "title,doi\nSleep and memory,10.1000/1"))
    collection.add_files(
        write("b.csv", "title,doi,pmid,abstract\nSleep and memory,10.1000/1,12345678,It helps.")
    )
    session = collection.start_session("memory", relevant=collection.ids_from("b.csv"))
    [row] = exported(collection, session, marks=FINDS)
    assert (row["mark"], row["text"], row["other"]["metadata"]["pmid"]) == (
        "relevant",
        "It helps.",
        "12345678",
    )
    assert [row["mark"] for row in exported(collection, session, marks=FINDS, duplicates=True)] == [
        "relevant",
        None,
    ]
    assert len(exported(collection, session, duplicates=False)) == 1


def test_the_marks_are_the_agreed_ones_once_the_readers_have_compared(collection, session):
    def decisions(**choices):
        rows = exported(collection, session, marks=[*FINDS, "irrelevant"], **choices)
        return {row["id"]: (row["mark"], row["reason"], row["conflict"]) for row in rows}

    second = collection.second_reading(session.id, name="B")
    session.mark_many({"p1": "relevant", "p2": "irrelevant"})
    second.mark_many({"p1": "irrelevant", "p2": "relevant", "p3": "relevant"})
    own = {"p1": ("relevant", "", None), "p2": ("irrelevant", "", None)}
    assert decisions() == own
    collection.compare(session.id, second.id).resolve("p1", "irrelevant", reason="Wrong animal")
    assert decisions() == {
        "p1": ("irrelevant", "Wrong animal", "resolved"),
        "p2": ("relevant", "", "unresolved"),
        "p3": ("relevant", "", None),
    }
    assert decisions(own=True) == own


@pytest.mark.parametrize("extension", WRITERS)
def test_marks_travel_to_another_collection_only_on_request(collection, session, tmp_path, extension):
    session.mark_many({"p1": "highly_relevant", "p2": "irrelevant"})
    session.mark("p2", "irrelevant", reason="=对象不符")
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
        assert list(again.reasons.values()) == ["=对象不符"]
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
    assert run("export", "birds", "--finds", "--output", output).endswith(": 1.\n")
    assert run("export", "birds", "--mark", "unmarked", "--category", "y", "--output", output).endswith(
        ": 0.\n"
    )
