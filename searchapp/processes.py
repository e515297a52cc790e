"""Share out work among processes, one for each core."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, TypeVar

_Result = TypeVar("_Result")

MAX_WORKERS = 8  # each holds jieba's dictionary and a batch, some 400 MB
_IDLE_SECONDS = 10
# The workers already fill the cores.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


def cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine has."""
    from joblib.externals.loky import cpu_count

    return int(cpu_count())


@cache
def _pipe_from_parent() -> tuple[Connection, Connection]:
    """Nothing is sent through it. The system closes it when this process ends, even by a kill."""
    return Pipe(duplex=False)


def _end_with_parent(pipe: Connection) -> None:
    def wait() -> None:
        with suppress(EOFError, OSError):
            pipe.recv_bytes()
        os._exit(1)

    Thread(target=wait, daemon=True).start()


def in_parallel(work: Callable[..., _Result], jobs: Iterator[tuple[Any, ...]]) -> Iterator[_Result]:
    """The result for each job's arguments, in order. A single job is done in this process."""
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from (work(*job) for job in first)
        return
    # Unlike multiprocessing, loky neither forks a threaded server nor runs the caller's script.
    # joblib's `Parallel`, which wraps it, fails if the temporary folder's name is not ASCII.
    from joblib.externals.loky import get_reusable_executor

    count, (pipe, _) = min(cores(), MAX_WORKERS), _pipe_from_parent()
    workers = get_reusable_executor(
        count, timeout=_IDLE_SECONDS, initializer=_end_with_parent, initargs=(pipe,), env=ONE_THREAD
    )
    pending = deque[Future[_Result]]()
    try:
        for job in chain(first, jobs):
            pending.append(workers.submit(work, *job))
            if len(pending) > 2 * count:  # so that the jobs are not all in memory at once
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException:
        workers.shutdown(kill_workers=True)  # or they would go on writing after the caller has tidied up
        raise
