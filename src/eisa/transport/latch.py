"""Keeps an emergency stop on the disk until it is reset, so that no restart clears it."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Self

from eisa.hardware.supervisor import Supervisor
from eisa.isa.errors import Code, Failure
from eisa.transport.stop_records import HeldRecord, StopRecord, recorded_stops
from eisa.transport.wire import TransportCode, log


class Latch:
    """A robot's recorded emergency stop. One found in any of `folders` stops it; a new one goes into them all."""

    def __init__(self, supervisor: Supervisor, robot: str, folders: Collection[Path]) -> None:
        self._supervisor = supervisor
        self._robot = robot
        self._folders = folders
        self._lock = Lock()
        self._thread = ThreadPoolExecutor(1, "eisa-latch")
        self._held: list[HeldRecord] = []
        for folder in folders:
            self._inherit(folder)
        self._noticed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()
        self.save_or_log()
        for record in self._held:
            record.close()

    @property
    def reason(self) -> str | None:
        """Why the robot is in an emergency stop, if it is."""
        fault = self._supervisor.fault
        return fault.message if fault and fault.code == Code.EMERGENCY_STOP else None

    def poll(self) -> None:
        """Saves a change of the stop in the background. It is for the tick, and never waits for the disk."""
        if (stopped := self.reason is not None) != self._noticed:
            self._noticed = stopped
            self._thread.submit(self.save_or_log)

    def save(self) -> None:
        """Returns once the disk agrees with the supervisor. Raises `Failure` if it cannot be made to."""
        with self._lock:
            reason = self.reason
            self._noticed = reason is not None
            if reason is None:
                self._release()
            else:
                self._record(reason)

    def save_or_log(self) -> None:
        """Like `save`, but logs a failure instead of raising it."""
        try:
            self.save()
        except Failure as failure:
            log.error("%s", failure)

    def _inherit(self, folder: Path) -> None:
        for file, record in recorded_stops(folder).items():
            if record is None or (record.robot, record.simulated) == (self._robot, self._supervisor.info.simulated):
                cause = record or f"{file} records a stop, and cannot be read"
                remedy = "clear it with `eisa reset`, which needs --executor for a running server"
                self._supervisor.emergency_stop(f"{cause}; {remedy}")
                with suppress(OSError):
                    self._held.append(HeldRecord(file, file.open("rb")))

    def _record(self, reason: str) -> None:
        """Writes the stop into each folder that has no record of it now, whatever was written before."""
        for lost in [each for each in self._held if not each.is_on_disk]:
            self._held.remove(lost)
            lost.close()
        reason = reason.removeprefix("emergency stop: ")
        simulated = self._supervisor.info.simulated
        record = StopRecord(robot=self._robot, simulated=simulated, reason=reason, since=datetime.now(UTC))
        faults = []
        for folder in set(self._folders) - {each.file.parent for each in self._held}:
            try:
                self._held.append(HeldRecord.write(folder, record))
            except OSError as fault:
                faults.append(f"{folder}: {fault.strerror}")
        if faults and not self._held:
            cause = f"the robot is stopped, but a restart would forget that: {'; '.join(faults)}"
            raise Failure(TransportCode.UNAVAILABLE, cause)

    def _release(self) -> None:
        try:
            while self._held:
                self._held.pop().release()
        except OSError as fault:
            cause = f"the stop is reset, but the next start will find it again: {fault}"
            raise Failure(TransportCode.UNAVAILABLE, cause) from None
