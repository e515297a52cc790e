"""A reading goes to another laptop as a file, and its marks come back as an export."""

import pytest
from click.testing import CliRunner

from searchapp import Collection, SearchAppError
from searchapp.cli import main

PAPERS = [
    {"title": "Barn owls hunt voles by ear", "text": "Owls were tested in the dark.", "doi": "10.1000/owls"},
    {"title": "猫头鹰的夜间捕食行为", "text": "观察了猫头鹰在夜间捕食田鼠的过程。", "year": 2020},
    {"title": "Herons wade in winter", "text": "Herons were counted on frozen lakes."},
    {"title": "Editorial", "text": "On owls."},
    {"title": "Editorial", "text": "On the price of binoculars."},
]


@pytest.fixture
def second(collection):
    collection.add({"id": str(number), **paper} for number, paper in enumerate(PAPERS))
    first = collection.start_session("owls", ["0", "1"], ["3", "4"])
    first.note("0", "A classic")
    first.set_criteria("Wild owls", ["Not owls"])
    return collection.second_reading(first.id, "Reader B", share=1)


@pytest.fixture
def laptop(tmp_path):
    with Collection.open(tmp_path / "laptop", create=True) as opened:
        yield opened


@pytest.fixture
def sent(collection, second, tmp_path):
    def send():
        with (path := tmp_path / "reading.jsonl").open("wb") as file:
            collection.export_reading(second.id, file)
        return path

    return send


def send_back(laptop, session, collection, second):
    with (path := laptop.folder / "marks.csv").open("wb") as file:
        laptop.export_session(session.id, file, ".csv", own=True)
    return collection.import_marks(second.id, path)


@pytest.mark.parametrize("held", [0, 2, 5])
def test_marks_return_to_their_records_whatever_their_ids_on_the_other_laptop(
    collection, second, laptop, sent, held
):
    laptop.add({"id": str(4 - number), **paper} for number, paper in enumerate(PAPERS[:held]))
    assert not {"relevant", "classic"} & set(sent().read_text("utf-8").replace('"', " ").split())
    theirs = laptop.start_reading(sent())
    assert (theirs.name, theirs.queries, theirs.criteria) == ("Reader B", ["owls"], second.criteria)
    assert len(laptop) == max(held, 4)
    for hit in theirs.next_round().hits:
        reason = "Not owls" if "price" in hit.snippet else ""
        theirs.mark(hit.id, "relevant" if "owls" in hit.snippet.lower() else "irrelevant", reason=reason)
    assert send_back(laptop, theirs, collection, second).unmatched == 0
    assert second.marks == {"0": "relevant", "1": "irrelevant", "3": "relevant", "4": "irrelevant"}
    assert second.reasons == {"4": "Not owls"}


def test_a_later_file_replaces_the_marks_of_an_earlier_one_and_no_others(collection, second, laptop, sent):
    theirs = laptop.start_reading(sent())
    theirs.mark_many(dict.fromkeys(theirs.confined_to, "irrelevant"), reason="Not owls")
    send_back(laptop, theirs, collection, second)
    second.mark("4", "skip")
    theirs.mark_many(dict.fromkeys(theirs.confined_to, "relevant"))
    assert [each.id for each in send_back(laptop, theirs, collection, second).disagreements] == ["4"]
    assert second.marks == {"0": "relevant", "1": "relevant", "3": "relevant", "4": "skip"}


def test_a_reading_that_is_sent_again_goes_on_in_the_same_session(collection, second, laptop, sent):
    theirs = laptop.start_reading(sent())
    theirs.mark_many(dict.fromkeys(theirs.confined_to, "relevant"))
    collection.session(second.readers.first).mark("2", "irrelevant")
    collection.confine_reading(second.id, 1)
    assert laptop.start_reading(sent()).id == theirs.id
    assert [hit.title for hit in theirs.next_round().hits] == ["Herons wade in winter"]


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe", b"[1]", b'{"title": "Owls"}', b'{"searchapp_reading": {"id": "a"}}']
)
def test_another_file_is_refused(laptop, write, content):
    with pytest.raises(SearchAppError, match="not a reading"):
        laptop.start_reading(write("reading.jsonl", content))
    assert laptop.sessions() == []


def test_the_commands_show_no_counts_until_the_comparison(collection, second, laptop, tmp_path):
    def run(*words, at=collection):
        result = CliRunner().invoke(main, [*map(str, words), "--index", str(at.folder)])
        assert result.exit_code == 0, result.output
        return result.output

    run("second-reading", "owls", "--name", "C", "--share", "0.5", "--output", tmp_path / "c.jsonl")
    assert "Records to read: 2." in run("start-reading", tmp_path / "c.jsonl", at=laptop)
    theirs = laptop.session(laptop.sessions()[0].id)
    theirs.mark_many(dict.fromkeys(theirs.confined_to, "relevant"))
    run("export", "C", "--output", tmp_path / "c.ris", at=laptop)
    assert "relevant" not in run("import-marks", "C", tmp_path / "c.ris") + run("status")
    assert "Decided by both: 2." in run("compare", "owls", "C")


def test_a_backup_keeps_readings_as_they_were(collection, second, tmp_path):
    second.mark("0", "irrelevant")
    collection.backup(tmp_path / "blind")
    collection.compare(second.readers.first, second.id).resolve("0", "relevant")
    collection.backup(tmp_path / "compared")
    Collection.restore(tmp_path / "blind", collection.folder, overwrite=True).close()
    assert (second.summary().blind, second.agreed_decisions()["0"].mark) == (True, "irrelevant")
    Collection.restore(tmp_path / "compared", collection.folder, overwrite=True).close()
    assert second.comparisons()[0].resolved == ["0"]


def test_full_texts_on_a_laptop_say_where_their_screening_is(collection, second, laptop, tmp_path):
    reading = collection.second_reading(collection.next_stage(second.readers.first).id)
    with (path := tmp_path / "reading.jsonl").open("wb") as file:
        collection.export_reading(reading.id, file)
    report = laptop.review(laptop.start_reading(path).id).report()
    assert (report.prisma.sought, "is in another collection" in report.methods[1]) == (2, True)
