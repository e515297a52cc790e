"""Several threads and programs on one collection. A second `Collection` shares no memory with the first."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchapp import Collection, NotFoundError, SearchAppError, StorageError
from searchapp.session.log import State
from searchapp.store import backups
from searchapp.store.sqlite import database


def test_a_second_writer_is_told_while_marks_and_searches_go_on(sample):
    def write():
        with sample._index.writing(wait=0):
            pass

    session = sample.start_session("sleep")
    with sample._index.writing(), ThreadPoolExecutor(1) as other:
        other.submit(session.mark, "s001", "relevant").result()
        assert other.submit(sample.search, "sleep").result().hits
        with pytest.raises(StorageError, match="Another import"):
            other.submit(write).result()


def test_a_mark_does_not_wait_for_a_long_add(sample, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    session = sample.start_session("sleep")
    with Collection.open(sample.folder) as other:

        def documents():
            yield {"text": "first"}
            other.session(session.id).mark("s001", "relevant")
            yield {"text": "second"}

        sample.add(documents())
    assert (len(sample), session.marks) == (302, {"s001": "relevant"})


@pytest.mark.parametrize("bad", [{}, {"text": "a\ud800"}, {"text": "a", "note": "\ud800"}], ids=ascii)
def test_a_long_add_stores_nothing_if_its_last_document_is_refused(collection, bad):
    with pytest.raises(SearchAppError):
        collection.add([*({"id": n, "text": "good"} for n in range(12_000)), bad])
    assert len(collection) == 0


def test_closing_waits_for_other_threads(sample):
    def read_until_closed():
        while True:
            list(sample.documents())

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read_until_closed) for _ in range(2)]
        time.sleep(0.05)
        sample.close()
    assert [str(reader.exception()) for reader in readers] == ["The collection is closed."] * 2


@pytest.mark.parametrize("later", [[], ["s010"], ["s010", "s011"], ["s010", "s011", "s012"]], ids=len)
def test_an_open_session_follows_a_restore_whatever_the_length_of_the_new_log(sample, tmp_path, later):
    session = sample.start_session("sleep", relevant=["s001"])
    sample.backup(tmp_path / "saved")
    session.mark_many({"s002": "relevant", "s003": "relevant"})
    assert (sample.sessions()[0].marked, bool(session.clusters)) == (3, True)

    with Collection.restore(tmp_path / "saved", sample.folder, overwrite=True) as other:
        other.session(session.id).mark_many(dict.fromkeys(later, "irrelevant"))

    assert session.marks == {"s001": "relevant"} | dict.fromkeys(later, "irrelevant")
    assert [cluster.members for cluster in session.clusters] == [["s001"]]
    assert [(summary.marked, summary.relevant) for summary in sample.sessions()] == [(1 + len(later), 1)]
    session.mark("s002", "relevant")
    with Collection.open(sample.folder) as reopened:
        assert reopened.session(session.id).marks["s002"] == "relevant"


def test_a_session_that_a_restore_took_away_is_gone(sample, tmp_path):
    sample.backup(tmp_path / "saved")
    session = sample.start_session("sleep", relevant=["s001"])
    assert session.marks
    Collection.restore(tmp_path / "saved", sample.folder, overwrite=True).close()
    assert sample.sessions() == []
    with pytest.raises(NotFoundError):
        session.history()


@pytest.mark.parametrize("changes", [1, 2])
def test_an_open_index_follows_a_restore_that_was_cut_off_before_indexing(collection, tmp_path, changes):
    with Collection.open(tmp_path / "other", create=True) as other:
        for n in range(changes):
            other.add([{"id": f"kiwi{n}", "text": "kiwi"}])
        other.backup(tmp_path / "saved")
    collection.add([{"id": "plum", "text": "plum"}])
    with backups.opened(tmp_path / "saved") as backup, Collection.open(collection.folder) as restorer:
        backups.restore(backup, restorer._store, overwrite=True)
    assert collection.matching_ids("plum") == []
    assert len(collection.matching_ids("kiwi")) == changes


def test_listing_many_sessions_reads_only_the_logs_that_changed(sample, monkeypatch):
    ids = [sample.start_session(f"sleep {n}", relevant=["s001"]).id for n in range(70)]
    sample.sessions()
    with Collection.open(sample.folder) as other:
        other.session(ids[0]).mark("s002", "irrelevant")
        other.session(ids[1]).rename("Renamed")
        other.delete_session(ids[2])
        expected = other.sessions()
    replayed, after = [], State.after
    monkeypatch.setattr(State, "after", lambda state, events: replayed.append(events) or after(state, events))
    assert sample.sessions() == expected
    assert sample.similar_sessions("sleep")
    assert (len(expected), expected[0].marked, len(replayed)) == (69, 2, 1)

    sample.add([{"id": "new", "text": "Nothing that anyone has marked"}])
    assert (sample.sessions(), len(replayed)) == (expected, 1)
    sample.delete(["s002"])
    replayed.clear()
    assert sample.sessions()[0].marked == 1
    assert len(replayed) <= 1
