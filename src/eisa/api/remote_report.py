"""The report of a remote run, drawn from its trace. Only the drawing needs MuJoCo."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eisa.api.result import RunResult
from eisa.api.run_folder import TRACE
from eisa.isa.errors import Code, InputError
from eisa.isa.graph import ActionGraph
from eisa.trace import read_trace
from eisa.transport.wire import log


def write_traced_report(
    graphs: list[ActionGraph], folder: Path, result: dict[str, Any], file: str | os.PathLike[str] | None
) -> Path:
    """Writes a report of what the executor observed, from the trace in the run's folder."""
    if not find_spec("mujoco"):
        raise InputError("drawing it needs MuJoCo, which is not installed", code=Code.FEATURE)
    from eisa.api.report_inputs import ReportInputs
    from eisa.api.stored import stored_setting
    from eisa.hardware.sim.disturbances import with_props
    from eisa.model import assemble
    from eisa.report.state_log import film_of_trace
    from eisa.report.timeline import NOTABLE

    trace = read_trace(folder / TRACE)
    if trace.digest != result["digests"]["trace"]:
        raise InputError("is now another run's, so this one cannot be drawn", code=Code.FILE, file=folder)
    own = {node.instruction_id for graph in graphs for node in graph.nodes}
    events = [event for event in trace.events if event.instruction_id in own]
    notable = [event for event in events if event.kind in NOTABLE]
    disturb = trace.header.origin.disturb
    with stored_setting(trace.header, folder) as setting:
        scene, robot = setting.load()
        assembly = assemble(with_props(scene, disturb, setting.seed), robot)
        film = film_of_trace(assembly, trace, min((event.time_s for event in events), default=0))
        return ReportInputs(setting, disturb, graphs, film, notable, folder).write_report(result, file)


def remote_report(result: RunResult) -> Path | None:
    """Writes it if it can be drawn here. The robot has done its work, so a missing report is no failure."""
    if "trace" not in result.digests:
        return None
    try:
        return result.write_report()
    except InputError as fault:
        log.warning("the run has no report: %s", fault)
        return None
