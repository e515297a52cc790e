"""Slow work in the background, while the pages stay usable."""

import logging
import re
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from threading import Event, RLock, Thread

from searchapp import NotFoundError, SearchAppError
from searchapp.errors import Message
from searchapp.records import EMBEDDING_STAGE, Progress

Work = Callable[[Progress], object]


@dataclass
class Job:
    """`kind` is "import", "columns", "splitting", "training" or "embedding".

    It ends with a `result` or a `problem`. Once it is `stopping` it embeds no more, and an import then still
    ends with its report.
    """

    kind: str
    id: str
    stage: str = ""
    done: int = 0
    total: int = 0
    result: object = None
    problem: Message | None = None
    ended: Event = field(default_factory=Event)
    begun: bool = False
    stopping: bool = False
    seconds_left: float | None = None
    _stage_began: tuple[float, int] = (0, 0)

    @property
    def can_stop(self) -> bool:
        return self.kind == "embedding" or self.stage == EMBEDDING_STAGE

    def run(self, work: Work, after: Iterable["Job"]) -> None:
        for earlier in after:
            earlier.ended.wait()
        self.begun = True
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
        if self.stopping and stage == EMBEDDING_STAGE:
            raise SearchAppError("Stopped. What was embedded is kept.")
        if stage != self.stage:
            self._stage_began = time.monotonic(), done
        began, first = self._stage_began
        steady = stage == EMBEDDING_STAGE and done > first
        self.seconds_left = (time.monotonic() - began) / (done - first) * (total - done) if steady else None
        self.stage, self.done, self.total = stage, done, total


def origin_of(job_id: str) -> tuple[str, float]:
    """A job's kind, and when it was asked for. Its id holds both, since it outlives the server."""
    if not (found := re.fullmatch(r"([a-z]+)-([0-9]{1,15})-[0-9a-f]+", job_id)):
        raise NotFoundError("There is nothing at this address.")
    return found[1], int(found[2]) / 1000


class Jobs:
    """They run one at a time, but for embedding, which may take hours and runs beside the others."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._lock = RLock()

    def start(self, kind: str, work: Work) -> Job:
        job = Job(kind, f"{kind}-{int(time.time() * 1000)}-{secrets.token_hex(4)}")
        with self._lock:
            ahead = [other for other in self._jobs if "embedding" not in (kind, other.kind)]
            self._jobs = [*self._jobs, job]
        # A daemon, so that Ctrl-C need not wait. The collection survives being stopped at any point.
        Thread(target=job.run, args=[work, ahead], name=kind, daemon=True).start()
        return job

    def train(self, work: Work) -> Job:
        """One that has yet to begin will see every label so far, so a run of answers needs no more."""
        with self._lock:
            latest = self.latest("training")
            return latest if latest and not latest.begun else self.start("training", work)

    def get(self, job_id: str) -> Job | None:
        """None for one from before the server was restarted."""
        return next((job for job in self._jobs if job.id == job_id), None)

    def running(self, kind: str | None = None) -> Job | None:
        return next((job for job in self._jobs if not job.ended.is_set() and kind in (None, job.kind)), None)

    def embedding(self) -> Job | None:
        """The job that is embedding, which may be an import."""
        return next((job for job in self._jobs if job.can_stop and not job.ended.is_set()), None)

    def latest(self, kind: str) -> Job | None:
        return next((job for job in reversed(self._jobs) if job.kind == kind), None)
