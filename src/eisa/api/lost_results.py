"""Stand-ins for the results that a run never heard, because it lost its executor."""

from collections.abc import Sequence

from eisa.isa.errors import Error
from eisa.isa.events import Event, Result, State
from eisa.isa.graph import ActionGraph


def unheard_results(graph: ActionGraph, heard: Sequence[Event], loss: Error) -> dict[str, Result]:
    """By node name. Each is FAILED, since what is unknown is never a success, and ends with the last news."""
    ended = {event.instruction_id for event in heard if event.result}
    started_s = {event.instruction_id: event.time_s for event in reversed(heard) if event.state is State.RUNNING}
    error = Error(code=loss.code, message=f"its outcome is not known: {loss.message}")
    last_s = max((event.time_s for event in heard), default=0)
    revision = max((event.world_revision for event in heard), default=0)
    return {
        node.name: Result(
            instruction_id=node.instruction_id,
            node_id=node.node_id,
            opcode=node.opcode,
            state=State.FAILED,
            error=error,
            started_s=started_s.get(node.instruction_id),
            ended_s=last_s,
            world_revision=revision,
        )
        for node in graph.nodes
        if node.instruction_id not in ended
    }
