"""The safety envelope (A.7). An absent bound is inherited; a present one may only tighten."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field

from eisa.isa.base import Flag, Id, Model, Number
from eisa.isa.errors import Code, Failure
from eisa.isa.quantities import (
    ABOVE_ZERO,
    NOT_NEGATIVE,
    Acceleration,
    Angle,
    AngularAcceleration,
    AngularSpeed,
    Distance,
    Duration,
    Force,
    Impulse,
    Jerk,
    Mass,
    Pressure,
    Quantity,
    Speed,
    Torque,
)
from eisa.isa.references import Entity
from eisa.isa.spatial import Region3D

StopMode = Literal["controlled", "protective", "emergency"]


class Bounds(Model):
    """Safety bounds. `max_` fields tighten downward, `min_` upward, `allowed_` by shrinking, other lists by growing."""

    def within(self, outer: Self, code: str = Code.RELAXED_CONSTRAINT, whose: str = "the plan's") -> Self:
        """These bounds with what they inherit from `outer`. Raises `Failure` if one relaxes it."""
        merged: dict[str, Any] = {}
        for key in type(self).model_fields:
            own = getattr(self, key)
            other = getattr(outer, key)
            if own is None or other is None:
                merged[key] = other if own is None else own
            elif isinstance(own, Bounds):
                merged[key] = own.within(other, code, whose)
            elif _relaxes(key, own, other):
                raise Failure(code, f"{key} of {_shown(own)} is looser than {whose} {_shown(other)}", constraint=key)
            elif isinstance(own, tuple) and not key.startswith("allowed_"):
                merged[key] = (*other, *(each for each in own if each not in other))
            else:
                merged[key] = own
        return self.model_copy(update=merged)


def _relaxes(key: str, own: Any, other: Any) -> bool:
    if key.startswith("allowed_"):
        return any(each not in other for each in own)
    return isinstance(own, float) and bool(own < other if key.startswith("min_") else own > other)


def _shown(bound: Any) -> str:
    if isinstance(bound, tuple):
        return f"{len(bound)} entries"
    return f"{bound:g} {bound.unit()}" if isinstance(bound, Quantity) else f"{bound:g}"


class KinematicLimits(Bounds):
    """Limits on the Cartesian motion of each tool point."""

    max_speed: Annotated[Speed, ABOVE_ZERO] | None = None
    max_angular_speed: Annotated[AngularSpeed, ABOVE_ZERO] | None = None
    max_acceleration: Annotated[Acceleration, ABOVE_ZERO] | None = None
    max_angular_acceleration: Annotated[AngularAcceleration, ABOVE_ZERO] | None = None
    max_jerk: Annotated[Jerk, ABOVE_ZERO] | None = None


class WrenchLimit(Model):
    """Bounds what the robot exerts: on `object`, by `resource` and in `contact_region`, where each is given."""

    object: Entity | None = None
    resource: Id | None = None
    contact_region: Region3D | None = None
    max_force: Annotated[Force, ABOVE_ZERO] | None = None
    max_torque: Annotated[Torque, ABOVE_ZERO] | None = None
    max_impulse: Annotated[Impulse, ABOVE_ZERO] | None = None
    max_pressure: Annotated[Pressure, ABOVE_ZERO] | None = None


class Workspace(Bounds):
    """Path constraints: the tool stays in each `permitted` region, and the robot and its load out of `prohibited`.

    Within `min_soft_boundary` of either, an event warns.
    """

    permitted: tuple[Region3D, ...] = ()
    prohibited: tuple[Region3D, ...] = ()
    min_soft_boundary: Distance | None = None


class CollisionPolicy(Bounds):
    """What may be touched. Contact that the opcode does not call for is forbidden, but for `allowed_contacts`.

    `prohibited` entities are never touched. `min_clearance` is kept from them and, with none listed or with
    `clear_of_all`, from every entity that the instruction does not handle.
    """

    prohibited: tuple[Entity, ...] = ()
    allowed_contacts: tuple[Entity, ...] = ()
    min_clearance: Distance | None = None
    clear_of_all: Flag = False
    self_collision: Literal["forbid"] = "forbid"

    @property
    def general(self) -> bool:
        """Whether `min_clearance` is kept from everything, and not only from the `prohibited` entities."""
        return bool(self.min_clearance) and (self.clear_of_all or not self.prohibited)

    def within(self, outer: Self, code: str = Code.RELAXED_CONSTRAINT, whose: str = "the plan's") -> Self:
        """As for all bounds, but a list on one side does not narrow a clearance that the other keeps from all."""
        own = self.model_copy(update={"clear_of_all": False})
        return Bounds.within(own, outer, code, whose).model_copy(update={"clear_of_all": self.general or outer.general})


class HumanSafety(Bounds):
    """Speed and separation monitoring. `zones` are regions to treat as people.

    The robot stops within `min_distance` of a person, and within `min_slow_distance` moves at most at
    `max_approach_speed`. `allowed_contact_types` are those that someone has authorized.
    """

    zones: tuple[Region3D, ...] = ()
    min_distance: Distance | None = None
    min_slow_distance: Distance | None = None
    max_approach_speed: Annotated[Speed, ABOVE_ZERO] | None = None
    allowed_contact_types: tuple[Id, ...] = ()


class Stability(Bounds):
    """Stability margins. The grasp's is holding capacity over load; support and tipping are of what is released."""

    min_support_margin: Distance | None = None
    min_tipping_margin: Annotated[Angle, NOT_NEGATIVE] | None = None
    min_grasp_margin: Annotated[Number, Field(ge=1)] | None = None
    min_payload_margin: Annotated[Mass, NOT_NEGATIVE] | None = None


class Timeouts(Bounds):
    """Time limits. `max_silence` is the watchdog: how long the client may go unheard."""

    max_duration: Annotated[Duration, ABOVE_ZERO] | None = None
    max_silence: Annotated[Duration, ABOVE_ZERO] | None = None


class SafetyEnvelope(Bounds):
    """All the hard constraints on an instruction or a plan, and the stop to make when one is violated."""

    kinematic_limits: KinematicLimits = KinematicLimits()
    wrench_limits: tuple[WrenchLimit, ...] = ()
    workspace: Workspace | None = None
    collision_policy: CollisionPolicy | None = None
    human_safety: HumanSafety | None = None
    stability: Stability | None = None
    timeout: Timeouts | None = None
    on_violation: tuple[Literal["controlled_stop", "protective_stop", "emergency_stop"], ...] = ()

    @property
    def stop_mode(self) -> StopMode:
        """The strongest stop in `on_violation`, or a controlled one."""
        modes: tuple[StopMode, ...] = ("emergency", "protective")
        return next((mode for mode in modes if f"{mode}_stop" in self.on_violation), "controlled")
