"""In real time, a thread that stops the robot when the executor's own thread hangs or dies."""

import threading
import time
from typing import Self

from eisa.hardware.supervisor import Supervisor


class Watchdog:
    """Within `with`, once nobody has run a period for `silence_s` of wall time, it runs them until all arms rest."""

    def __init__(self, supervisor: Supervisor, silence_s: float = 0.25) -> None:
        self._supervisor = supervisor
        self._silence_s = silence_s
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="eisa-watchdog", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()

    def _watch(self) -> None:
        supervisor = self._supervisor
        period_s = self._supervisor.info.period_s
        periods = supervisor.periods
        heard = time.monotonic()
        wait_s = period_s
        while not self._over.wait(wait_s):
            began = time.monotonic()
            if supervisor.periods != periods:
                periods = supervisor.periods
                heard = began
            elif began - heard >= self._silence_s and not supervisor.at_rest:
                supervisor.apply(None)
                periods += 1
            wait_s = max(0.0, began + period_s - time.monotonic())
