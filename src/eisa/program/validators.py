"""What follows a segment's calls: post-policies let the world settle, and validators judge it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eisa.isa.base import Bounded, Extent, Id, Model, Number, Point


class WaitStableCfg(Model):
    """Waits until an entity and its moving parts are at rest."""

    kind: Literal["wait_stable"] = "wait_stable"
    entity: Id
    preset: Literal["rigid_object", "articulation"] = "rigid_object"


class ObjectNearTargetCfg(Model):
    """Requires an object to be within a distance of a target's position."""

    kind: Literal["object_near_target"] = "object_near_target"
    object: Id
    target: Id
    position_tolerance: Extent = 0.03


class ObjectLiftedCfg(Model):
    """Requires an object to have gained height since the start of the segment."""

    kind: Literal["object_lifted"] = "object_lifted"
    object: Id
    minimum_lift: Extent = 0.05


class ObjectUprightCfg(Model):
    """Requires an object's z axis to be near the vertical."""

    kind: Literal["object_upright"] = "object_upright"
    object: Id
    maximum_tilt_degrees: Annotated[Number, Field(gt=0, le=180)] = 45


class ObjectRelativePositionCfg(Model):
    """Requires an offset from a reference, along its own axes for `parent`. A null tolerance frees an axis."""

    kind: Literal["object_relative_position"] = "object_relative_position"
    object: Id
    reference: Id
    position_offset: Point = (0, 0, 0)
    position_tolerance: tuple[Extent | None, Extent | None, Extent | None] = (0.03, 0.03, 0.03)
    reference_frame: Literal["world_axes", "parent"] = "world_axes"

    @model_validator(mode="after")
    def _bounds_an_axis(self) -> Self:
        if not any(self.position_tolerance):
            raise ValueError("position_tolerance must bound at least one axis")
        return self


class ArticulationJointPositionCfg(Model):
    """Requires a joint's position to be within bounds."""

    kind: Literal["articulation_joint_position"] = "articulation_joint_position"
    articulation: Id
    joint: Id
    minimum_position: Bounded | None = None
    maximum_position: Bounded | None = None

    @model_validator(mode="after")
    def _has_range(self) -> Self:
        low = self.minimum_position
        high = self.maximum_position
        if low is None and high is None:
            raise ValueError("give minimum_position, maximum_position or both")
        if low is not None and high is not None and low > high:
            raise ValueError(f"minimum_position {low:g} is above maximum_position {high:g}")
        return self


ValidatorCfg = Annotated[
    ObjectNearTargetCfg | ObjectLiftedCfg | ObjectUprightCfg | ObjectRelativePositionCfg | ArticulationJointPositionCfg,
    Field(discriminator="kind"),
]
