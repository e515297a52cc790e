"""A mark is acknowledged only if it is in the file that the next start will open."""

import os
import shutil

import pytest

from searchapp import Collection, StorageError
from searchapp.store.sqlite import database

FILE = "collection.sqlite3"


def marks_in(folder):
    with Collection.open(folder) as collection:
        return [collection.session(summary.id).marks for summary in collection.sessions()]


def test_the_file_alone_holds_every_mark(small, tmp_path):
    session = small.start_session("owl", relevant=["birds0"])
    (tmp_path / "elsewhere").mkdir()
    (small.folder / FILE).rename(tmp_path / "elsewhere" / FILE)
    with pytest.raises(StorageError, match="moved or replaced"):
        session.mark("birds1", "relevant")
    assert marks_in(tmp_path / "elsewhere") == [{"birds0": "relevant"}]


@pytest.mark.parametrize("put_in_place", [os.replace, shutil.copyfile, shutil.copy2])
@pytest.mark.parametrize("other", ["backup", "older copy", "another collection"])
def test_a_file_that_takes_its_place_is_left_as_it_is(small, tmp_path, other, put_in_place):
    session, path = small.start_session("owl", relevant=["birds0"]), tmp_path / FILE
    if other == "backup":
        small.backup(path)
    elif other == "older copy":
        shutil.copyfile(small.folder / FILE, path)
    else:
        Collection.open(tmp_path, create=True).close()
    session.mark("birds1", "relevant")

    content = path.read_bytes()
    put_in_place(path, small.folder / FILE)
    for _ in range(2):
        with pytest.raises(StorageError, match="moved or replaced"):
            session.mark("birds2", "relevant")
    small.close()
    assert (small.folder / FILE).read_bytes() == content
    assert marks_in(small.folder) == ([] if other == "another collection" else [{"birds0": "relevant"}])


def test_a_file_cut_to_nothing_while_open_is_damaged(small):
    session = small.start_session("owl")
    os.truncate(small.folder / FILE, 0)
    with pytest.raises(StorageError, match="damaged"):
        session.mark("birds0", "relevant")


def test_a_restore_or_a_change_by_another_is_no_replacement(small, tmp_path):
    session = small.start_session("owl")
    small.backup(tmp_path / "saved")
    session.mark("birds0", "relevant")
    with Collection.restore(tmp_path / "saved", small.folder, overwrite=True) as other:
        other.session(session.id).mark("birds1", "relevant")
    (small.folder / FILE).touch()
    session.mark("birds2", "relevant")
    assert marks_in(small.folder) == [{"birds1": "relevant", "birds2": "relevant"}]


def test_marks_made_just_as_a_backup_is_restored_do_not_stop_the_server(
    sample, session, tmp_path, monkeypatch
):
    sample.backup(tmp_path / "saved")
    set_stamp = database.set_stamp

    def mark_meanwhile(*arguments):
        set_stamp(*arguments)
        for id_ in ("s001", "s002", "s003"):
            session.mark(id_, "skip")

    monkeypatch.setattr(database, "set_stamp", mark_meanwhile)
    Collection.restore(tmp_path / "saved", sample.folder, overwrite=True).close()
    session.mark("s004", "skip")
    assert [id_ for id_, mark in session.marks.items() if mark == "skip"] == ["s004"]
