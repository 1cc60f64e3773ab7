"""How a replay starts, if its trace begins in the middle of a session."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from eisa.isa.errors import Code, InputError
from eisa.model import Assembly
from eisa.report.state_log import frame_of
from eisa.trace import Trace


def check_begins_idle(trace: Trace, file: Path) -> None:
    """Refuses a later part of a served trace, which begins with work of which there is no checkpoint."""
    if trace.ticks and trace.ticks[0].command is not None:
        cause = "is intact, but begins in the middle of the executor's work, and so cannot be replayed"
        raise InputError(f"{cause}; read it with `eisa.trace.read_trace`", code=Code.FEATURE, file=file)


def resumed(trace: Trace) -> Callable[[Assembly], Assembly] | None:
    """Puts the robot and all things where the trace first saw them. None if it began with its session."""
    state = next((call.state for call in trace.calls if call.operation == "restore"), None)
    if state is None:
        return None
    if held := state.get("held"):
        cause = f"the trace begins with {held} in the hand, and a fresh simulation cannot"
        raise InputError(f"{cause}; replay it without --semantic", code=Code.FEATURE)
    first = trace.ticks[0].observation
    return lambda assembly: replace(assembly, start_qpos=frame_of(assembly, first)[0])
