"""What the suite needs of an executor: the control plane in raw JSON, and a clock to wait by."""

from typing import Protocol

from eisa.conformance.wire import Wire


class Target(Protocol):
    """An executor under test. A refusal is an answer with an `error`; a missing or garbled one raises `Violation`."""

    def discover(self) -> Wire:
        """The capability profile."""

    def world(self) -> Wire | None:
        """The answer to the world query, or None if the executor has none."""

    def submit(self, work: Wire) -> Wire:
        """Submits a graph if `work` has `nodes`, and otherwise one instruction. Returns the receipt."""

    def inspect(self, instruction_id: str) -> Wire:
        """An instruction's handle."""

    def control(self, verb: str, instruction_id: str) -> Wire:
        """Asks to cancel, pause or resume an instruction, as `verb` says."""

    def subscribe(self, instruction_id: str, from_sequence: int, within_s: float) -> list[Wire]:
        """The events until the stream ends, which it must within `within_s`."""

    def clock_s(self) -> float:
        """The time on the clock that the suite waits by."""

    def sleep(self, seconds: float) -> None:
        """Lets `clock_s` advance, and says nothing to the executor meanwhile."""
