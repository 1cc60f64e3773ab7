"""What the suite needs of an executor: the control plane in raw JSON, and a clock to wait by."""

from typing import Protocol

from eisa.conformance.wire import Wire


class Target(Protocol):
    """A refusal is an answer with an `error`. An answer that is missing or garbled raises `Violation`."""

    def discover(self) -> Wire: ...

    def world(self) -> Wire | None:
        """None if the executor lacks this query."""

    def submit(self, work: Wire) -> Wire:
        """Takes a graph if `work` has `nodes`, and otherwise one instruction."""

    def inspect(self, instruction_id: str) -> Wire: ...

    def control(self, verb: str, instruction_id: str) -> Wire:
        """`verb` is cancel, pause or resume."""

    def subscribe(self, instruction_id: str, from_sequence: int, within_s: float) -> list[Wire]:
        """The events until the stream ends, which it must within `within_s`."""

    def clock_s(self) -> float: ...

    def sleep(self, seconds: float) -> None:
        """Lets `clock_s` advance, and says nothing to the executor meanwhile."""
