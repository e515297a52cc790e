"""Changes, damage, kills and backups: the stored documents and marks always win."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from searchapp import Collection, SearchAppError, StorageError
from searchapp.retrieval import batches, updating
from searchapp.sample import sample_documents


def test_search_agrees_with_the_store_through_random_changes(collection):
    draw, words, stored = random.Random(0), ["alpha", "beta", "gamma", "数据", "会议"], {}
    for _ in range(40):
        if stored and draw.random() < 0.3:
            collection.delete([gone := draw.choice(list(stored))])
            del stored[gone]
        else:
            new = {
                str(draw.randrange(40)): " ".join(draw.sample(words, 2)) for _ in range(draw.randint(1, 4))
            }
            collection.add({"id": id_, "text": text} for id_, text in new.items())
            stored |= new
        word = draw.choice(words)
        for query in (word, f"text:{word}"):
            assert set(collection.matching_ids(query)) == {
                id_ for id_, text in stored.items() if word in text
            }


def test_a_small_change_leaves_the_base_alone_and_a_large_one_refits_the_space(sample):
    before = sample.index.snapshot().manifest
    sample.add([{"text": "Sleep and the jaguar"}])
    after = sample.index.snapshot().manifest
    assert (after.segments[0], after.space) == (before.segments[0], before.space)
    sample.add({"text": f"zymurgy kvass {n}"} for n in range(30))
    assert sample.index.snapshot().manifest.space != before.space


def test_parallel_batches_and_several_segments_find_the_same(sample, collection, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CHARACTERS", 10_000)
    monkeypatch.setattr(updating, "SEGMENT_POSTINGS", 15_000)
    collection.add(sample_documents())
    assert len(collection.index.snapshot().manifest.segments) > 1
    for query in ("苹果 jaguar", "title:sleep", "insom* NOT 病毒"):
        assert set(collection.matching_ids(query)) == set(sample.matching_ids(query))


def overwrite_middle(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 8] = b"damaged!"
    path.write_bytes(data)


@pytest.mark.parametrize("pattern", ["manifest.npz", "*/postings_indices.npy", "*/whoosh-0/*.seg"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"x"), overwrite_middle])
def test_damaged_derived_data_is_rebuilt(sample, pattern, damage):
    expected = sample.matching_ids("title:jaguar")
    damage(next((sample.folder / "derived").glob(pattern)))
    with Collection.open(sample.folder) as reopened:
        assert reopened.matching_ids("title:jaguar") == expected


def test_derived_data_removed_while_open_is_rebuilt(sample):
    expected = sample.matching_ids("jaguar")
    shutil.rmtree(sample.folder / "derived")
    assert sample.matching_ids("jaguar") == expected


WORKER = """
import itertools, sys
from searchapp import Collection
collection = Collection.open(sys.argv[1])
session = collection.session(sys.argv[2])
for n in itertools.count(len(collection)):
    collection.add([{"id": f"n{n}", "text": f"kiwi {n}"}])
    session.mark(f"n{n}", "relevant")
    print(f"n{n}", flush=True)
"""


def test_a_kill_loses_no_acknowledged_mark(collection):
    session, draw, acknowledged = collection.start_session("kiwi"), random.Random(0), set()
    for _ in range(5):
        command = [sys.executable, "-c", WORKER, collection.folder, session.id]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker:
            acknowledged.add(worker.stdout.readline().strip())
            time.sleep(draw.uniform(0, 0.3))
            worker.kill()
            acknowledged.update(worker.stdout.read().split())
        with Collection.open(collection.folder) as reopened:
            assert acknowledged <= reopened.session(session.id).marks.keys()
            assert set(reopened.matching_ids("kiwi")) == {document.id for document in reopened.documents()}


def test_a_second_writer_is_told_while_marks_and_searches_go_on(sample):
    def write():
        with sample.index.writing(wait=0):
            pass

    session = sample.start_session("sleep")
    with sample.index.writing(), ThreadPoolExecutor(1) as other:
        other.submit(session.mark, "s001", "relevant").result()
        assert other.submit(sample.search, "sleep").result().hits
        with pytest.raises(StorageError, match="Another import"):
            other.submit(write).result()


def test_a_full_disk_is_named_and_changes_nothing(sample):
    sample.store.database.read("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="disk is full"):
        sample.add([{"text": "word " * 100_000}])
    assert len(sample) == 300


def test_closing_waits_for_other_threads(sample):
    def read_until_closed():
        while True:
            list(sample.documents())

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read_until_closed) for _ in range(2)]
        time.sleep(0.05)
        sample.close()
    assert [str(reader.exception()) for reader in readers] == ["The collection is closed."] * 2


def test_a_newer_format_is_refused(sample):
    with closing(sqlite3.connect(sample.folder / "collection.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="newer searchapp"):
        Collection.open(sample.folder)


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


@pytest.mark.parametrize(
    "bad", ["text", {}, {"text": ["a"]}, {"text": "a\ud800"}, {"text": "a" * 5_000_001}], ids=type
)
def test_a_bad_document_is_refused_and_changes_nothing(collection, bad):
    with pytest.raises(SearchAppError):
        collection.add([{"text": "good"}] * 1500 + [{"text": "fine"}, bad])
    assert len(collection) == 0


def test_documents_come_back_as_given_and_an_id_is_replaced(collection):
    collection.add([{"id": "a", "text": "old"}, {"id": "a", "text": "new", "label": "law", "year": 2024}])
    [document] = collection.documents()
    assert (document.text, document.label, document.metadata) == ("new", "law", {"year": 2024})


def test_a_damaged_collection_can_be_restored_in_place(sample, tmp_path):
    sample.backup(tmp_path / "saved")
    sample.close()
    (sample.folder / "collection.sqlite3").write_bytes(b"garbage" * 1000)
    with pytest.raises(StorageError, match="Restore a backup"):
        Collection.open(sample.folder)
    with Collection.restore(tmp_path / "saved", sample.folder, overwrite=True) as restored:
        assert restored.search().total == 300
