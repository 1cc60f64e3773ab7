"""Bounds on what clients may have under way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from eisa.isa.errors import Failure
from eisa.transport.wire import TransportCode

T = TypeVar("T")


class Slots:
    """A semaphore that refuses instead of waiting. It is for the event loop's thread only."""

    def __init__(self, count: int, what: str) -> None:
        self._free = count
        self._message = f"{count} {what}; try again later"

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Holds one slot. Raises `Failure` if none is free."""
        if not self._free:
            raise Failure(TransportCode.QUEUE_FULL, self._message)
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


class ThreadLane:
    """Threads for one kind of call, so that no other kind can hold it up."""

    def __init__(self, threads: int) -> None:
        self._limiter = CapacityLimiter(threads)

    async def run(self, function: Callable[[], T]) -> T:
        """Calls the function on one of these threads."""
        return await to_thread.run_sync(function, limiter=self._limiter)
