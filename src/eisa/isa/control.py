"""The control plane (A.8): the operations by which a client drives an executor, over any transport."""

from collections.abc import Iterator
from typing import Protocol
from uuid import UUID

from eisa.isa.base import Fraction, Model
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Error
from eisa.isa.events import Event, Result, State
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction
from eisa.isa.world import Manifest, Snapshot


class Handle(Model):
    """An instruction's status. `content_digest` is of what was submitted, and `sequence` its latest event's."""

    instruction_id: UUID
    plan_id: UUID
    node_id: str | None = None
    content_digest: str
    state: State
    progress: Fraction = 0
    sequence: int
    result: Result | None = None


class Receipt(Model):
    """The answer to a submission. With an `error` nothing will move; after a conflict there are no handles."""

    plan_id: UUID
    handles: tuple[Handle, ...] = ()
    error: Error | None = None


class WorldView(Model):
    """The answer to `eisa/world`, our addition to the control plane."""

    manifest: Manifest
    snapshot: Snapshot


class Requests(Protocol):
    """The operations that answer at once. An unknown id raises `Failure` with REFERENCE.UNKNOWN_INSTRUCTION.

    `cancel`, `pause` and `resume` only ask. The state changes once the robot has done so, and never after the end.
    """

    def discover(self) -> CapabilityProfile:
        """The capability profile."""

    def world(self) -> WorldView:
        """The manifest and the latest snapshot."""

    def submit(self, work: ActionGraph | Instruction) -> Receipt:
        """Submits a graph or an instruction. The same again gives the same handles, and moves nothing."""

    def inspect(self, instruction_id: UUID) -> Handle:
        """An instruction's present status."""

    def cancel(self, instruction_id: UUID) -> Handle:
        """Asks that an instruction stop for good."""

    def pause(self, instruction_id: UUID) -> Handle:
        """Asks that an instruction stop until it is resumed."""

    def resume(self, instruction_id: UUID) -> Handle:
        """Asks that a paused instruction go on."""


class ControlPlane(Requests, Protocol):
    """An executor as its client sees it: the `Requests`, with a stream of events and a heartbeat."""

    def subscribe(self, instruction_id: UUID, from_sequence: int = 0) -> Iterator[Event]:
        """An instruction's events as they come, up to and including the result."""

    def heartbeat(self) -> None:
        """Feeds the watchdog of `timeout.max_silence`, as every other operation does."""
