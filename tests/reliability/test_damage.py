"""A full disk, damaged files and a newer format each get recovery or a clear message."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import pytest

from searchapp import Collection, StorageError


def overwrite_middle(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 8] = b"damaged!"
    path.write_bytes(data)


@pytest.mark.parametrize("pattern", ["manifest.npz", "*/postings_indices.npy", "*/whoosh-0/*.seg"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"x"), overwrite_middle])
def test_damaged_derived_data_is_rebuilt(small, pattern, damage):
    expected = small.matching_ids("title:owl")
    damage(next((small.folder / "derived").glob(pattern)))
    with Collection.open(small.folder) as reopened:
        assert reopened.matching_ids("title:owl") == expected


def test_derived_data_removed_while_open_is_rebuilt(small):
    expected = small.matching_ids("owl")
    shutil.rmtree(small.folder / "derived")
    assert small.matching_ids("owl") == expected


def test_any_derived_file_may_be_cut_short(small):
    def files():
        paths = [*small.folder.glob("derived/**/*"), *small.folder.glob("classifier/**/*")]
        filled = (path for path in paths if path.is_file() and path.stat().st_size)
        return sorted(filled, key=lambda path: (path.suffix, path.name))

    expected = small.matching_ids("title:owl OR yeast")
    small.rebuild()
    small.close()
    for place in range(len(files())):
        os.truncate(path := files()[place], path.stat().st_size // 2)
        with Collection.open(small.folder) as reopened:
            assert reopened.matching_ids("title:owl OR yeast") == expected, path.name
            assert reopened.classify(["yeast oven"])[0].label == "baking", path.name


@pytest.mark.parametrize("share", [0, 0.001, 0.1, 0.5, 0.9])
def test_a_store_that_was_cut_short_is_named(small, share):
    small.close()
    os.truncate(path := small.folder / "collection.sqlite3", int(share * path.stat().st_size))
    with pytest.raises(StorageError, match="Restore a backup"):
        Collection.open(small.folder)


def test_a_full_disk_is_named_and_changes_nothing(sample):
    sample._store.database.read("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="disk is full"):
        sample.add([{"text": "word " * 100_000}])
    assert len(sample) == 300


WRITES = {
    "add": lambda collection: collection.add([{"id": "new", "text": "owl " * 5000}]),
    "import": lambda collection: collection.add_files(collection.folder.with_name("owls.txt")),
    "delete": lambda collection: collection.delete(collection.matching_ids("heron")[:1]),
    "mark": lambda collection: collection.start_session("owl").mark("baking0", "relevant"),
    "train": Collection.train,
    "rebuild": Collection.rebuild,
    "backup": lambda collection: collection.backup(collection.folder.with_name("saved")),
}


@contextmanager
def no_file_beyond(size):
    """The system refuses writes as on a full disk, to SQLite, Whoosh and NumPy alike."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def no_flush_after(flushes):
    """Some file systems find only now that there is no room."""
    calls = count()

    def fsync(_):
        if next(calls) >= flushes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        yield


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize(("shortage", "room"), [(no_file_beyond, 100), (no_flush_after, 1)])
def test_wherever_room_runs_out_there_is_a_message_and_the_next_try_works(small, write, shortage, room):
    small.folder.with_name("owls.txt").write_text("Owls\n" + "owl " * 5000)
    session, refusals = small.start_session("owl", relevant=["birds0"]), []
    for step in count():
        with shortage(room * 5**step - 1):
            try:
                WRITES[write](small)
                break
            except StorageError as error:
                refusals.append(error)
            assert small.search("owl").hits
        assert not small.folder.with_name("saved").exists()
    assert refusals or (shortage is no_flush_after and write == "mark")  # SQLite flushes by itself
    with Collection.open(small.folder) as reopened:
        assert reopened.session(session.id).marks == {"birds0": "relevant"}
        having = {d.id for d in reopened.documents() if "owl" in d.title + d.text}
        assert set(reopened.matching_ids("owl")) == having
        assert reopened.classify(["yeast oven"])[0].label == "baking"


def test_a_newer_format_is_refused_and_left_as_it_is(small, tmp_path):
    small.backup(tmp_path / "saved")
    small.close()
    for path in (store := small.folder / "collection.sqlite3", tmp_path / "saved"):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    with pytest.raises(StorageError, match="newer searchapp"):
        Collection.open(small.folder, create=True)
    with pytest.raises(StorageError, match="newer searchapp"):
        Collection.restore(tmp_path / "saved", tmp_path / "new")
    assert store.read_bytes() == before
    assert not (tmp_path / "new").exists()
