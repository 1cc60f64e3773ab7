"""Works out the status of a whole graph from the results of its instructions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from eisa.api.result import Status
from eisa.isa.errors import Code, Error
from eisa.isa.events import Event, Result, State
from eisa.isa.graph import ActionGraph, Edge
from eisa.isa.instruction import PROJECTED


def never_ran(result: Result) -> bool:
    """Whether an instruction was cancelled because of what became of one before it."""
    return result.state is State.CANCELLED and result.error is not None and result.error.matches(Code.PREDECESSOR)


def graph_status(graph: ActionGraph, results: Mapping[str, Result]) -> tuple[Status, Error | None]:
    """A graph's status, and the error to blame. `results` are by node name, in the order in which they ended."""
    accounted = _accounted_for(graph, results)
    if faults := [name for name in results if name not in accounted]:
        name = min(faults, key=lambda each: _blame_order(results[each]))
        error = results[name].error or Error(code=Code.GOAL_UNVERIFIED, message=f"it ended {results[name].state}")
        return "failed", at_step(error, graph, name)
    projected = PROJECTED in graph.required_features or any(PROJECTED in node.required_features for node in graph.nodes)
    projected |= any(result.assurance == "projected" for result in results.values())
    return "projected" if projected else "succeeded", None


def _blame_order(result: Result) -> tuple[bool, bool, float]:
    """Ranks failures for blame. What was cancelled in the queue ends before the running step, but is no cause."""
    return never_ran(result), result.state is State.CANCELLED and result.started_s is None, result.ended_s


def at_step(error: Error, graph: ActionGraph, name: object) -> Error:
    """The error with the label of the node that it came from, if there is one."""
    node = next((node for node in graph.nodes if node.name == name), None)
    if node is None:
        return error
    details = {**error.details, "node_id": node.name, "step": node.label}
    return Error(code=error.code, message=f"{node.label}: {error.message}", details=details)


def _accounted_for(graph: ActionGraph, results: Mapping[str, Result]) -> set[str]:
    """The nodes that succeeded, were recovered from, were one way of several, or lie on a branch rightly not taken.

    AFTER_TERMINAL excuses nothing: to tidy up after a failure is not to make it good. Nor is anything excused that
    a HALT or a client cancelled.
    """
    into: dict[str, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        into[edge.target].append(edge)
    order = graph.order()
    succeeded = {name for name, result in results.items() if result.state is State.SUCCEEDED}
    stopped = {name for name, result in results.items() if result.state is State.CANCELLED and not never_ran(result)}

    unsafe = {name for name, result in results.items() if result.error and result.error.matches("SAFETY", "HARDWARE")}
    halted = any(results[name].opcode == "HALT" for name in succeeded)  # giving up is no recovery

    diverted: set[str] = set()
    spare: set[str] = set()
    for name in reversed(order):  # a recovery may itself have been recovered from
        for edge in into[name]:
            if name in spare and never_ran(results[name]):
                spare.update(edge.sources)
            elif name in succeeded or name in diverted:
                if edge.type == "JOIN_ANY":
                    spare.update(edge.sources)
                elif edge.code and (error := results[edge.sources[0]].error) and error.matches(edge.code):
                    diverted.add(edge.sources[0])

    required = {node.name for node in graph.nodes if node.annotations.role == "final_check"}
    for name in order:
        if never_ran(results[name]) and name not in required and any(_untaken(edge, diverted) for edge in into[name]):
            diverted.add(name)
    excused = (diverted | spare - required) - stopped - unsafe
    return succeeded | {name for name in excused if not halted or never_ran(results[name])}


def _untaken(edge: Edge, diverted: set[str]) -> bool:
    if edge.type == "JOIN_ANY":
        return diverted.issuperset(edge.sources)
    return edge.type == "ON_ERROR" or (edge.type != "AFTER_TERMINAL" and not diverted.isdisjoint(edge.sources))


def unheard_results(graph: ActionGraph, heard: Sequence[Event], loss: Error) -> dict[str, Result]:
    """Stand-ins, by node name, for the results that a lost executor never sent. What is unknown counts as FAILED."""
    ended = {event.instruction_id for event in heard if event.result}
    started_s = {event.instruction_id: event.time_s for event in reversed(heard) if event.state is State.RUNNING}
    last_s = max((event.time_s for event in heard), default=0)
    revision = max((event.world_revision for event in heard), default=0)
    return {
        node.name: Result(
            instruction_id=node.instruction_id,
            node_id=node.node_id,
            opcode=node.opcode,
            state=State.FAILED,
            error=Error(code=loss.code, message=f"its outcome is not known: {loss.message}"),
            started_s=started_s.get(node.instruction_id),
            ended_s=last_s,
            world_revision=revision,
        )
        for node in graph.nodes
        if node.instruction_id not in ended
    }
