"""Where NAVIGATE, REACH and CARRY are to end: a pose, a region, or a relation that the executor grounds."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eisa.isa.base import Flag, Id, Model
from eisa.isa.orientation import Orientation
from eisa.isa.quantities import ABOVE_ZERO, Distance, Force
from eisa.isa.references import Entity
from eisa.isa.spatial import PoseSE3, Region3D

SEEKING = "in_search_of"
HARMLESS_DROP_M = 0.02  # into a container, for what cannot tip
REGION_DROP_M = 0.1  # or from within a region
LONGEST_DROP_M = 0.3  # from a pose in the air
FALL_ERROR_M = 0.005  # by which a fall may be measured longer than was planned
# For each way of resting, the relation that holds while the object is still in the hand.
SUPPORTED = {
    "on": "supported_by",
    "covering": "supported_by",
    "inside": "supported_within",
    "hanging_from": "hooked_on",
}


class PoseGoal(Model):
    """A pose, within its tolerance."""

    type: Literal["pose"] = "pose"
    pose: PoseSE3


class RegionGoal(Model):
    """Anywhere within a region."""

    type: Literal["region"] = "region"
    region: Region3D


class RelationGoal(Orientation):
    """A relation to `entity`, from those that the capability profile lists for the opcode.

    REACH takes `pregrasp` (`distance` short of a grasp) and `clear_of` (at least `distance` away). CARRY takes
    `lifted` (raised by at least `distance`; `entity` is the object itself), and `on` and `inside`, which end with
    the object supported. For those two, `pose` fixes the spot that the executor would otherwise choose, and
    `region` keeps it within one of the manifest's. A region's id may also stand for the `entity` that bears it.
    Where the hand cannot get down to a container's floor, `max_drop` is the longest fall. By default that is 20 mm,
    or from within the `region`, and none for what could tip or spill. With `keep_attitude` false the object may be
    laid down to fit, and with true it may not. By default it is laid down only to fit a `region`.
    With the fields of an `Orientation` it is set down turned so, whichever way it lay.
    REACH also takes `precontact` (ready for an EXERT on it), and CARRY `pouring_into` and `upright` (of the object).
    CARRY's `hanging_from` ends with the object on a peg, and its `offered` (of the object) where another can take it.
    Its `inserted_into` ends with the object seated in a hole of the entity or over a peg of it, or else `distance`
    deep. That and `lifted`, for what must be drawn out first, use at most `max_force`.
    Its `covering` ends with the object on a container's rim, closing the mouth.
    Its `staged` (of the object) ends with that supported where a hand can pick it up again.
    NAVIGATE takes `near`: within `distance` if that is given, and with a `pose`, near that instead.
    Its `in_search_of` ends where an OBSERVE would see most of the places in which the entity has not been sought.
    """

    type: Literal["relation"] = "relation"
    relation: Id
    entity: Entity
    distance: Distance | None = None
    pose: PoseSE3 | None = None
    region: Id | None = None
    max_drop: Distance | None = None
    keep_attitude: Flag | None = None
    max_force: Annotated[Force, ABOVE_ZERO] | None = None

    @model_validator(mode="after")
    def _may_be_oriented(self) -> Self:
        if self.is_oriented and self.relation not in ("on", "inside"):
            raise ValueError(f"only on and inside take an attitude, a facing or a turn, and not {self.relation!r}")
        if self.is_oriented and (self.keep_attitude is not None or (self.pose and self.pose.value.quaternion_xyzw)):
            raise ValueError("an attitude, a facing or a turn goes with no keep_attitude, and no quaternion in pose")
        return self


Goal = Annotated[PoseGoal | RegionGoal | RelationGoal, Field(discriminator="type")]
