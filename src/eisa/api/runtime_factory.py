"""Builds a runtime: a session that ticks by itself, for a server or an agent."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from eisa.api.config import RunConfig
from eisa.api.run_folder import TRACE, RunFolder
from eisa.api.session import Session
from eisa.api.stored import take_snapshot
from eisa.api.trace_start import header_of, record
from eisa.api.workcell import Workcell
from eisa.api.workcell_spec import WorkcellSpec
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.trace import Recorder
from eisa.trace.async_file import open_async
from eisa.transport.archive import TraceArchive
from eisa.transport.archive_recorder import ArchivingRecorder
from eisa.transport.rate import Worker
from eisa.transport.runtime import Runtime
from eisa.transport.state_folder import state_folder
from eisa.transport.trace_folder import TraceFolder


def open_runtime(
    spec: WorkcellSpec,
    scene: Scene,
    robot: Robot,
    options: RunConfig,
    folder: RunFolder | None,
    *,
    speed: float,
    state: Path | None = None,
    on_session: Callable[[Session], object] | None = None,
) -> Runtime:
    """A runtime that ticks at `speed` times real time, keeps its journal in `state`, and traces each instruction."""
    workcell = Workcell(spec, scene, robot, options.disturb, driver=options.driver)

    def open_session(worker: Worker) -> Session:
        session = workcell.session(worker=worker)
        if on_session:
            on_session(session)
        return session

    def open_trace(session: Session) -> Recorder:
        if folder:
            folder.begin(None)
        traces = TraceFolder(state.resolve().parent if state else state_folder())
        with ExitStack() as on_error:
            on_error.callback(traces.close)
            header = header_of(session, spec, take_snapshot(spec, robot, traces.path))
            file = folder.path / TRACE if folder else None
            whole = record(session, spec, file, opener=open_async)
            on_error.pop_all()
        return ArchivingRecorder(whole, TraceArchive(traces, header), session.opening[-1])

    return Runtime(open_session, speed=speed, state=state, share_stops=True, record=open_trace)
