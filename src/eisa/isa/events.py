"""The state machine, events and normalized results (A.8)."""

from enum import StrEnum
from typing import Literal
from uuid import UUID

from pydantic import Field, JsonValue

from eisa.isa.base import Fraction, Model
from eisa.isa.errors import Error
from eisa.isa.quantities import Timestamp

Truth = Literal["true", "false", "unknown"]


class State(StrEnum):
    """The lifecycle state of an instruction. `TRANSITIONS` has what each may become."""

    SUBMITTED = "SUBMITTED"
    ACCEPTED = "ACCEPTED"
    REJECTED = "REJECTED"
    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    PAUSED = "PAUSED"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    TIMED_OUT = "TIMED_OUT"

    @property
    def terminal(self) -> bool:
        """Whether no other state can follow."""
        return self not in TRANSITIONS


_ENDS = (State.SUCCEEDED, State.FAILED, State.CANCELLED, State.TIMED_OUT)
TRANSITIONS: dict[State, tuple[State, ...]] = {
    State.SUBMITTED: (State.ACCEPTED, State.REJECTED),
    State.ACCEPTED: (State.QUEUED,),
    State.QUEUED: (State.RUNNING, *_ENDS),
    State.RUNNING: (State.PAUSED, *_ENDS),
    State.PAUSED: (State.RUNNING, *_ENDS),
}


class EventKind(StrEnum):
    """What an event reports."""

    STATE_CHANGED = "STATE_CHANGED"
    RESOURCE_BOUND = "RESOURCE_BOUND"
    REFERENCE_UPDATED = "REFERENCE_UPDATED"
    GOAL_PROVISIONAL = "GOAL_PROVISIONAL"
    CONSTRAINT_APPROACHED = "CONSTRAINT_APPROACHED"
    CONSTRAINT_TRIGGERED = "CONSTRAINT_TRIGGERED"
    RECOVERY_ATTEMPTED = "RECOVERY_ATTEMPTED"
    PREFERENCE_CLIPPED = "PREFERENCE_CLIPPED"
    RESULT = "RESULT"  # the last event of an instruction, and its only one in a terminal state


class Measurement(Model):
    """One measured value behind a verdict, in its canonical unit. `required` is the bound, as in `< 0.01`."""

    name: str
    value: float
    unit: str = ""
    required: str = ""
    met: bool = True

    def __str__(self) -> str:
        text = f"{self.name} {self.value:.4g} {self.unit}".rstrip()
        return f"{text} (needs {self.required})" if self.required else text


class Evidence(Model):
    """A verdict on one claim, such as `on(cube, plate)`, with what it rests on."""

    claim: str
    truth: Truth
    source: str
    measurements: tuple[Measurement, ...] = ()

    def __str__(self) -> str:
        unmet = ", ".join(str(each) for each in self.measurements if not each.met)
        unmet = unmet or (self.source.removeprefix("none: ") if self.source.startswith("none: ") else "")
        return f"{self.claim} is {self.truth}" + (f": {unmet}" if unmet else "")


class Reading(Model):
    """One field of one entity, as OBSERVE returns it."""

    entity: str
    field: str
    value: JsonValue
    frame: str
    stamp: Timestamp
    confidence: Fraction
    source: str
    uncertainty_m: float = 0


class SideEffect(Model):
    """Something physical that the instruction left behind, whatever its outcome."""

    effect: Literal["moved", "held", "released"]
    subject: str
    distance_m: float | None = None
    position_m: tuple[float, float, float] | None = None


class Result(Model):
    """How an instruction ended. Times count from the session's start, and `margins` are each bound's least slack."""

    instruction_id: UUID
    node_id: str | None = None
    opcode: str
    state: State
    assurance: Literal["verified", "projected"] = "verified"
    error: Error | None = None
    started_s: float | None = None
    ended_s: float
    world_revision: int
    resources: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    readings: tuple[Reading, ...] = ()
    outputs: dict[str, JsonValue] = Field(default_factory=dict)
    side_effects: tuple[SideEffect, ...] = ()
    margins: dict[str, float] = Field(default_factory=dict)
    recovery_attempts: int = 0


class Event(Model):
    """One event of an instruction. `sequence` counts them from 0, with no gap. `progress` is only a hint."""

    event_id: UUID
    instruction_id: UUID
    plan_id: UUID
    node_id: str | None = None
    sequence: int
    timestamp: Timestamp
    time_s: float
    kind: EventKind
    state: State
    progress: Fraction
    evidence: tuple[Evidence, ...] = ()
    world_revision: int
    details: dict[str, JsonValue] = Field(default_factory=dict)
    result: Result | None = None
