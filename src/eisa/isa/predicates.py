"""Observable predicates (A.4.4) and their composition. Each is true, false or unknown."""

from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import Field, model_validator

from eisa.isa.base import Flag, Fraction, Id, JsonObject, Model, Triple
from eisa.isa.grasp import GraspConstraints
from eisa.isa.orientation import Orientation
from eisa.isa.quantities import ABOVE_ZERO, Angle, Distance, Duration, Force, Length, Quantity, Span, Torque
from eisa.isa.references import Entity, ResourceSelector, Subject
from eisa.isa.spatial import PoseSE3, Region3D


class Condition(Model):
    """The base of all predicates. `hold_for` is how long one must have been true without a break."""

    hold_for: Span = Duration(0)


class PoseIn(Condition):
    """The subject is at a pose or in a region, to within that target's tolerance.

    `point_m` is ours: the point of the subject, in its own frame, that counts in place of its origin.
    """

    type: Literal["pose_in"] = "pose_in"
    subject: Subject
    pose: PoseSE3 | None = None
    region: Region3D | None = None
    point_m: Triple | None = None

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if (self.pose is None) == (self.region is None):
            raise ValueError("give exactly one of pose and region")
        return self


class Relation(Condition):
    """`subject` stands in a relation of the capability profile to `object`.

    `distance` bounds `near`, and the fall that is left of `caught_by`. With a `region` of the manifest, a subject that
    rests on the object must be within that too. A region's id may also stand for the `object` that bears it.
    """

    type: Literal["relation"] = "relation"
    subject: Subject
    relation: Id
    object: Entity
    distance: Distance | None = None
    region: Id | None = None


class Grasped(Condition):
    """The object is squeezed hard enough, and has not slipped in the gripper. With no `resource`, any will do.

    `constraints` is ours: where and how it must be held. So is `intent`: by which links, as a GRASP asks.
    """

    type: Literal["grasped"] = "grasped"
    object: Entity
    resource: ResourceSelector | None = None
    max_slip: Distance = Length(0.02)
    max_twist: Angle = Angle(0.2)
    constraints: GraspConstraints | None = None
    intent: Literal["pinch", "power"] | None = None


class Contact(Condition):
    """The contact between the subject and the object is in this state."""

    type: Literal["contact"] = "contact"
    subject: Subject
    object: Entity
    state: Literal["none", "touching", "sliding", "stable"]


class WrenchRange(Model):
    """Bounds on the magnitudes of a force and a torque."""

    min_force: Force | None = None
    max_force: Force | None = None
    min_torque: Torque | None = None
    max_torque: Torque | None = None


class WrenchIn(Condition):
    """The net contact wrench on `target` is in range."""

    type: Literal["wrench_in"] = "wrench_in"
    target: Subject
    range: WrenchRange


class Property(Condition):
    """A property of the capability profile equals `value` within `tolerance`, or lies between inclusive bounds."""

    type: Literal["property"] = "property"
    entity: Entity
    key: Id
    value: Flag | str | Quantity | None = None
    tolerance: Quantity | None = None
    minimum: Quantity | None = None
    maximum: Quantity | None = None

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if (self.value is None) == (self.minimum is None and self.maximum is None):
            raise ValueError("give either value, or minimum and maximum (one will do)")
        if isinstance(self.value, Quantity) and self.tolerance is None:
            raise ValueError("a measured value needs a tolerance")
        if len({type(quantity) for quantity in self.find(Quantity) if quantity is not self.hold_for}) > 1:
            raise ValueError("value, tolerance, minimum and maximum must have one dimension")
        return self


class Clearance(Condition):
    """The subject is at least `distance` from each obstacle."""

    type: Literal["clearance"] = "clearance"
    subject: Subject
    obstacles: Annotated[tuple[Entity, ...], Field(min_length=1)]
    distance: Distance


class Stable(Condition):
    """The entity is at rest, with its center of mass at least `margin` inside its support.

    Of the robot itself, as its `mobile_base`, it is the support margin that counts, at rest or in motion.
    """

    type: Literal["stable"] = "stable"
    entity: Subject
    margin: Distance = Length(0)


class Observed(Condition):
    """These fields of the entity were measured within `age`, with at least this confidence."""

    type: Literal["observed"] = "observed"
    entity: Entity
    fields: tuple[Id, ...] = ("pose",)
    age: Span = Duration(0.1)
    confidence: Fraction = 0.9


class EventSeen(Condition):
    """An event of this kind, whose fields equal those of `filter`, came since the plan was submitted."""

    type: Literal["event"] = "event"
    name: Id
    filter: JsonObject = Field(default_factory=dict)


class Lifted(Condition):
    """Ours: the entity is at least `height` above where the plan's OBSERVE node `since` saw it."""

    type: Literal["eisa/lifted"] = "eisa/lifted"
    entity: Entity
    height: Distance
    since: Id


class Wiped(Condition):
    """Ours: a held tool has pressed, with at least `min_force`, on this share of the entity's surface in the region.

    With a `steady_force`, it also kept within a fifth of that for 95% of the time that it moved over the surface.
    """

    type: Literal["eisa/wiped"] = "eisa/wiped"
    entity: Entity
    region: Region3D
    share: Fraction = 0.9
    min_force: Force = Force(1)
    steady_force: Force | None = None


class Overhangs(Condition):
    """Ours: the entity sticks out over an edge of its support by at least `distance`, with room for a finger below."""

    type: Literal["eisa/overhangs"] = "eisa/overhangs"
    entity: Entity
    distance: Distance = Length(0.025)


class Poured(Condition):
    """Ours: this share of what the source held at the plan's node `since` is now inside the destination."""

    type: Literal["eisa/poured"] = "eisa/poured"
    source: Entity
    destination: Entity
    share: Fraction = 1
    since: Id


class Landed(Condition):
    """Ours: the entity is out of the robot's touch, and rests at or under `pose`, turned as that is.

    It has fallen at most `max_drop`: from the pose, or else from where it was let go. A pose in the world goes along
    with a tray or a drawer that has since moved with the entity in it.
    """

    type: Literal["eisa/landed"] = "eisa/landed"
    entity: Entity
    pose: PoseSE3 | None = None
    max_drop: Distance | None = None


class Oriented(Condition, Orientation):
    """Ours: the entity is within `max_tilt` of a way up that is asked for, and within `tolerance` of the heading."""

    type: Literal["eisa/oriented"] = "eisa/oriented"
    entity: Entity
    max_tilt: Annotated[Angle, ABOVE_ZERO] = Angle(0.175)
    tolerance: Annotated[Angle, ABOVE_ZERO] = Angle(0.087)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.is_oriented:
            raise ValueError("give an attitude, a facing or a turn")
        return self


class Lasting(Condition):
    """Ours: no loose thing is creeping, rolling or falling, and no mechanism is creeping or springing back.

    The springs of the `named` ones count even if they have not moved since this plan began, or the plan `since`.
    """

    type: Literal["eisa/lasting"] = "eisa/lasting"
    named: tuple[Id, ...] = ()
    since: UUID | None = None


class Unharmed(Condition):
    """Ours: nothing has fallen, toppled, spilled or been shoved since this plan began, or the earlier plan `since`.

    What is `named` may have been shoved, and what is `moved` may be anywhere. Of those, the `tumbling` may be any way
    up. `poured` has the containers that are emptied, each with the share of its contents that must not be spilled.
    What is `spared` must not have moved at all, even along with something else.
    """

    type: Literal["eisa/unharmed"] = "eisa/unharmed"
    named: tuple[Id, ...] = ()
    moved: tuple[Id, ...] = ()
    tumbling: tuple[Id, ...] = ()
    spared: tuple[Id, ...] = ()
    poured: dict[Id, Fraction] = Field(default_factory=dict)
    since: UUID | None = None


class AllOf(Condition):
    """Conjunction: every one of the predicates holds."""

    type: Literal["all_of"] = "all_of"
    of: Annotated[tuple["Predicate", ...], Field(min_length=1)]


class AnyOf(Condition):
    """Disjunction: at least one of the predicates holds."""

    type: Literal["any_of"] = "any_of"
    of: Annotated[tuple["Predicate", ...], Field(min_length=1)]


class Not(Condition):
    """Negation. That of an unknown predicate is unknown."""

    type: Literal["not"] = "not"
    of: "Predicate"


Predicate = Annotated[
    PoseIn
    | Relation
    | Grasped
    | Contact
    | WrenchIn
    | Property
    | Clearance
    | Stable
    | Observed
    | EventSeen
    | Lifted
    | Wiped
    | Overhangs
    | Poured
    | Landed
    | Oriented
    | Lasting
    | Unharmed
    | AllOf
    | AnyOf
    | Not,
    Field(discriminator="type"),
]
