"""Backing up while others work, and restoring."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from searchapp import Collection, SearchAppError, StorageError
from searchapp.topics.profiles import Profile
from searchapp.web import create_app


def test_a_backup_brings_back_everything_and_overwrites_only_when_told(sample, tmp_path):
    session = sample.start_session("sleep", relevant=["s001"])
    sample.backup(backup := tmp_path / "saved")
    sample.delete(["s002"])
    with pytest.raises(SearchAppError, match="already holds"):
        Collection.restore(backup, sample.folder)
    with Collection.restore(backup, sample.folder, overwrite=True) as restored:
        assert restored.search().total == len(restored) == 300
        assert restored.session(session.id).marks == {"s001": "relevant"}


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_bad_backup_makes_no_collection(tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(SearchAppError, match="not a searchapp backup"):
        Collection.restore(tmp_path / "bad", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_damaged_collection_can_be_restored_in_place(sample, tmp_path):
    sample.backup(tmp_path / "saved")
    sample.close()
    (sample.folder / "collection.sqlite3").write_bytes(b"garbage" * 1000)
    with pytest.raises(StorageError, match="Restore a backup"):
        Collection.open(sample.folder)
    with Collection.restore(tmp_path / "saved", sample.folder, overwrite=True) as restored:
        assert restored.search().total == 300


def test_a_backup_made_while_serving_has_every_mark_acknowledged_before_it(sample, tmp_path):
    session, client, acknowledged = sample.start_session("sleep"), create_app(sample).test_client(), []

    def mark_all():
        for document in sample.documents():
            reply = client.put(f"/api/sessions/{session.id}/marks/{document.id}", json={"mark": "skip"})
            assert reply.status_code == 200
            acknowledged.append(document.id)

    before = []
    with ThreadPoolExecutor(1) as pool, Collection.open(sample.folder) as other:
        marking = pool.submit(mark_all)
        for place in range(3):
            while len(acknowledged) < 1 + 100 * place and not marking.done():
                other.status()
            before.append(list(acknowledged))
            other.backup(tmp_path / f"saved-{place}")
        marking.result()
    for place, expected in enumerate(before):
        with Collection.restore(tmp_path / f"saved-{place}", tmp_path / f"restored-{place}") as restored:
            assert list(restored.session(session.id).marks)[: len(expected)] == expected


def test_a_backup_holds_only_numbers_and_text_so_no_pickle(small, tmp_path):
    small.start_session("owl", relevant=["birds0"]).next_round()
    small.backup(tmp_path / "saved")
    with closing(sqlite3.connect(tmp_path / "saved")) as backup:
        tables = [name for (name,) in backup.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        cells = [cell for name in tables for row in backup.execute(f"SELECT * FROM {name}") for cell in row]
        for (value,) in backup.execute("SELECT value FROM settings UNION ALL SELECT details FROM events"):
            json.loads(value)
        profiles = [profile for (profile,) in backup.execute("SELECT profile FROM topics")]
    assert all(np.isfinite(Profile.unpack(profile).weights).all() for profile in profiles)
    assert {type(cell) for cell in cells if cell not in profiles} == {str, int, float, type(None)}


def test_a_backup_never_replaces_a_file(small, tmp_path):
    (tmp_path / "thesis").write_text("precious")
    with pytest.raises(SearchAppError, match="already exists"):
        small.backup(tmp_path / "thesis")
    assert (tmp_path / "thesis").read_text() == "precious"


@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_a_backup_that_was_cut_short_overwrites_nothing(small, tmp_path, share):
    small.backup(saved := tmp_path / "saved")
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    small.delete(["birds0"])
    with pytest.raises(SearchAppError, match="damaged"):
        Collection.restore(saved, small.folder, overwrite=True)
    assert len(small) == 23
