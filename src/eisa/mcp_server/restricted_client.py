"""A control plane as an agent gets it: within its permissions, and only while it is there."""

from collections.abc import Iterator
from threading import Event as Signal
from typing import Protocol
from uuid import UUID, uuid4

from eisa.command.permissions import Permissions
from eisa.compiler.final_check import closing_graph
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import ControlPlane, Handle, Receipt, WorldView
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import EISA_VERSION, Instruction, Node
from eisa.isa.parameters import Halt
from eisa.isa.quantities import Duration
from eisa.isa.safety import SafetyEnvelope, Timeouts
from eisa.mcp_server.approvals import Approvals

SILENCE = Duration(2)  # after which a served robot stops by itself, should this process be killed


class Robot(ControlPlane, Protocol):
    """A control plane that also has an emergency stop."""

    def emergency_stop(self) -> None:
        """Stops the robot below the executor."""


class RestrictedClient(ControlPlane):
    """An agent's `ControlPlane`. Once `stopped` is set, no work gets through until it is cleared."""

    def __init__(self, robot: Robot, permissions: Permissions, approvals: Approvals | None, *, served: bool) -> None:
        self.robot = robot
        self._permissions = permissions
        self._approvals = approvals
        self._served = served
        self._known = robot.discover(), robot.world().manifest
        self.stopped = Signal()
        self.waiting = Signal()
        self._closing: ActionGraph | None = None  # what will judge the plan that was approved last

    def permissions(self) -> Permissions:
        """What the agent may do."""
        return self._permissions

    def confine(self, graph: ActionGraph) -> ActionGraph:
        """The graph within the agent's limits, and with a watchdog if the robot is served."""
        if self._served:
            watched = graph.safety.within(SafetyEnvelope(timeout=Timeouts(max_silence=SILENCE)), whose="an agent's")
            graph = graph.model_copy(update={"safety": watched})
        return self._permissions.confine(graph, *self._known)

    def submit(self, work: ActionGraph | Instruction) -> Receipt:
        try:
            graph = self.confine(given := ActionGraph.of(work))
            closing = self._closing
            self._closing = None
            is_closing = closing is not None and _without_ids(closing) == _without_ids(given)
            if self._approvals and not is_closing and any(node.opcode not in ("WAIT", "HALT") for node in graph.nodes):
                self.waiting.set()
                self._approvals.await_yes(graph, self.stopped.is_set)
                self._closing = closing_graph(given, self._known[1])
            if self.stopped.is_set():
                raise Failure(Code.HALTED, "it was stopped before it began")
        except Failure as failure:
            return Receipt(plan_id=work.plan_id, error=failure.error)
        finally:
            self.waiting.clear()
        receipt = self.robot.submit(graph)
        if self.stopped.is_set():  # the stop may have overtaken it
            self.stop()
        return receipt

    def stop(self) -> None:
        """Halts the robot, and returns with it at rest."""
        self.stopped.set()
        halt = Node(instruction_id=uuid4(), opcode="HALT", parameters=Halt())
        self.robot.submit(ActionGraph(eisa_version=EISA_VERSION, plan_id=uuid4(), nodes=(halt,)))
        list(self.robot.subscribe(halt.instruction_id))

    def discover(self) -> CapabilityProfile:
        return self.robot.discover()

    def world(self) -> WorldView:
        return self.robot.world()

    def inspect(self, instruction_id: UUID) -> Handle:
        return self.robot.inspect(instruction_id)

    def subscribe(self, instruction_id: UUID, from_sequence: int = 0) -> Iterator[Event]:
        return self.robot.subscribe(instruction_id, from_sequence)

    def cancel(self, instruction_id: UUID) -> Handle:
        return self.robot.cancel(instruction_id)

    def pause(self, instruction_id: UUID) -> Handle:
        return self.robot.pause(instruction_id)

    def resume(self, instruction_id: UUID) -> Handle:
        raise self._permissions.forbidden("resume")

    def heartbeat(self) -> None:
        self.robot.heartbeat()


def _without_ids(graph: ActionGraph) -> dict[str, object]:
    return graph.model_dump(exclude={"plan_id": True, "nodes": {"__all__": {"instruction_id"}}})
