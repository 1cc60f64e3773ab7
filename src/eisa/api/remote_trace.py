"""The trace of a remote run, fetched from its executor."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol, runtime_checkable
from uuid import UUID

from eisa._util.documents.writer import writing
from eisa.api.run_folder import TRACE, RunFolder
from eisa.deployment.sources import Assets
from eisa.isa.errors import Failure, InputError
from eisa.trace import Ending
from eisa.trace.join import join_traces
from eisa.transport.wire import TraceListing, TransportCode, log


@runtime_checkable
class Traced(Protocol):
    """An executor that hands out its traces."""

    def trace(self, instruction_id: UUID) -> TraceListing: ...

    def trace_file(self, instruction_id: UUID, file: str) -> bytes: ...


def fetch_trace(plane: object, submitted: Sequence[UUID], folder: RunFolder, ending: Ending) -> str | None:
    """`submitted` has an instruction of each graph. Returns the trace's digest, or None if there is no trace.

    The run is over, and its result stands without one.
    """
    error = ending.error
    if not submitted or not isinstance(plane, Traced) or (error and error.code == TransportCode.UNREACHABLE):
        return None
    try:
        with TemporaryDirectory(prefix="eisa-") as scratch:
            parts = _download(plane, submitted, Path(scratch), Assets(folder.path))
            return join_traces(parts, folder.path / TRACE, ending)
    except (Failure, InputError) as fault:
        log.warning("the run has no trace: %s", fault)
        (folder.path / TRACE).unlink(missing_ok=True)
        return None


def _download(plane: Traced, submitted: Sequence[UUID], scratch: Path, assets: Assets) -> list[Path]:
    """Graphs may share a busy period. Those that went to a later start of the server are of another session."""
    listed = [(key, plane.trace(key)) for key in submitted]
    first_key, first = listed[0]
    for file in first.inputs:
        assets.put(plane.trace_file(first_key, file))
    periods = {listing.name: (key, listing) for key, listing in listed if listing.start == first.start}
    parts: list[Path] = []
    for key, listing in periods.values():
        for file in listing.parts:
            parts.append(part := scratch / f"{len(parts)}.mcap")
            with writing(part):
                part.write_bytes(plane.trace_file(key, file))
    return parts
