"""A recorder that also keeps a trace of each busy period: from a submission until the executor is idle again."""

from concurrent.futures import Future
from contextlib import closing
from typing import Any, cast

from eisa.hardware.protocol import Command, Observation
from eisa.isa.errors import Error
from eisa.trace import Recorder, TraceWriter
from eisa.transport.archive import TraceArchive
from eisa.transport.wire import TraceListing


class ArchivingRecorder(Recorder):
    """Takes over `recorder`, which may be tracing the whole session. `seen` is the latest observation."""

    def __init__(self, recorder: Recorder, archive: TraceArchive, seen: Observation) -> None:
        super().__init__(recorder._executor, recorder._writer)
        self.archive = archive
        self._whole = recorder._writer
        self._seen = seen
        self._open: str | None = None

    def begin_period(self) -> str:
        """Opens a trace, if none is open, and returns its name. Call it before each review or submission."""
        if self._open is None:
            self._open = self.archive.begin(self._seen, self._executor.checkpoint())
            self._writer = cast(TraceWriter, _Tee(self.archive, self._whole))
        return self._open

    def end_period(self, status: str = "idle") -> None:
        """Ends the open trace, if there is one."""
        if self._open is not None:
            self._open = None
            self._writer = self._whole
            self.archive.finish(status)

    def listing(self, name: str) -> Future[TraceListing]:
        """The trace's files, with all that has happened so far."""
        if name == self._open:
            self.archive.finish("continued")
        return self.archive.listing(name)

    def tick(self, observation: Observation, command: Command) -> None:
        self._seen = observation
        super().tick(observation, command)

    def end(self, status: str, error: Error | None = None) -> str | None:
        try:
            self.end_period(status)
        finally:
            link = super().end(status, error)
        return link

    def __exit__(self, *exception: object) -> None:
        self._writer = self._whole
        with closing(self.archive):
            super().__exit__(*exception)


class _Tee:
    """Stands in for a `TraceWriter`, and passes each call on to the archive and to the session's own writer."""

    def __init__(self, archive: TraceArchive, whole: TraceWriter | None) -> None:
        self._archive = archive
        self._whole = whole

    def __getattr__(self, method: str) -> Any:
        def write(*arguments: Any, **options: Any) -> None:
            if self._whole:
                getattr(self._whole, method)(*arguments, **options)
            if arguments[0]:  # most ticks have no event and no action
                self._archive.write(method, *arguments, **options)

        return write
