"""Runs jobs on this machine's cores or on a Dask cluster, and gives their results in order."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

import loky

from eisa._util.extras import extra
from eisa.isa.errors import Code, InputError

J = TypeVar("J")
R = TypeVar("R")
MAX_ATTEMPTS = 3  # once a job has taken this many workers with it, it is itself the cause
MAX_AHEAD = 8  # results for each worker that may wait for an earlier one
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
ONE_THREAD["LP_NUM_THREADS"] = "0"  # Mesa's software renderer then draws on the thread that calls it
LEAK_THRESHOLD = {
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"
}  # or loky takes a few robots' meshes for a leak, and starts the worker anew
_ALONE = threading.Lock()


class Pool(Protocol):
    """Workers that run jobs. `deaths` are what a future raises when its worker has died."""

    deaths: tuple[type[BaseException], ...]

    @property
    def size(self) -> int:
        """How many jobs may be under way at once."""

    def submit(self, work: Callable[[J], R], job: J) -> Future[R]:
        """Starts `work(job)` on a worker."""

    def close(self) -> None:
        """Releases the workers."""


class Cores:
    """Worker processes on this machine. Each has its own executor, since one fails all its jobs when a worker dies."""

    deaths: tuple[type[BaseException], ...] = (loky.BrokenProcessPool,)

    def __init__(self, size: int) -> None:
        self.size = size
        self._last = dict[Any, Future[Any]]()

    def submit(self, work: Callable[[J], R], job: J) -> Future[R]:
        """Starts `work(job)` on an idle worker, or else on a new one."""
        pool = next((pool for pool, future in self._last.items() if future.done()), None)
        env = ONE_THREAD | LEAK_THRESHOLD
        while True:
            pool = pool or loky.ProcessPoolExecutor(1, initializer=_init_worker, initargs=(os.getpid(),), env=env)
            try:
                self._last[pool] = future = pool.submit(work, job)
                return future  # type: ignore[no-any-return]
            except loky.BrokenProcessPool:
                self._last.pop(pool, None)
                pool = None

    def close(self) -> None:
        """Kills the workers."""
        for pool in self._last:
            pool.shutdown(kill_workers=True)


class Cluster(Pool):
    """The workers of a Dask cluster. Its size is asked anew each time, since a batch system's workers come and go.

    Once its scheduler is out of reach it raises `CancelledError`, as Dask's futures then do.
    """

    def __init__(self, address: str) -> None:
        with extra("cluster"):
            import distributed
        try:
            self._client = distributed.Client(address, timeout="10s", set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address!r}: {error}", code=Code.FEATURE) from None
        self._executor = self._client.get_executor(pure=False)
        self.deaths: tuple[type[BaseException], ...] = (distributed.KilledWorker,)

    @property
    def size(self) -> int:
        with self._connected():
            return 2 * max(1, len(self._client.nthreads()))  # one more each is on its way

    def submit(self, work: Callable[[J], R], job: J) -> Future[R]:
        with self._connected():
            return self._executor.submit(_run_locked, work, job)  # type: ignore[no-any-return]

    def close(self) -> None:
        """Disconnects with the log muted, since Dask logs a traceback if it is closed while it reconnects."""
        log = logging.getLogger("distributed.client")
        was_disabled = log.disabled
        log.disabled = True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # what a client raises without its scheduler depends on how far it has noticed
            if isinstance(error, OSError) or self._client.status != "running":
                raise CancelledError from error
            raise


@contextmanager
def worker_pool(workers: int | None = None, cluster: str | None = None) -> Iterator[Pool]:
    """Opens a pool on a Dask cluster, or else of local workers: by default one for each core."""
    if cluster and workers:
        raise InputError("a cluster has its own workers; give --workers or --cluster, not both")
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= 1024):
        raise InputError(f"workers is {workers!r}; it must be a whole number from 1 to 1024")
    pool: Pool = Cluster(cluster) if cluster else Cores(workers or loky.cpu_count())
    try:
        yield pool
    except CancelledError:
        if not cluster:
            raise
        cause = f"the Dask scheduler at {cluster!r} has gone away"
        remedy = "start one and give the same command, which goes on with a dataset where it stopped"
        raise InputError(f"{cause}; {remedy}", code=Code.FEATURE) from None
    finally:
        pool.close()


@dataclass
class _QueuedJob(Generic[J, R]):
    job: J
    future: Future[R]
    attempts_left: int = MAX_ATTEMPTS


def in_order(
    pool: Pool, work: Callable[[J], R], jobs: Iterable[J], wanted: Callable[[], int] | None = None
) -> Iterator[tuple[J, R | None]]:
    """Each job with its result, in order, or with None if its workers keep dying. `wanted` bounds those under way."""
    queue = deque[_QueuedJob[J, R]]()
    pending = iter(jobs)
    while True:
        for queued in queue:
            if queued.attempts_left and queued.future.done() and isinstance(queued.future.exception(), pool.deaths):
                queued.attempts_left -= 1
                queued.future = pool.submit(work, queued.job) if queued.attempts_left else queued.future
        size = pool.size
        busy = [queued.future for queued in queue if not queued.future.done()]
        room = min(size - len(busy), min(size * MAX_AHEAD, wanted() if wanted else size * MAX_AHEAD) - len(queue))
        for job in islice(pending, max(0, room)):
            queue.append(_QueuedJob(job, future := pool.submit(work, job)))
            busy.append(future)
        if not queue:
            return
        first = queue[0]
        if first.future in busy:
            wait(busy, timeout=5, return_when=FIRST_COMPLETED)
        elif not first.attempts_left or not isinstance(first.future.exception(), pool.deaths):
            yield queue.popleft().job, first.future.result() if first.attempts_left else None


def _run_locked(work: Callable[[J], R], job: J) -> R:
    """Runs a job under a lock, since the path planner's random numbers are shared by a process's threads."""
    with _ALONE:
        return work(job)


def _init_worker(parent: int) -> None:
    """Sets a worker up to leave Ctrl-C to its parent, and not to outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
