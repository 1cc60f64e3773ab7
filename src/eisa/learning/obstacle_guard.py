"""Holds a relative target back from the fixed scene and from the robot itself, so that exploration does not crash."""

import math

from eisa.executor.learned.safety_filter import SafetyFilter
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array
from eisa.planning.group import GroupState

SHARES = (1, 0.7, 0.5, 0.35, 0.25, 0.12, 0.05)  # of a step, the longest first


def short_of_obstacles(world: WorldModel, resource: str, safety_filter: SafetyFilter, target: Array) -> Array:
    """As much of the step to this joint target as leaves room to stop before all that is fixed.

    Whatever can move may be pushed.
    """
    scene = world.scene
    loose = (entity.id for entity in scene.assembly.manifest.entities if entity.mobility != "fixed")
    checker = GroupState(scene, world.state(), resource).checker(0).allow(scene.assembly.robot_bodies, loose, -math.inf)

    def overlap_m(*postures: Array) -> float:
        return max((-hit.distance_m for hit in map(checker.collision, postures) if hit), default=0.0)

    last = safety_filter.target
    bearable_m = overlap_m(last)  # the way out of a collision stays open
    for share in SHARES:
        joints = last + share * (target - last)
        if overlap_m(joints, safety_filter.stopping_point(joints)) <= bearable_m:
            return joints
    return last
