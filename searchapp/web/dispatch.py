"""Let a crowded server use every core, by handing searches, rounds and marks to worker processes.

A session stays with one worker, which keeps its clusters. That is only for speed: all that is saved is in the
collection, so the server itself can answer any request at any time.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from threading import Lock, Thread
from time import monotonic
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIEnvironment
from zlib import crc32

from cachetools import LRUCache
from flask import Flask
from werkzeug.exceptions import HTTPException
from werkzeug.wsgi import get_content_length

from searchapp import SearchAppError
from searchapp.processes import cores
from searchapp.web.context import site_of
from searchapp.web.worker import Request, Setup, Worker

_MARKING = frozenset(("sessions_api.mark", "sessions_api.mark_many"))
# None of these starts a job or sends a file, and none destroys anything by being repeated if its worker dies.
ENDPOINTS = _MARKING.union((
    "collection_api.search", "sessions_api.next_round", "sessions_api.show_round", "search.search",
    "rounds.next_round", "rounds.show_round", "rounds.clusters", "rounds.upcoming", "rounds.shown",
    "review.stopping",
))  # fmt: skip
CROWD = 4
"""How many sessions and searches must be waiting at one moment for workers to start."""

_MOST_WORKERS = 4  # each holds a segmenter and the caches of an index, some 300 MB
_RETRY_SECONDS = 60
_LARGEST_BODY = 1 << 16


class Dispatcher:
    """A WSGI application that answers as `app` does."""

    def __init__(self, app: Flask) -> None:
        self._app, self._site = app, site_of(app)
        self.workers: list[Worker] = []
        self._askers: list[object] = []
        self._offered_by = LRUCache[str, Worker | None](1000)
        self._lock, self._next_start = Lock(), -math.inf

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            endpoint, values = self._app.url_map.bind_to_environ(environ).match()
        except HTTPException:
            return self._app(environ, start_response)
        if endpoint not in ENDPOINTS or (length := get_content_length(environ) or 0) > _LARGEST_BODY:
            return self._app(environ, start_response)
        environ["wsgi.input"] = BytesIO(body := environ["wsgi.input"].read(length))
        session = values.get("session_id") or _named_session(environ, body)
        self._askers.append(asker := session or object())
        try:
            if worker := self._worker_for(endpoint, session):
                plain = {name: value for name, value in environ.items() if isinstance(value, str)}
                request = Request(plain, body, self._site.sign_ins.copy(), only_marks=endpoint in _MARKING)
                if answer := worker.answer(request):
                    start_response(answer.status, answer.headers)
                    return [answer.body]
            return self._app(environ, start_response)
        finally:
            self._askers.remove(asker)

    def close(self) -> None:
        with self._lock:
            self._next_start = math.inf
            for worker in self.workers:
                worker.stop()

    def _worker_for(self, endpoint: str, session: str) -> Worker | None:
        with self._lock:
            if monotonic() > self._next_start and len(set(self._askers)) >= CROWD:
                self._next_start = monotonic() + _RETRY_SECONDS
                Thread(target=self._start_workers, name="workers", daemon=True).start()
            if endpoint == "rounds.shown":  # only the process that offered a record knows why it did
                return self._offered_by.setdefault(session, self._free_worker(session))
            worker = self._free_worker(session)
            if endpoint == "rounds.upcoming":
                self._offered_by[session] = worker
            return worker

    def _free_worker(self, session: str) -> Worker | None:
        # Pages show the running job, and its writes would hold up another process for longer than a thread.
        if not self.workers or self._site.jobs.running():
            return None
        own = [self.workers[crc32(session.encode()) % len(self.workers)]] if session else self.workers
        return min((w for w in own if w.is_ready), key=lambda worker: worker.backlog, default=None)

    def _start_workers(self) -> None:
        """Not for OpenSearch, whose answers threads can wait for, nor with a model, which each would load."""
        site = self._site
        # A thread's first read also fails if the file has been replaced, which no worker may then open.
        with suppress(SearchAppError, OSError):
            if cores() < 2 or not site.collection.embedding_status() or site.collection.semantic.has_model():
                return
            setup = Setup(site.collection.folder, site.shared, site.sample_queries, self._app.secret_key)
            with self._lock:
                self.workers = [worker for worker in self.workers if not worker.has_ended]
                while self._next_start < math.inf and len(self.workers) < min(cores(), _MOST_WORKERS):
                    self.workers.append(Worker(setup))


def _named_session(environ: WSGIEnvironment, body: bytes) -> str:
    """A page may name it in its address or in its form."""
    return dict(parse_qsl(f"{environ.get('QUERY_STRING', '')}&{body.decode('latin-1')}")).get("session", "")
