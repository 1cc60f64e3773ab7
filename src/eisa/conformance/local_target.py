"""An executor in this process, which is stepped whenever the suite waits. Every run is then the same."""

import json
from collections.abc import Callable, Iterable
from typing import Protocol
from uuid import UUID

from pydantic import ValidationError

from eisa.conformance.target import Target
from eisa.conformance.verdicts import require
from eisa.conformance.wire import Wire
from eisa.isa.base import Model
from eisa.isa.control import Requests
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction


class Stepped(Requests, Protocol):
    """An executor that its caller steps: a `ControlPlane` with `events` in place of a subscription that blocks."""

    def events(self, instruction_id: UUID, from_sequence: int, /) -> Iterable[Event]:
        """An instruction's events so far, from a sequence number."""


class LocalTarget(Target):
    """An executor in this process. `tick` advances it by one control period."""

    def __init__(self, executor: Stepped, tick: Callable[[], object]) -> None:
        self._executor = executor
        self._tick = tick
        self._profile = executor.discover()
        self._profile_wire = self._profile.to_wire()
        self._period_s = float(self._profile.control_period)
        self._ticks = 0

    def discover(self) -> Wire:
        """The capability profile, cached since each plan asks for it and its schemas are slow to write out."""
        if (profile := self._executor.discover()) is not self._profile:
            self._profile = profile
            self._profile_wire = profile.to_wire()
        return self._profile_wire

    def world(self) -> Wire | None:
        return _answer(self._executor.world)

    def submit(self, work: Wire) -> Wire:
        kind = ActionGraph if "nodes" in work else Instruction
        try:
            parsed = kind.model_validate(json.loads(json.dumps(work)))
        except ValidationError as fault:
            return {"error": Error(code=Code.SCHEMA, message=fault.errors()[0]["msg"]).to_wire()}
        return _answer(lambda: self._executor.submit(parsed))

    def inspect(self, instruction_id: str) -> Wire:
        return self.control("inspect", instruction_id)

    def control(self, verb: str, instruction_id: str) -> Wire:
        return _answer(lambda: getattr(self._executor, verb)(UUID(instruction_id)))

    def subscribe(self, instruction_id: str, from_sequence: int, within_s: float) -> list[Wire]:
        end_s = self.clock_s() + within_s
        while not self._executor.inspect(UUID(instruction_id)).state.terminal:
            require(self.clock_s() < end_s, f"the event stream did not end within {within_s:g} s")
            self.sleep(self._period_s)
        return [event.to_wire() for event in self._executor.events(UUID(instruction_id), from_sequence)]

    def clock_s(self) -> float:
        return self._ticks * self._period_s

    def sleep(self, seconds: float) -> None:
        for _ in range(max(1, round(seconds / self._period_s))):
            self._tick()
            self._ticks += 1


def _answer(ask: Callable[[], Model]) -> Wire:
    try:
        return ask().to_wire()
    except Failure as failure:
        return {"error": failure.error.to_wire()}
