"""Holds a relative target back from the fixed scene and from the robot itself, so that exploration does not crash."""

import math

from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array
from eisa.planning.collision import OVERLAP_M
from eisa.planning.group import GroupState

SHARES = (1, 0.5, 0.25, 0.125)  # of a step, the longest first


def short_of_obstacles(world: WorldModel, resource: str, last: Array, target: Array) -> Array:
    """As much of the step from the `last` joint target as goes into nothing fixed. Whatever can move may be pushed."""
    scene = world.scene
    robot = scene.assembly.robot_bodies
    fixed = {entity.id for entity in scene.assembly.manifest.entities if entity.mobility == "fixed"}
    checker = GroupState(scene, world.state(), resource).checker(0)
    checker.allow(robot, fixed, -OVERLAP_M).allow(robot, set(scene.entities) - fixed, -math.inf)

    def overlap_m(joints: Array) -> float:
        return -hit.distance_m if (hit := checker.collision(joints)) else 0.0

    if not overlap_m(target):
        return target
    bearable_m = overlap_m(last)  # the way out of a collision stays open
    steps = (last + share * (target - last) for share in SHARES)
    return next((joints for joints in steps if overlap_m(joints) <= bearable_m), last)
