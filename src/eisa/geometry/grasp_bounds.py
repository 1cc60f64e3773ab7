"""A grasp's constraints as bounds in the object's frame, which planning keeps to and a predicate measures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from eisa.geometry.frames import Frames
from eisa.geometry.parts import outside_m, part_zones
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, angle_between, norm
from eisa.isa.grasp import GraspConstraints
from eisa.isa.world import EntityInfo

OFF_PART_M = 0.004  # how far from the part the pads may press, on average
LEAST_ANGLE_RAD = 0.03  # that an arm can be held to


class Excess(NamedTuple):
    """How far a grasp is from what one constraint asks, and the most that it may be."""

    name: str
    value: float
    bound: float
    unit: str


class Cone(NamedTuple):
    """The directions that are `angle_rad` from an axis, to within `slack_rad`. `ideal` is the one to prefer."""

    axis: Array
    angle_rad: float
    slack_rad: float
    ideal: Array

    def off_rad(self, directions: Array) -> Array:
        """The angle by which each direction misses the cone's surface."""
        return np.asarray(np.abs(np.arccos(np.clip(directions @ self.axis, -1, 1)) - self.angle_rad))


@dataclass(frozen=True)
class GraspBounds:
    """The pads touch within the `zones` of a `part`. The tool is at `position`, turned by `rotation`, along `cone`."""

    part: str = ""
    zones: Sequence[Zone] = ()
    position: Array | None = None
    position_slack_m: float = 0.0
    rotation: Array | None = None
    rotation_slack_rad: float = 0.0
    cone: Cone | None = None

    @classmethod
    def of(cls, constraints: GraspConstraints, info: EntityInfo, frames: Frames, taken: Array | None = None) -> Self:
        """The bounds on a grasp of this object. `taken` is its rotation as it was taken, if it has been."""
        pose = frames.poses[info.id]
        taken = pose.rotation if taken is None else taken
        position = rotation = cone = None
        slack_m = slack_rad = 0.0
        if constraints.pose:
            position, rotation = frames.pose(constraints.pose)
            position = pose.inverse().apply(position)
            tolerance = constraints.pose.tolerance
            slack_m = tolerance.position
            slack_rad = tolerance.orientation or 0
            rotation = pose.rotation.T @ rotation if rotation is not None and slack_rad else None
        if approach := constraints.approach:
            direction = _unit(approach.direction) @ taken
            cone = Cone(direction, 0, max(approach.max_angle, LEAST_ANGLE_RAD), direction)
            if approach.lean is not None:
                down = -_unit(approach.upright)
                cone = cone._replace(
                    axis=down, angle_rad=abs(math.acos(np.clip(direction @ down, -1, 1)) - approach.lean)
                )
        zones = part_zones(info, constraints.part, UP @ taken) if constraints.part else ()
        return cls(constraints.part or "", zones, position, slack_m, rotation, slack_rad, cone)

    def excesses(self, tool: Transform, pads: Array, weights: Array | None = None) -> Iterator[Excess]:
        """Measures a grasp, from the tool's pose and the points at which it touches, with the force at each."""
        if self.zones:
            off_m = float(np.average(np.maximum(outside_m(self.zones, pads), 0), weights=weights))
            yield Excess(f"distance of the pads from the {self.part}", off_m, OFF_PART_M, "m")
        if self.position is not None:
            yield Excess(
                "distance from the grasp pose", norm(tool.position - self.position), self.position_slack_m, "m"
            )
        if self.rotation is not None:
            off_rad = min(angle_between(tool.rotation * flip, self.rotation) for flip in ((1, 1, 1), (-1, -1, 1)))
            yield Excess("angle from the grasp pose", off_rad, self.rotation_slack_rad, "rad")
        if cone := self.cone:
            yield Excess("angle from the approach", float(cone.off_rad(tool.rotation[:, 2])), cone.slack_rad, "rad")


def _unit(vector: Sequence[float]) -> Array:
    return np.asarray(np.array(vector, float) / math.hypot(*vector))
