"""Writes a served executor's traces on a thread of its own, so that no tick waits for the disk."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import Any

from eisa.hardware.protocol import Observation
from eisa.isa.errors import Code, InputError
from eisa.trace import Call, Header, TraceWriter
from eisa.transport.trace_folder import TraceFolder
from eisa.transport.wire import TraceListing, internal_fault

TICKS_A_PART = 15_000
MOST_WAITING = 30_000  # messages
CHECK_EVERY_BYTES = 16 * 2**20
CHECK_EVERY_FILES = 200


class TraceArchive:
    """Writes each trace as one or more *parts*, each a whole file. A disk fault is raised by the next call."""

    def __init__(self, folder: TraceFolder, header: Header) -> None:
        self.folder = folder
        self._header = header
        self._thread = ThreadPoolExecutor(1, "eisa-archive")
        self._traces = self._taken = 0
        self._fault: InputError | None = None
        # The rest belongs to the thread.
        self._done = self._part = self._ticks = self._new_bytes = self._new_files = 0
        self._name = ""
        self._writer: TraceWriter | None = None

    def begin(self, observation: Observation, checkpoint: Callable[[], dict[str, Any]]) -> str:
        """Begins a trace with what the executor last saw and all that it remembers. Returns its name."""
        self._traces += 1
        name = self.folder.name(self._traces)

        def open_trace() -> None:
            self._name = name
            self._part = 0
            writer = self._open()
            writer.tick(observation)
            writer.call(Call(operation="restore", state=checkpoint()))

        self._later(open_trace)
        return name

    def write(self, method: str, *arguments: Any, **options: Any) -> None:
        """Queues a call of that method of `TraceWriter`."""

        def write() -> None:
            if method == "tick" and self._ticks >= TICKS_A_PART:
                self._close_part("continued")
            self._ticks += method == "tick"
            getattr(self._open(), method)(*arguments, **options)

        self._later(write)

    def finish(self, status: str) -> None:
        """Ends the part that is being written. Whatever follows goes into the next."""
        self._later(partial(self._close_part, status))

    def listing(self, name: str) -> Future[TraceListing]:
        """The trace's files, once all that was queued before has been written."""
        return self._thread.submit(self.folder.listing, name)

    def close(self) -> None:
        """Finishes the queued writes, and releases the folder."""
        self._thread.shutdown()
        with closing(self.folder):
            if self._writer:
                self._writer.close()

    def _later(self, work: Callable[[], None]) -> None:
        if self._taken - self._done > MOST_WAITING:
            cause = "cannot be written: the disk does not keep up"
            self._fault = InputError(cause, code=Code.FILE, file=self.folder.path)
        if self._fault:
            raise self._fault
        self._taken += 1
        self._thread.submit(self._do, work)

    def _do(self, work: Callable[[], None]) -> None:
        try:
            if not self._fault:
                work()
        except InputError as fault:
            self._fault = fault
        except Exception:
            self._fault = InputError(internal_fault("the trace cannot be written").message, code=Code.INTERNAL)
        self._done += 1

    def _open(self) -> TraceWriter:
        if self._writer is None:
            self._writer = TraceWriter(self.folder.file(self._name, self._part), self._header)
        return self._writer

    def _close_part(self, status: str) -> None:
        if self._writer is None:
            return
        with closing(self._writer) as writer:
            self._writer = None
            writer.end(status, None)
        self._new_bytes += self.folder.file(self._name, self._part).stat().st_size
        self._new_files += 1
        self._part += 1
        self._ticks = 0
        if self._new_bytes >= CHECK_EVERY_BYTES or self._new_files >= CHECK_EVERY_FILES:
            self._new_bytes = self._new_files = 0
            self.folder.make_room()
