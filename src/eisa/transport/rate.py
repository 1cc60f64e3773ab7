"""When each tick is due, and how late the ticks have been."""

import gc
import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from eisa.isa.base import Model

T = TypeVar("T")
MOST_DEBT_S = 0.25  # of lost time that is made up; after a longer stall the robot would race
BINS_PER_OCTAVE = 8
FINEST_S = 1e-5
SWITCH_INTERVAL_S = 2e-4


@contextmanager
def punctual() -> Iterator[None]:
    """Tunes the interpreter for a tick's latency.

    A tick gives up the interpreter's lock many times, and would wait 5 ms each time to get it from the planner.
    A full garbage collection would also walk all that was imported, within some tick.
    """
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual_s)


class Lateness(Model):
    """How long after it was due a tick began. The quantiles are rounded up, by at most 9%."""

    ticks: int
    median_s: float
    p99_s: float
    max_s: float
    overruns: int  # ticks that were late by a whole period


class Worker(ThreadPoolExecutor):
    """The one thread on which plans are made."""

    def __init__(self) -> None:
        super().__init__(1, "eisa-planner")
        self._latest: Future[Any] | None = None

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        self._latest = future = super().submit(fn, *args, **kwargs)
        return future

    @property
    def busy(self) -> bool:
        """Whether a plan is being made."""
        return self._latest is not None and not self._latest.done()


class Rate:
    """Paces a loop at `speed` times real time, and keeps a histogram of its lateness."""

    def __init__(self, period_s: float, speed: float) -> None:
        self._period_s = period_s
        self._speed = speed
        self._began_s = time.monotonic()
        self._bins: Counter[int] = Counter()
        self._max_s = 0.0
        self._overruns = 0

    def due_s(self, hurry: bool) -> float:
        """When the next tick is due. A speed above 1 needs `hurry`, so that waiting uses up no time-out."""
        return self._began_s + self._period_s / (self._speed if hurry else min(self._speed, 1))

    def begin(self, due_s: float) -> None:
        """Notes that the tick which was due then begins now."""
        now_s = time.monotonic()
        if due_s == self._began_s:  # unpaced, so it cannot be late
            self._began_s = now_s
            return
        late_s = now_s - due_s
        self._bins[math.ceil(BINS_PER_OCTAVE * math.log2(max(late_s / FINEST_S, 1)))] += 1
        self._max_s = max(self._max_s, late_s)
        self._overruns += late_s > self._period_s
        self._began_s = max(due_s, now_s - MOST_DEBT_S)

    def lateness(self) -> Lateness:
        """The statistics of all ticks so far."""
        ticks = self._bins.total()

        def quantile(share: float) -> float:
            seen = 0
            for index, count in sorted(self._bins.items()):
                if (seen := seen + count) >= share * ticks:
                    return min(FINEST_S * math.pow(2, index / BINS_PER_OCTAVE), self._max_s)
            return 0

        return Lateness(
            ticks=ticks, median_s=quantile(0.5), p99_s=quantile(0.99), max_s=self._max_s, overruns=self._overruns
        )
