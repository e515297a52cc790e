"""`index`, `imports`, `delete` and `duplicates`."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from searchapp.cli import main

SLEEP = "title,abstract,doi\nSleep and memory in adults,We study sleep.,10.1000/a\n"


@pytest.fixture
def run(collection):
    def invoke(*arguments, typed=None, code=0):
        given = [*map(str, arguments), "--index", str(collection.folder)]
        result = CliRunner().invoke(main, given, input=typed, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return invoke


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write_file


def advised(output, advice):
    """The arguments of the command that follows these words."""
    line = next(line for line in output.splitlines() if advice in line)
    return shlex.split(line.rpartition(": searchapp ")[2])


def test_an_import_is_listed_and_undone_as_its_report_says(run, write, collection):
    assert run("imports") == "There are no imports.\n"
    run("index", write("good/scopus.csv", SLEEP))
    undo = advised(run("index", write("bad/scopus.csv", "title\nCats\nDogs\n")), "To undo import 2")
    assert undo[-2:] == ["--index", str(collection.folder)]
    assert "scopus.csv (2): 2 added" in run("imports", 2)
    for typed in ("n\n", None):
        assert "Documents to delete: 2. Go on?" in run(*undo, typed=typed, code=1)
    assert len(collection) == 3
    assert run(*undo, typed="y\n").endswith("Documents deleted: 2.\n")
    assert run("imports").splitlines()[0].endswith("2 added  [undone]")
    assert [report["state"] for report in json.loads(run("imports", "--json"))] == ["undone", "done"]
    assert json.loads(run("imports", 1, "--undo", "--yes", "--json"))["deleted"] == 1


def test_missing_records_go_only_when_asked(run, write, collection):
    notes = [write(f"notes/{n}.txt", f"Note{n} is here") for n in range(6)]
    run("index", folder := notes[0].parent)
    for note in notes[1:]:
        note.unlink()
    assert run(*advised(run("index", folder), "To remove them"), "--yes") == "Documents deleted: 5.\n"
    assert "Restored: 5." in run("imports", 2, "--undo", "--yes")
    assert len(collection) == 6
    assert "5 removed" in run("index", folder, "--remove-missing")


def test_columns_are_chosen_afterwards_for_one_table(run, write, collection):
    tables = write("my birds.csv", "Name,Story\nOwl,It hunts\n"), write("bare.csv", "Bat,It flies\n")
    command = advised(run("index", *tables, code=1), "To choose columns")
    assert '--file "my birds.csv"; --file bare.csv' in run("imports", 1, "--column", "title=Name", code=1)
    names = {"title=NAME": "title=Name", "text=NAME": "text=Story"}
    assert "Columns of my birds.csv: title=Name, text=Story" in run(*(names.get(a, a) for a in command))
    report = json.loads(run("imports", 1, "--column", "title=1", "--no-header", "--json"))
    assert (report["added"], [document.title for document in collection.documents()]) == (2, ["Owl", "Bat"])


@pytest.mark.parametrize(
    "arguments", [["--undo"], [1, "--undo", "--remove-missing"], [1, "--no-header"], [1, "--column", "title"]]
)
def test_orders_that_do_not_fit_are_refused(run, arguments):
    assert len(run("imports", *arguments, code=2).splitlines()) == 1


def test_deleting_sources_keeps_the_last_marked_copy_until_it_is_named(run, write, collection):
    run("index", write("a.csv", SLEEP + "Cats,They purr.,\n"), write("b.csv", SLEEP.upper()))
    collection.start_session("", [collection.search("sleep").hits[0].id])
    run("delete", "--source", "a.csv", "--source", "absent.csv", code=1)
    run("delete", "absent", "--source", "a.csv", code=1)
    assert len(collection) == 3
    counts, advice = run("delete", "--source", "a.csv", "--source", "b.csv").splitlines()
    assert counts == "Documents deleted: 2. Kept for a mark, a note, a label or a PDF: 1."
    assert (run("delete", advice.split()[-1]), len(collection)) == ("Documents deleted: 1.\n", 0)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_on_a_terminal_deleting_a_source_asks_first(run, write, collection):
    run("index", write("a.csv", SLEEP))
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n")
    command = [sys.executable, "-m", "searchapp", "delete", "--source", "a.csv", "--index", collection.folder]
    asked = subprocess.run(command, stdin=terminal, capture_output=True, text=True).stderr
    os.close(keyboard)
    os.close(terminal)
    assert "Documents to delete: 1. Go on?" in asked
    assert len(collection) == 1


def test_possible_duplicates_are_decided_and_undone(run, write, collection):
    row = "title,authors,year\nHow owls sleep when the nights are long,Keeper A,{}\n"
    run("index", write("a.csv", row.format(2010)), write("b.csv", row.format(2011)))
    *records, total = run("duplicates", "--possible").splitlines()
    pair = [line.split()[0] for line in records]
    assert total == "Possible duplicates: 1."
    undo = advised(run("duplicates", "--join", *pair), "To undo")
    assert collection.duplicates.groups() == [pair]
    assert run("duplicates", "--decisions").startswith("Decision 1: same work")
    run(*undo)
    assert run("duplicates", "--keep-apart", *pair, "--possible").endswith("Possible duplicates: 0.\n")
    assert not collection.duplicates.groups()
