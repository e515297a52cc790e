"""A process with its own copy of the application, which answers requests for the server."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from importlib import import_module
from io import BytesIO
from itertools import repeat
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import monotonic
from typing import IO, Any, NamedTuple

from flask import Flask
from werkzeug.test import run_wsgi_app

from searchapp import Collection, SearchAppError
from searchapp.processes import ONE_THREAD
from searchapp.web.app import create_app
from searchapp.web.context import site_of

IDLE_SECONDS = 600
_STUCK_SECONDS = 2
_PIPE_CLOSED = (EOFError, OSError, pickle.UnpicklingError)  # on Windows it is no BrokenPipeError


class Setup(NamedTuple):
    """What makes a worker's application the same as the server's."""

    folder: Path
    shared: bool
    sample_queries: Sequence[str]
    secret_key: str | bytes | None


class Request(NamedTuple):
    """The sign-ins go with it, since they are not in the collection."""

    environ: dict[str, str]
    body: bytes
    sign_ins: dict[str, str]
    only_marks: bool


class Answer(NamedTuple):
    status: str
    headers: list[tuple[str, str]]
    body: bytes


_Asked = tuple[Request, Future[Answer | None]]


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class Worker:
    """The server's side. The process ends once it is idle, or when its pipe closes, even by a kill."""

    def __init__(self, setup: Setup) -> None:
        # loky's workers would lose their caches, since it replaces one whose memory has grown.
        command, pipe = [sys.executable, "-P", "-c", f"import {__name__} as w; w.work()"], subprocess.PIPE
        environment = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}
        # In a group of its own: Ctrl-C is for the server, and here it would print a traceback.
        group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True, creationflags=group
        )
        self._queue = SimpleQueue[_Asked]()
        self._joining, self._is_open = Lock(), False
        self._batch_began: float | None = None
        self._thread = Thread(target=self._relay, args=[setup], name="worker", daemon=True)
        self._thread.start()

    @property
    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    @property
    def is_ready(self) -> bool:
        """Not while it starts, nor while something slow, such as mending the index, holds it up."""
        return self._is_open and not ((began := self._batch_began) and monotonic() - began > _STUCK_SECONDS)

    @property
    def backlog(self) -> int:
        return self._queue.qsize() + bool(self._batch_began)

    def answer(self, request: Request) -> Answer | None:
        """None if its turn did not come, or if the process ended, perhaps after carrying it out."""
        with self._joining:
            if not self._is_open:
                return None
            self._queue.put((request, reply := Future[Answer | None]()))
        with suppress(TimeoutError):
            return reply.result(_STUCK_SECONDS)
        # One that has been sent is waited for, or the worker could repeat it after a later change.
        return None if reply.cancel() else reply.result()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _relay(self, setup: Setup) -> None:
        """All that arrived while the worker was busy goes to it as one batch."""
        batch = []
        with suppress(Empty, *_PIPE_CLOSED), self._process:
            self._is_open = self._exchange(setup)
            try:
                while True:
                    batch = self._take_waiting(self._queue.get(timeout=IDLE_SECONDS))
                    self._batch_began = monotonic()
                    answers = self._exchange([request for request, _ in batch])
                    for (_, reply), answer in zip(batch, answers, strict=True):
                        reply.set_result(answer)
                    batch, self._batch_began = [], None
            finally:
                with self._joining:
                    self._is_open = False
                for _, reply in (*batch, *self._take_waiting()):
                    reply.set_result(None)

    def _take_waiting(self, *first: _Asked) -> list[_Asked]:
        waiting = [*first, *(self._queue.get() for _ in range(self._queue.qsize()))]
        return [(request, reply) for request, reply in waiting if reply.set_running_or_notify_cancel()]

    def _exchange(self, message: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        _send(self._process.stdin, message)
        return pickle.load(self._process.stdout)


def _answer(app: Flask, request: Request) -> Answer:
    site_of(app).sign_ins = request.sign_ins
    environ = {**request.environ, "wsgi.input": BytesIO(request.body), "wsgi.errors": sys.stderr}
    chunks, status, headers = run_wsgi_app(app, environ, buffered=True)
    return Answer(status, headers.to_wsgi_list(), b"".join(chunks))


class _RefusedError(Exception):
    """One of the marks that were to be saved together."""


def _saved_together(app: Flask, requests: list[Request]) -> Iterator[Answer | None]:
    """If one fails, none is saved or answered, and the server takes them one by one."""
    answers: list[Answer] = []
    try:
        with site_of(app).collection.marking_together() if requests else nullcontext():
            for request in requests:
                answers.append(answer := _answer(app, request))
                if not answer.status.startswith("200"):
                    raise _RefusedError
    except _RefusedError:
        return repeat(None)
    return iter(answers)


def _warm_up(collection: Collection) -> None:
    """Whatever one request had to load would hold up all those behind it."""
    collection.search("词 word", limit=1)
    collection.sessions()
    import_module("sklearn.svm")  # for long sessions


def work() -> None:
    """The worker's side. If the collection fails it just ends, and the server then explains the failure."""
    inbox, outbox, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(*_PIPE_CLOSED, SearchAppError):
        setup: Setup = pickle.load(inbox)
        with Collection.open(setup.folder) as collection:
            app = create_app(collection, shared=setup.shared, sample_queries=setup.sample_queries)
            app.secret_key = setup.secret_key
            _warm_up(collection)
            _send(outbox, True)
            while True:
                batch = pickle.load(inbox)
                if collection.semantic.has_model():  # chosen since it started, and too large for each to load
                    return
                saved = _saved_together(app, [request for request in batch if request.only_marks])
                _send(outbox, [next(saved) if each.only_marks else _answer(app, each) for each in batch])
