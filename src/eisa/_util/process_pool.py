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
LIVES = 3  # of a job: after it has taken this many workers with it, it is itself the cause
AHEAD = 8  # results for each worker that may wait for an earlier one
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
ROOM = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}  # or loky takes a few robots' meshes for a leak, and starts the worker anew
_ALONE = threading.Lock()


class Crew(Protocol):
    """`deaths` are what a future raises when its worker has died."""

    deaths: tuple[type[BaseException], ...]

    @property
    def size(self) -> int: ...

    def submit(self, work: Callable[[J], R], job: J) -> Future[R]: ...

    def close(self) -> None: ...


class Cores:
    """A pool for each worker, since a pool fails all of its jobs when one of its workers dies."""

    deaths: tuple[type[BaseException], ...] = (loky.BrokenProcessPool,)

    def __init__(self, size: int) -> None:
        self.size = size
        self._last = dict[Any, Future[Any]]()

    def submit(self, work: Callable[[J], R], job: J) -> Future[R]:
        pool = next((pool for pool, future in self._last.items() if future.done()), None)
        while True:
            pool = pool or loky.ProcessPoolExecutor(
                1, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD | ROOM
            )
            try:
                self._last[pool] = future = pool.submit(work, job)
                return future  # type: ignore[no-any-return]
            except loky.BrokenProcessPool:
                self._last.pop(pool, None)
                pool = None

    def close(self) -> None:
        for pool in self._last:
            pool.shutdown(kill_workers=True)


class Cluster:
    """Its size is asked anew each time, since a batch system's workers come and go.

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
            return self._executor.submit(_alone, work, job)  # type: ignore[no-any-return]

    def close(self) -> None:
        """Dask logs a traceback if it is closed while it tries to reconnect."""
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
def worker_pool(workers: int | None = None, cluster: str | None = None) -> Iterator[Crew]:
    """By default one worker for each core."""
    if cluster and workers:
        raise InputError("a cluster has its own workers; give --workers or --cluster, not both")
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= 1024):
        raise InputError(f"workers is {workers!r}; it must be a whole number from 1 to 1024")
    hired: Crew = Cluster(cluster) if cluster else Cores(workers or loky.cpu_count())
    try:
        yield hired
    except CancelledError:
        if not cluster:
            raise
        cause = f"the Dask scheduler at {cluster!r} has gone away"
        remedy = "start one and give the same command, which goes on with a dataset where it stopped"
        raise InputError(f"{cause}; {remedy}", code=Code.FEATURE) from None
    finally:
        hired.close()


@dataclass
class _Ticket(Generic[J, R]):
    job: J
    future: Future[R] | None = None
    lives: int = LIVES


def in_order(
    hired: Crew, work: Callable[[J], R], jobs: Iterable[J], wanted: Callable[[], int] | None = None
) -> Iterator[tuple[J, R | None]]:
    """A job whose worker dies runs again, and gives None if that keeps happening. `wanted` bounds those under way."""
    queue = deque[_Ticket[J, R]]()
    pending = iter(jobs)
    while True:
        for each in queue:
            if each.lives and each.future and each.future.done() and isinstance(each.future.exception(), hired.deaths):
                each.lives -= 1
                each.future = hired.submit(work, each.job) if each.lives else each.future
        size = hired.size
        busy = [each.future for each in queue if each.future and not each.future.done()]
        room = min(size - len(busy), min(size * AHEAD, wanted() if wanted else size * AHEAD) - len(queue))
        for job in islice(pending, max(0, room)):
            queue.append(_Ticket(job, future := hired.submit(work, job)))
            busy.append(future)
        if not queue:
            return
        first = queue[0]
        if first.future in busy or not first.future:
            wait(busy, timeout=5, return_when=FIRST_COMPLETED)
        elif not first.lives or not isinstance(first.future.exception(), hired.deaths):
            yield queue.popleft().job, first.future.result() if first.lives else None


def _alone(work: Callable[[J], R], job: J) -> R:
    """The path planner's random numbers are a process's, so its threads take turns."""
    with _ALONE:
        return work(job)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
