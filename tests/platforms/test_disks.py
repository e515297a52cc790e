"""A collection on a disk that takes no writes can still be searched, exported and backed up."""

import os
import shutil
import sqlite3
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner

from searchapp import Collection, StorageError
from searchapp.cli import main
from searchapp.web import create_app

from ..reliability.test_damage import no_file_beyond
from ..reliability.test_migrating import unprivileged

pytestmark = pytest.mark.skipif(not hasattr(os, "setresuid"), reason="These conditions are made on Linux.")


@pytest.fixture
def folder(labelled):
    """A closed collection with one session. Unlike `tmp_path`, its parent is open to another user."""
    labelled.start_session("比赛", relevant=["体育0"]).next_round()
    labelled.close()
    with TemporaryDirectory() as top:
        Path(top).chmod(0o777)
        yield shutil.copytree(labelled.folder, Path(top, "index"))


@contextmanager
def read_only(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    with unprivileged():
        yield


def test_a_read_only_collection_is_searched_and_backed_up(folder):
    with read_only(folder), Collection.open(folder) as collection:
        assert collection.search("足球").total == 2
        assert collection.status().documents == 10
        collection.backup(folder.with_name("saved"))
        for change in (lambda: collection.start_session("银行"), collection.rebuild):
            with pytest.raises(StorageError, match="is read-only"):
                change()
    with Collection.restore(folder.with_name("saved"), folder.with_name("restored")) as restored:
        assert (len(restored), restored.sessions()[0].relevant) == (10, 1)


def test_a_full_disk_is_searched_and_takes_marks_again_when_there_is_room(folder):
    with no_file_beyond(0):
        collection = Collection.open(folder)
        session = collection.session(collection.sessions()[0].id)
        assert collection.search("足球").total == 2
        with pytest.raises(StorageError):
            session.mark("体育1", "relevant")
    with collection:
        session.mark("体育1", "relevant")
        assert len(session.marks) == 2


def test_a_journal_that_cannot_be_read_is_never_passed_over(folder):
    with sqlite3.connect(folder / "collection.sqlite3") as connection:
        connection.execute("INSERT INTO settings VALUES ('only in the journal', 1)")
    crashed = shutil.copytree(folder, folder.with_name("crashed"), ignore=shutil.ignore_patterns("*-shm"))
    connection.close()
    with read_only(crashed), pytest.raises(StorageError, match="is read-only"):
        Collection.open(crashed)


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_an_export_to_a_full_disk_gets_one_line(labelled, tmp_path, ending):
    export = ["export", "--query", "", "--output", str(tmp_path / f"all.{ending}")]
    client = create_app(labelled).test_client()
    address = f"/export?q=&format={ending}"
    assert (usual := client.get(address)).status_code == 200
    with no_file_beyond(100):
        result = CliRunner().invoke(main, [*export, "--index", str(labelled.folder)], catch_exceptions=False)
        answer = client.get(address)
    assert (result.stderr.startswith("Error: Cannot write"), result.stderr.count("\n")) == (True, 1)
    # A download needs no room on the server's disk. A workbook's size varies with the time that it records.
    assert (answer.status_code, len(answer.data)) == (200, pytest.approx(len(usual.data), abs=10))


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StorageError, match=r"needs SQLite 3\.35"):
        Collection.open(tmp_path, create=True)
