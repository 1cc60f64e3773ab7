"""An executor's control plane, with each call, tick and event written to a trace."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self
from uuid import UUID

from eisa.hardware.protocol import Command, Observation
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Handle, Receipt, WorldView
from eisa.isa.errors import Error
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction
from eisa.trace.format import Call
from eisa.trace.writer import TraceWriter

if TYPE_CHECKING:
    from eisa.executor import Executor
    from eisa.executor.admission import AdmissionResult


class Recorder:
    """Stands in for the executor, on its thread. After each step call `tick`, and after anything `drain`.

    A call that only reads still feeds the watchdog, so it is recorded as a heartbeat, once a tick at most.
    """

    def __init__(self, executor: "Executor", writer: TraceWriter | None) -> None:
        self._executor = executor
        self._writer = writer
        self._heard = False

    def discover(self) -> CapabilityProfile:
        """The executor's capability profile."""
        self.heartbeat()
        return self._executor.discover()

    def world(self) -> WorldView:
        """The world as the executor knows it."""
        self.heartbeat()
        return self._executor.world()

    def heartbeat(self, instruction_id: UUID | None = None) -> None:
        """Feeds the watchdog, of all work or of one instruction's submission."""
        if instruction_id or not self._heard:
            self._note(Call(operation="heartbeat", instruction_id=instruction_id))
        self._executor.heartbeat(instruction_id)

    def review(self, work: ActionGraph | Instruction) -> Callable[[], "AdmissionResult"]:
        """Begins a review. It is recorded, since admission judges the world as it is now."""
        if self._writer:
            self._writer.call(Call.of("review", work))
        return self._executor.review(work)

    def submit(self, work: ActionGraph | Instruction, review: "AdmissionResult | None" = None) -> Receipt:
        """Submits work, and records it with the digests of its handles."""
        receipt = self._executor.submit(work, review)
        if self._writer:
            digests = {str(handle.instruction_id): handle.content_digest for handle in receipt.handles}
            self._writer.call(Call.of("submit", work, reviewed=review is not None, digests=digests))
        return receipt

    def cancel(self, instruction_id: UUID, reason: str | None = None) -> Handle:
        """Records and requests a cancellation."""
        self._note(Call(operation="cancel", instruction_id=instruction_id, reason=reason))
        return self._executor.cancel(instruction_id, reason)

    def pause(self, instruction_id: UUID) -> Handle:
        """Records and requests a pause."""
        self._note(Call(operation="pause", instruction_id=instruction_id))
        return self._executor.pause(instruction_id)

    def resume(self, instruction_id: UUID) -> Handle:
        """Records and requests a resumption."""
        self._note(Call(operation="resume", instruction_id=instruction_id))
        return self._executor.resume(instruction_id)

    def tick(self, observation: Observation, command: Command) -> None:
        """Records the step that the executor has just taken."""
        self._heard = False
        if self._writer:
            self._writer.tick(observation, command, self._executor.margins, planning=self._executor.planning)

    def drain(self) -> list[Event]:
        """The events since the last call, which are in the file when it returns."""
        events = self._executor.drain()
        actions = self._executor.drain_actions(discard=not self._writer)
        if self._writer:
            self._writer.actions(actions)
            self._writer.events(events)
        return events

    def end(self, status: str, error: Error | None = None) -> str | None:
        """Ends the trace, and returns the chain's last link, which vouches for all of it."""
        return self._writer.end(status, error) if self._writer else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._writer:
            self._writer.close()

    def _note(self, call: Call) -> None:
        self._heard |= call.operation == "heartbeat"
        if self._writer:
            self._writer.call(call)
