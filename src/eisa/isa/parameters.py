"""The ten core opcodes and their parameters (A.6)."""

import math
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import ConfigDict, Field, model_validator

from eisa.isa.base import Flag, Fraction, Id, Model, Triple
from eisa.isa.goals import Goal
from eisa.isa.grasp import GraspConstraints
from eisa.isa.predicates import Predicate, WrenchRange
from eisa.isa.quantities import ABOVE_ZERO, Acceleration, Angle, Distance, Duration, Force, Length, Span
from eisa.isa.references import ANY_END_EFFECTOR, Entity, ResourceSelector
from eisa.isa.safety import StopMode, Workspace
from eisa.isa.spatial import Region3D, Tolerance

SUPPORT = "support"  # the grasp intent of two hands that share a load


class Handling(Model):
    """What an object tolerates while it is grasped or carried."""

    material: str | None = None
    fragile: Flag = False
    deformable: Flag = False
    min_contact_force: Annotated[Force, ABOVE_ZERO] | None = None
    max_contact_force: Annotated[Force, ABOVE_ZERO] | None = None
    keep_orientation: Flag = False
    prevent_spill: Flag = False
    max_acceleration: Annotated[Acceleration, ABOVE_ZERO] | None = None


class Viewpoint(Model):
    """Where a sensor may look from, and at how oblique an angle."""

    region: Region3D | None = None
    max_incidence: Angle | None = None


class Observe(Model):
    """OBSERVE: measures fields of entities, to a given freshness, confidence and uncertainty."""

    targets: tuple[Entity, ...] = ()
    regions: tuple[Region3D, ...] = ()  # each entity in one of these is a target too
    fields: Annotated[tuple[Id, ...], Field(min_length=1)] = ("pose",)
    freshness: Span = Duration(0.1)
    min_confidence: Fraction = 0.9
    max_uncertainty: Distance | None = None
    viewpoint: Viewpoint | None = None

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if not self.targets and not self.regions:
            raise ValueError("give targets or regions to observe")
        return self


class Navigate(Model):
    """NAVIGATE: drives the mobile base to a goal."""

    goal: Goal
    arrival_tolerance: Tolerance | None = None
    maintain: tuple[Predicate, ...] = ()
    mode: Id = "any"


class Reach(Model):
    """REACH: moves an end effector to a goal."""

    resource: ResourceSelector = ANY_END_EFFECTOR
    goal: Goal
    maintain: tuple[Predicate, ...] = ()
    contact_policy: Id = "forbid"


class Grasp(Model):
    """GRASP: grasps an object. `constraints` is ours."""

    object: Entity
    resource: ResourceSelector = ANY_END_EFFECTOR
    grasp_intent: Id = "hold"
    allowed_regions: tuple[Region3D, ...] = ()
    constraints: GraspConstraints | None = None
    handling: Handling = Handling()


class Release(Model):
    """RELEASE: ends the grasp that has `relation_id` in its result, or with none the object's earliest.

    With no `support_required` the object is let go where it is, even in the air. `must_land` is ours: it refuses a
    release unless something within `max_drop` below would bear the object and all that it supports. By default that is
    0.3 m, and the floor below a fixed arm counts only within 0.05 m.
    """

    object: Entity
    relation_id: Id | None = None
    support_required: Predicate | None = None
    separation: Distance | None = None
    must_land: Flag = False
    max_drop: Distance | None = None


class Carry(Model):
    """CARRY: moves a grasped object to a goal. The grasp is always maintained; `maintain` adds to it."""

    object: Entity
    goal: Goal
    maintain: tuple[Predicate, ...] = ()
    handling: Handling = Handling()
    route_constraints: Workspace | None = None


class WrenchGoal(WrenchRange):
    """The wrench to exert. A sustained force, as in wiping, is the mean of its bounds; else the upper is a budget."""

    frame: Id
    direction: Triple

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not any(self.direction):
            raise ValueError("direction must not be zero")
        for low, high in ((self.min_force, self.max_force), (self.min_torque, self.max_torque)):
            if (high is not None and high <= 0) or not 0 <= (low or 0) <= (high or math.inf):
                raise ValueError(f"the bounds {low} and {high} must be in order, the upper above zero")
        return self


class Exert(Model):
    """EXERT: applies a wrench to a target until `effect_goal` holds.

    `thread_pitch` is ours: the advance for a turn of a right-handed screw, and negative for a left-handed one.
    """

    target: Entity
    resource: ResourceSelector = ANY_END_EFFECTOR
    contact_region: Region3D | None = None
    wrench_goal: WrenchGoal
    effect_goal: Predicate
    interaction: Id
    thread_pitch: Length | None = None


class Configure(Model):
    """CONFIGURE: moves to a named posture. `body_region` is an arm's id. `resource` is ours, for an arm's variable."""

    configuration: Id
    maintain: tuple[Predicate, ...] = ()
    body_region: Id | None = None
    resource: ResourceSelector | None = None


class Wait(Model):
    """WAIT: waits for a predicate, a duration, or either or both by `completion`."""

    until: Predicate | None = None
    duration: Span | None = None
    completion: Literal["any", "all"] = "all"

    @model_validator(mode="after")
    def _has_end(self) -> Self:
        if self.until is None and self.duration is None:
            raise ValueError("give until, duration or both")
        return self


class Halt(Model):
    """HALT: stops what is in scope. `target` names the instruction or plan, and `resources` the resources."""

    scope: Literal["instruction", "resources", "plan", "robot"] = "robot"
    target: UUID | None = None
    resources: tuple[Id, ...] = ()
    stop_mode: StopMode = "controlled"
    posture: Id = "hold"

    @model_validator(mode="after")
    def _scope_is_named(self) -> Self:
        if (self.scope == "resources") != bool(self.resources):
            raise ValueError("resources go with the scope 'resources', which needs at least one")
        if (self.scope in ("instruction", "plan")) != (self.target is not None):
            raise ValueError("target goes with the scopes 'instruction' and 'plan', which need it")
        return self


class ExtensionParameters(Model):
    """The parameters of a namespaced opcode, which its own schema checks on admission."""

    model_config = ConfigDict(extra="allow")


PARAMETERS: dict[str, type[Model]] = {
    kind.__name__.upper(): kind
    for kind in (Observe, Navigate, Reach, Grasp, Release, Carry, Exert, Configure, Wait, Halt)
}
PASSIVE = ("OBSERVE", "WAIT", "HALT")  # the opcodes that set nothing in the scene moving
