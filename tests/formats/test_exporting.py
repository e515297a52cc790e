"""Exports, the way back from them, and marks made elsewhere."""

import csv
import io
import json

import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searchapp import Collection, SearchAppError
from searchapp.cli import main
from searchapp.formats.encoding import UNREADABLE
from searchapp.formats.export_row import ExportedRecord
from searchapp.formats.writers import WRITERS, writer_for
from searchapp.records import Document, Origin

AWKWARD = [
    '针灸,"失眠"',
    "=1+1",
    "'=1",
    "-2",
    "@x",
    "a\nER  - \nb",
    "a\r\nb ",
    "<r>x</r>",
    "_x0041_",
    "<i>a</i> &amp;",
    "007",
    "a\xa0b",
    "a; b",
]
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


def written(documents, extension):
    output = io.BytesIO()
    writer_for(extension).write((ExportedRecord(document, note="=cmd()") for document in documents), output)
    return output.getvalue()


def assert_round_trip(read, documents, extension):
    found = read(f"out{extension}", written(documents, extension))
    assert not found.faults
    assert found.documents == [
        Document("", d.title, d.text, d.label, {"id": d.id, **d.metadata}, d.fields) for d in documents
    ]


@pytest.fixture
def session(collection):
    collection.add(PAPERS)
    return collection.start_session("sleep")


@pytest.mark.parametrize("extension", WRITERS)
def test_export_then_import_loses_nothing(read, extension):
    documents = [Document(t, t, t, t, {"authors": [t, "Li"], "journal": t, "id": t, t: [1]}) for t in AWKWARD]
    documents.append(
        Document("long", "", "𠮷野家 " * 12_000, None, {"year": "n.d.", "doi": 7}, {"heading": "x"})
    )
    assert_round_trip(read, documents, extension)


# All but the noncharacter by which readers mark damaged bytes, and which they report.
CHARACTERS = st.characters(codec="utf-8", min_codepoint=1, exclude_characters=UNREADABLE)


@pytest.mark.parametrize("extension", WRITERS)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text(CHARACTERS, min_size=1), min_size=3, max_size=3))
def test_any_text_survives_the_round_trip(read, extension, texts):
    assert_round_trip(read, [Document("a", texts[0], texts[1], None, {"keywords": [texts[2]]})], extension)


def test_spreadsheets_see_chinese_and_never_a_formula():
    documents = [Document(text, text, text) for text in AWKWARD]
    content = written(documents, ".csv")
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert [row["title"] for row in rows[:2]] == ['针灸,"失眠"', "'=1+1"]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    sheet = openpyxl.load_workbook(io.BytesIO(written(documents, ".xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    assert sheet["F3"].value == "=1+1"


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


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "record_id,title,included\n5,SLEEP IN OWLS AT NIGHT,1\n"
            "6,Sleep in bats at night.,0\n7,Sleep in cats at night,-1\n",
        ),
        ("a.csv", "doi,included,asreview_label\n10.1000/0,0,1.0\n10.1000/1,,0.0\n10.1000/2,1,\n"),
        ("a.csv", "id,mark\np0,Relevant\np1,排除\n"),
        (
            "a.ris",
            "TY  - JOUR\nDO  - 10.1000/0\nN1  - ASReview_relevant\nER  - \n"
            "TY  - JOUR\nDO  - 10.1000/1\nN1  - x\nN1  - ASReview_irrelevant\nER  - \n",
        ),
        (
            "a.csv",
            'doi,notes\n10.1000/0,RAYYAN-INCLUSION: {"A"=>"Included"}\n'
            '10.1000/1,RAYYAN-INCLUSION: {"A"=>"Excluded"}\n',
        ),
    ],
)
def test_marks_from_other_tools(collection, session, write, name, content):
    assert not collection.import_marks(session.id, write(name, content)).problems
    assert session.marks == {"p0": "relevant", "p1": "irrelevant"}


def test_a_list_of_known_papers(collection, session, write):
    session.mark("p3", "irrelevant")
    path = write(
        "known.txt", "\nhttps://doi.org/10.1000/0\n2. Sleep in bats at night\np2\n10.1000/3\nUnknown paper\n"
    )
    with pytest.raises(SearchAppError, match="no marks"):
        collection.import_marks(session.id, path)
    report = collection.import_marks(session.id, path, all_relevant=True)
    assert session.marks == {"p3": "irrelevant", "p0": "relevant", "p1": "relevant", "p2": "relevant"}
    assert (report.kept, report.unmatched, [problem.line for problem in report.problems]) == (1, 1, [6])


def test_an_id_that_names_another_paper_marks_nothing(collection, session, write):
    report = collection.import_marks(
        session.id, write("a.csv", "id,title,included\np0,Rice yields in Hunan,1\n")
    )
    assert (session.marks, report.unmatched) == ({}, 1)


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
