"""The trace of a remote run, and the report that is rendered from it. Only the rendering needs MuJoCo."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, runtime_checkable
from uuid import UUID

from eisa._util.documents.writer import writing
from eisa.api.result import RunResult
from eisa.api.run_folder import TRACE, RunFolder
from eisa.deployment.sources import Assets
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.graph import ActionGraph
from eisa.trace import Ending, read_trace
from eisa.trace.join import join_traces
from eisa.transport.wire import TraceListing, TransportCode, log


@runtime_checkable
class Traced(Protocol):
    """An executor that hands out its traces."""

    def trace(self, instruction_id: UUID) -> TraceListing:
        """Lists the trace files that cover an instruction."""

    def trace_file(self, instruction_id: UUID, file: str) -> bytes:
        """The content of one of them."""


def fetch_trace(plane: object, submitted: Sequence[UUID], folder: RunFolder, ending: Ending) -> str | None:
    """Downloads a run's trace, given an instruction of each graph. Returns its digest, or None if there is none.

    The run is over, and its result stands without a trace.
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
    """Downloads each busy period once. Graphs that went to a later start of the server are of another session."""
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


def write_traced_report(
    graphs: list[ActionGraph], folder: Path, result: dict[str, Any], file: str | os.PathLike[str] | None
) -> Path:
    """Writes a report of what the executor observed, from the trace in the run's folder."""
    if not find_spec("mujoco"):
        raise InputError("drawing it needs MuJoCo, which is not installed", code=Code.FEATURE)
    from eisa.api.report_inputs import ReportInputs
    from eisa.api.stored import stored_spec
    from eisa.hardware.sim.disturbances import with_props
    from eisa.model import assemble
    from eisa.report.state_log import state_log_of_trace
    from eisa.report.timeline import NOTABLE

    trace = read_trace(folder / TRACE)
    if trace.digest != result["digests"]["trace"]:
        raise InputError("is now another run's, so this one cannot be rendered", code=Code.FILE, file=folder)
    own = {node.instruction_id for graph in graphs for node in graph.nodes}
    events = [event for event in trace.events if event.instruction_id in own]
    notable = [event for event in events if event.kind in NOTABLE]
    disturb = trace.header.origin.disturb
    with stored_spec(trace.header, folder) as spec:
        scene, robot = spec.load()
        assembly = assemble(with_props(scene, disturb, spec.seed), robot)
        states = state_log_of_trace(assembly, trace, min((event.time_s for event in events), default=0))
        return ReportInputs(spec, disturb, graphs, states, notable, folder).write_report(result, file)


def remote_report(result: RunResult) -> Path | None:
    """Writes a remote run's report if it can be rendered here. A missing report is no failure of the run."""
    if "trace" not in result.digests:
        return None
    try:
        return result.write_report()
    except InputError as fault:
        log.warning("the run has no report: %s", fault)
        return None
