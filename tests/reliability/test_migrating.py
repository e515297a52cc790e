"""A migration is backed up first, and happens whole or not at all."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from searchapp import Collection
from searchapp.errors import StorageError
from searchapp.store import STORE_FILE

from .test_stored_formats import check_copies, check_whole, copy_of

FIXTURE = "format-1-0.2.0"
NOBODY = 65534
OPEN = "import sys; from searchapp import Collection; Collection.open(sys.argv[1]).close()"


@pytest.fixture
def stored(tmp_path):
    return copy_of(FIXTURE, tmp_path)


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        pragmas = [
            connection.execute(f"PRAGMA {name}").fetchone() for name in ("user_version", "application_id")
        ]
        return pragmas, list(connection.iterdump())


def backups(stored):
    return list(stored.glob("collection/format-1-*.backup"))


def open_whole(stored):
    with Collection.open(stored / "collection") as collection:
        check_whole(collection, stored)
        check_copies(collection, stored)
        assert sum(each.added for each in collection.imports.list()) == 18


def open_and_die(folder, step):
    """In another process, which is killed when it has run the method `step` once."""
    code = f"""
import os, signal
from searchapp.store.sqlite import database, works
step = {step}
{step} = lambda *args: (step(*args), os.kill(os.getpid(), signal.SIGKILL))
{OPEN}"""
    assert subprocess.run([sys.executable, "-c", code, folder], check=False).returncode == -signal.SIGKILL


def open_at_once(folder):
    code = f"import searchapp.collection; print(flush=True); input(); {OPEN}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", code, folder], **pipes) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        os.write(process.stdin.fileno(), b"\n")
    for process in processes:
        process.communicate()
    assert [process.returncode for process in processes] == [0, 0]


def test_it_is_backed_up_once_as_the_earlier_release_left_it(stored):
    before = contents(stored / "collection" / STORE_FILE)
    open_whole(stored)
    open_whole(stored)
    assert list(map(contents, backups(stored))) == [before]


def test_one_that_fails_leaves_the_file_as_it_was(stored):
    path, page_limit = stored / "collection" / STORE_FILE, "PRAGMA max_page_count = 1"
    before = contents(path)
    with pytest.MonkeyPatch.context() as patch:
        connect = sqlite3.connect
        patch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k).execute(page_limit).connection)
        with pytest.raises(StorageError, match="disk is full"):
            Collection.open(path.parent)
    assert (contents(path), backups(stored)) == (before, [])
    open_whole(stored)


@pytest.mark.parametrize(
    ("step", "committed"),
    [("database.Database.copy_to", False), ("works.Links.decide", False), ("works.Links.put_keys", True)],
)
def test_one_that_is_killed_is_finished_by_the_next_opening(stored, step, committed):
    before = contents(path := stored / "collection" / STORE_FILE)
    open_and_die(path.parent, step)
    assert (contents(path) != before) == committed
    assert list(map(contents, backups(stored))) == [before]
    open_whole(stored)


def test_two_processes_migrate_it_once(stored):
    open_at_once(stored / "collection")
    assert len(backups(stored)) == 1
    open_whole(stored)


@contextmanager
def unprivileged():
    """Nothing is read-only to root."""
    if user := os.geteuid():
        yield
        return
    os.setresuid(NOBODY, NOBODY, user)
    try:
        yield
    finally:
        os.setresuid(user, user, user)


def test_a_read_only_folder_gets_a_message():
    with TemporaryDirectory() as top:  # unlike `tmp_path`, it can be opened to another user
        Path(top).chmod(0o755)
        folder = copy_of(FIXTURE, Path(top)) / "collection"
        before = (folder / STORE_FILE).read_bytes()
        (folder / STORE_FILE).chmod(0o444)
        folder.chmod(0o555)
        with unprivileged(), pytest.raises(StorageError, match="is read-only") as raised:
            Collection.open(folder)
        assert str(folder) in str(raised.value)
        assert (folder / STORE_FILE).read_bytes() == before
