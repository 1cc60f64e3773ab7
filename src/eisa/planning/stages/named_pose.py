"""The way into a configuration that a robot publishes."""

import math
from collections.abc import Iterator

import numpy as np

from eisa.executor.motion_plan import MotionPlan
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import PoseIn
from eisa.isa.references import END_EFFECTOR, ResourceSelector
from eisa.isa.spatial import WORLD, Placement, PoseSE3, Position
from eisa.planning.group import GroupState
from eisa.planning.state import AttachedObject


def move_to_named_pose(group: GroupState, name: str) -> MotionPlan:
    """With a load it is the nearest posture in which that stays as it stood."""
    published = np.array(group.scene.assembly.robot.body.postures[name][group.limb.manipulator.arm_part])
    checker = group.checker().allow_contacts_at(group.joints)
    hit = None
    for posture in _upright(group, published, group.load) if group.load else [published]:
        if not (hit := checker.collision(posture)):
            return _into(group, posture)
    if hit:
        raise hit.failure(Code.GOAL_IN_COLLISION, f"in the configuration {name!r}")
    raise Failure(Code.OUT_OF_REACH, f"no posture near {name!r} keeps the load upright")


def _upright(group: GroupState, posture: Array, load: AttachedObject) -> Iterator[Array]:
    """With the last joint turned too, since something long may fit only one way round."""
    for turn_rad in (0, math.pi / 2, -math.pi / 2):
        turned = np.clip([*posture[:-1], posture[-1] + turn_rad], group.arm.lower, group.arm.upper)
        if (levelled := group.arm.levelled(turned, load.grip.rotation @ load.rest_rotation[2])) is not None:
            yield levelled


def _into(group: GroupState, posture: Array) -> MotionPlan:
    after = group.at(posture)
    value = Placement(position=Position.of(after.tool.position), quaternion_xyzw=after.tool.quaternion_xyzw.tolist())
    there = PoseIn(
        subject=ResourceSelector(role=END_EFFECTOR, id=group.resource), pose=PoseSE3(frame=WORLD, value=value)
    )
    return MotionPlan(group.connect(posture), after, there)
