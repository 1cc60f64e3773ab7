"""Named frames, and poses and regions given in them, as places in the world."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eisa.geometry.region import Zone
from eisa.geometry.transform import Array, Transform, xyzw_from_matrix
from eisa.isa.errors import Code, Failure
from eisa.isa.frames import frame_entity
from eisa.isa.predicates import PoseIn
from eisa.isa.spatial import ENTITY, WORLD, Box, Placement, PoseSE3, Position, Region3D

BASE = "robot/base"


@dataclass(frozen=True)
class Frames:
    """Resolves frame names, given the entities' poses and that of the robot's base, `mount`."""

    poses: Mapping[str, Transform]
    mount: Transform | None

    def frame(self, name: str) -> Transform:
        """A frame's pose in the world. Raises `Failure` if it is not known."""
        if name == WORLD:
            return Transform.of()
        if name == BASE and self.mount:
            return self.mount
        entity = frame_entity(name)
        if entity is None or entity not in self.poses:
            raise Failure(Code.FRAME_UNAVAILABLE, f"there is no transform to the frame {name!r}", frame=name)
        pose = self.poses[entity]
        return pose if name.startswith(ENTITY) else Transform.of(pose.position)

    def pose(self, pose: PoseSE3) -> tuple[Array, Array | None]:
        """A pose's position in the world, and its rotation unless that is left free."""
        quaternion = pose.value.quaternion_xyzw
        placed = self.frame(pose.frame) @ Transform.of(pose.value.position.value, quaternion or (0, 0, 0, 1))
        return placed.position, placed.rotation if quaternion else None

    def zone(self, region: Region3D) -> Zone:
        """A region in the world."""
        shape = region.value
        frame = self.frame(region.frame)
        if isinstance(shape, Box):
            pose = frame @ Transform.of(shape.center.value, shape.quaternion_xyzw)
            return Zone(pose, np.array(shape.size.value) / 2, 0)
        return Zone(frame @ Transform.of(shape.center.value), np.zeros(3), shape.radius)

    def frozen(self, goal: PoseIn) -> PoseIn:
        """The same goal, fixed in the world where its frame now has it."""
        if goal.pose:
            position, rotation = self.pose(goal.pose)
            turn = None if rotation is None else xyzw_from_matrix(rotation)
            value = Placement(position=Position.of(position), quaternion_xyzw=turn)
            return goal.model_copy(update={"pose": goal.pose.model_copy(update={"frame": WORLD, "value": value})})
        assert goal.region
        pose = self.zone(goal.region).pose.to_pose()
        shape = goal.region.value
        turned = {"quaternion_xyzw": pose.quaternion_xyzw} if isinstance(shape, Box) else {}
        shape = shape.model_copy(update={"center": Position.of(pose.position_m), **turned})
        return goal.model_copy(update={"region": goal.region.model_copy(update={"frame": WORLD, "value": shape})})
