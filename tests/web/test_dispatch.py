"""A crowded server, with real worker processes."""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser
from werkzeug.test import Client, create_environ

from searchapp import Collection
from searchapp.embeddings.cache import WANTED
from searchapp.web import create_app, dispatch, worker
from searchapp.web.context import site_of

FILE = "collection.sqlite3"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def by_worker(response):
    return "By-Server" not in response.headers


def crowd(dispatcher):
    """Returns once the dispatcher has decided whether to start workers, and any have opened."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatch, "CROWD", 1)
        Client(dispatcher).get("/api/search")
    until(lambda: "workers" not in (thread.name for thread in threading.enumerate()))
    until(lambda: all(each.is_ready or each.has_ended for each in dispatcher.workers))
    return dispatcher


@pytest.fixture
def serve(sample, monkeypatch):
    monkeypatch.setattr(dispatch, "cores", lambda: 2)
    monkeypatch.setattr(dispatch, "_MOST_WORKERS", 1)
    with ExitStack() as stack:

        def serve(**options):
            app = create_app(sample, **options)
            app.after_request(lambda response: response.headers.set("By-Server", "yes") or response)
            return app, stack.enter_context(closing(dispatch.Dispatcher(app)))

        yield serve


def test_every_endpoint_that_is_handed_over_exists(sample):
    assert create_app(sample).view_functions.keys() >= dispatch.ENDPOINTS


def test_one_reader_starts_no_worker_however_many_requests_are_waiting(serve, session):
    _, dispatcher = serve()
    addresses = [f"/clusters?session={session.id}", f"/api/sessions/{session.id}/rounds/1"] * 10
    with ThreadPoolExecutor(10) as pool:
        assert set(pool.map(lambda address: Client(dispatcher).get(address).status_code, addresses)) == {200}
    assert (dispatcher.workers, dispatcher._next_start < 0) == ([], True)


def test_a_worker_answers_as_the_server_does_and_sees_every_change(serve, sample, session):
    app, dispatcher = serve()
    clients = Client(crowd(dispatcher)), Client(app)
    sample.add([{"id": "甲/乙 ?#", "text": "苹果 quokka"}])
    path = f"/api/sessions/{session.id}"
    assert by_worker(clients[0].put(f"{path}/marks/甲%2F乙%20%3F%23", json={"mark": "relevant"}))
    assert session.marks["甲/乙 ?#"] == "relevant"
    session.mark(session.page().hits[0].id, "irrelevant")
    for address in ("/api/search?q=quokka", "/api/search?q=(", f"{path}/rounds/3", f"{path}/rounds/9",
                    f"/sessions/{session.id}?round=3", f"/clusters?session={session.id}"):  # fmt: skip
        theirs, own = (client.get(address, headers={"Accept-Language": "zh"}) for client in clients)
        assert (by_worker(theirs), theirs.status, theirs.text) == (True, own.status, own.text)
    # A notice is left in a signed cookie by one process, and shown by another.
    assert by_worker(clients[0].post("/rounds", data={"session": session.id, "q": "zzzzqq"}))
    assert "was not added" in clients[0].get("/sessions").text


def test_a_worker_admits_only_whom_the_server_would(serve, sample):
    sample.access().set_password("correct horse")
    client = Client(crowd(serve(shared=True)[1]))

    def status(**headers):
        response = client.get("/api/search?q=jaguar", headers=headers)
        assert by_worker(response)
        return response.status_code

    assert status() == 401
    client.post("/sign-in", data={"password": "correct horse"})
    assert (status(), status(Origin="https://other.example")) == (200, 403)
    [cookie] = (each for each in client._cookies.values() if each.key.startswith("searchapp"))
    client.post("/sign-out")
    client.set_cookie(cookie.key, cookie.value)
    assert status() == 401
    sample.access().remove_password()
    assert status() == 401


def test_no_mark_is_lost_when_a_worker_is_killed_and_all_are_in_the_file(serve, sample, tmp_path):
    dispatcher, ids = crowd(serve()[1]), sample.matching_ids("")[:30]
    sessions = [sample.start_session("sleep") for _ in range(6)]

    def mark_all(session):
        for place, id_ in enumerate(ids):
            if session is sessions[0] and place == 15:
                dispatcher.workers[0].stop()
            answer = Client(dispatcher).put(f"/api/sessions/{session.id}/marks/{id_}", json={"mark": "skip"})
            assert answer.status_code == 200
            yield by_worker(answer)

    with ThreadPoolExecutor(6) as pool:
        first, *_ = pool.map(list, map(mark_all, sessions))
    assert first == [True] * 15 + [False] * 15
    assert [[marking.document for marking in session.history()] for session in sessions] == [ids] * 6

    dispatcher._next_start = 0
    answer = Client(crowd(dispatcher)).delete(f"/api/sessions/{sessions[0].id}/marks/{ids[0]}")
    (tmp_path / "elsewhere").mkdir()
    (sample.folder / FILE).rename(tmp_path / "elsewhere" / FILE)
    refused = Client(dispatcher).delete(f"/api/sessions/{sessions[0].id}/marks/{ids[1]}")
    assert (by_worker(answer), refused.status_code) == (True, 503)
    with Collection.open(tmp_path / "elsewhere") as moved:
        assert list(moved.session(sessions[0].id).marks) == ids[1:]


def test_no_worker_opens_a_file_that_has_taken_the_collections_place(serve, sample, tmp_path):
    _, dispatcher = serve()
    sample.backup(tmp_path / "saved")
    (tmp_path / "saved").replace(sample.folder / FILE)
    assert crowd(dispatcher).workers == []


def test_a_running_job_is_shown_and_a_record_keeps_its_reason_wherever_it_was_offered(serve, session):
    app, dispatcher = serve()
    client, release = Client(dispatcher), threading.Event()

    def offer():
        answer = client.get(f"/sessions/{session.id}/upcoming?after={session.page().hits[0].id}")
        hits = LexborHTMLParser(answer.json["if_relevant"]).css("[data-id]")
        return by_worker(answer), json.loads(hits[0].attributes["data-id"])

    def has_reason(record):
        client.post(f"/sessions/{session.id}/shown", json={"id": record, "if_relevant": True})
        return bool(session.state.served[record].words)

    session.one_at_a_time.show(session.page().hits[0].id)
    was_worker, record = offer()
    crowd(dispatcher)
    assert (was_worker, has_reason(record)) == (False, True)
    was_worker, record = offer()
    site_of(app).jobs.start("training", lambda _: release.wait(60))
    assert (was_worker, has_reason(record)) == (True, True)
    assert "Training…" in client.get("/?q=jaguar").text
    release.set()


def test_an_idle_worker_ends(serve, monkeypatch):
    monkeypatch.setattr(worker, "IDLE_SECONDS", 0.01)
    dispatcher = crowd(serve()[1])
    until(lambda: dispatcher.workers[0].has_ended)
    assert dispatcher.workers[0]._process.returncode == 0
    assert Client(dispatcher).get("/api/search?q=jaguar").json["total"]


def test_a_worker_ends_quietly_with_a_server_that_is_killed(sample):
    script = """if True:
        import sys, time
        from searchapp.web.worker import Setup, Worker
        worker = Worker(Setup(sys.argv[1], False, (), "key"))
        while not worker.is_ready:
            time.sleep(0.02)
        print(flush=True)
        time.sleep(60)"""
    command = [sys.executable, "-c", script, sample.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        server.stdout.readline()
        server.kill()
        # The errors end only when every process that inherited their pipe has.
        assert server.communicate(timeout=30) == (b"", b"")


@pytest.mark.skipif(sys.platform == "win32", reason="It cannot be asked for a process's group.")
def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting(sample):
    starting = worker.Worker(worker.Setup(sample.folder, False, (), "key"))
    group = os.getpgid(starting._process.pid)
    starting.stop()
    assert group != os.getpgrp()


def test_a_worker_ends_quietly_if_its_server_dies_in_the_middle_of_a_message(sample):
    half = pickle.dumps(worker.Setup(sample.folder, False, (), "key"))[:20]
    command = [sys.executable, "-c", "from searchapp.web.worker import work; work()"]
    assert subprocess.run(command, input=half, capture_output=True).stderr == b""


@pytest.mark.filterwarnings("error")
def test_the_server_goes_on_quietly_where_no_process_can_be_started(serve, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert Client(crowd(serve()[1])).get("/api/search?q=jaguar").json["total"]


def test_a_search_begins_one_session_though_two_processes_are_asked_at_once(sample, monkeypatch):
    since, look, both = time.time() - 1, Collection.session_begun, threading.Barrier(2)

    def look_and_linger(*arguments, **options):
        found = look(*arguments, **options)
        with suppress(threading.BrokenBarrierError):
            both.wait(0.5)
        return found

    def begin(collection):
        return collection.session_for_search("jaguar", None, actor="one", since=since).id

    monkeypatch.setattr(Collection, "session_begun", look_and_linger)
    with Collection.open(sample.folder) as other, ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(begin, (sample, other)))) == 1


def test_a_key_that_is_quicker_than_the_first_ranking_keeps_its_records_reason(serve, session):
    client, path = Client(crowd(serve()[1])), f"/sessions/{session.id}"
    first, second = session.state.pages[-1].hits[:2]
    answers = [
        client.post(f"{path}/shown", json={"id": first.document}),
        client.get(f"{path}/upcoming?after={first.document}"),
        client.post(f"{path}/shown", json={"id": second.document}),
    ]
    assert all(map(by_worker, answers))
    assert session.state.served[second.document].words


def test_a_mark_does_not_wait_behind_a_slow_request_and_is_not_made_again_later(serve, sample, session):
    dispatcher, record = crowd(serve()[1]), session.page().hits[0].id
    with ThreadPoolExecutor(2) as pool:
        with sample._store.writer.holding():
            (sample.folder / "derived" / "manifest.npz").unlink()  # so a search waits to mend the index
            slow = pool.submit(Client(dispatcher).get, "/api/search?q=jaguar")
            until(lambda: dispatcher.workers[0]._batch_began)
            address = f"/api/sessions/{session.id}/marks/{record}"
            assert pool.submit(Client(dispatcher).put, address, json={"mark": "skip"}).result(15).json["mark"]
            session.mark(record, "relevant")
        assert slow.result().json["total"]
    until(lambda: dispatcher.workers[0].is_ready)
    assert by_worker(Client(dispatcher).get("/api/search?q=jaguar"))
    assert session.marks[record] == "relevant"


def test_workers_end_when_a_model_is_chosen_and_none_start_again(serve, sample):
    dispatcher, cache = crowd(serve()[1]), sample._index.embedder.cache
    cache.choose(cache.register("any", np.ones(1, np.float32), automatic=False), WANTED)
    answer = Client(dispatcher).get("/api/search?q=jaguar")
    assert (answer.status_code, by_worker(answer)) == (200, False)
    until(lambda: dispatcher.workers[0].has_ended)
    before, dispatcher._next_start = list(dispatcher.workers), 0
    assert crowd(dispatcher).workers == before


def test_marks_that_arrive_together_are_saved_all_or_none(sample, session):
    app, before = create_app(sample), session.marks

    def saved(*records):
        requests = []
        for record in records:
            body = {"marks": {record: "skip"}}
            environ = create_environ(f"/api/sessions/{session.id}/marks", method="PATCH", json=body)
            requests.append(worker.Request(environ, environ.pop("wsgi.input").read(), {}, only_marks=True))
        answers = worker._saved_together(app, requests)
        return [(answer := next(answers)) and answer.status for _ in records]

    first, second = (hit.id for hit in session.page().hits[:2])
    assert (saved(first, "no such record", second), session.marks) == ([None] * 3, before)
    assert saved(second, first) == ["200 OK"] * 2
    with Collection.open(sample.folder) as other:
        assert other.session(session.id).marks == session.marks == before | {second: "skip", first: "skip"}


def test_a_mark_that_a_worker_refuses_is_explained(serve, session):
    answer = Client(crowd(serve()[1])).put(f"/api/sessions/{session.id}/marks/gone", json={"mark": "skip"})
    assert (answer.status_code, "gone" in answer.json["error"]) == (404, True)
