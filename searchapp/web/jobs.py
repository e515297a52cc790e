"""Slow work in the background, one job at a time, while the pages stay usable."""

import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event, Lock, Thread

from searchapp.errors import Message, NotFoundError, SearchAppError
from searchapp.records import Progress

_REMEMBERED = 20

Work = Callable[[Progress], object]


@dataclass
class Job:
    """`kind` is "import" or "training". When it has ended it has a `result` or a `problem`."""

    kind: str
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    stage: str = ""
    done: int = 0
    total: int = 0
    result: object = None
    problem: Message | None = None
    ended: Event = field(default_factory=Event)

    def run(self, work: Work) -> None:
        try:
            self.result = work(self._advance)
        except SearchAppError as error:
            self.problem = error.message
        except Exception:
            logging.getLogger(__name__).exception("The %s failed", self.kind)
            self.problem = Message("Something went wrong in the server. Its terminal has the details.")
        finally:
            self.ended.set()

    def _advance(self, stage: str, done: int, total: int) -> None:
        self.stage, self.done, self.total = stage, done, total


class Jobs:
    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._waiting: SimpleQueue[tuple[Job, Work]] = SimpleQueue()
        self._lock = Lock()
        # A daemon, so that Ctrl-C need not wait. The collection survives being stopped at any point.
        self._worker = Thread(target=self._work, name="jobs", daemon=True)

    def start(self, kind: str, work: Work) -> Job:
        job = Job(kind)
        with self._lock:
            forgotten = [old for old in self._jobs[:-_REMEMBERED] if old.ended.is_set()]
            self._jobs = [*(old for old in self._jobs if old not in forgotten), job]
            self._waiting.put((job, work))
            if not self._worker.is_alive():
                self._worker.start()
        return job

    def get(self, job_id: str) -> Job:
        for job in self._jobs:
            if job.id == job_id:
                return job
        raise NotFoundError("This report is no longer kept.")

    def running(self, kind: str | None = None) -> Job | None:
        return next((job for job in self._jobs if not job.ended.is_set() and kind in (None, job.kind)), None)

    def of_kind(self, kind: str) -> list[Job]:
        """The latest first."""
        return [job for job in reversed(self._jobs) if job.kind == kind]

    def _work(self) -> None:
        while True:
            Job.run(*self._waiting.get())
