"""Postures in which an arm holds its load upright, in place of a named one."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.planning.group import GroupState
from eisa.planning.ik import EXACT

YAWS_RAD = np.radians([0, 30, -30, 60, -60, 90, -90])
ROOM_M = ((0, 0, 0), (0.07, 0, 0), (0, 0, 0.08), (0.07, 0, 0.08))  # for a large load, in the base's frame


def levelled_postures(group: GroupState, posture: Array) -> Iterator[Array]:
    """Postures near this one. The last joint turns too, for a long load's sake."""
    load = group.load
    assert load
    for turn_rad in (0, math.pi / 2, -math.pi / 2):
        turned = np.clip([*posture[:-1], posture[-1] + turn_rad], group.arm.lower, group.arm.upper)
        if (levelled := group.arm.levelled(turned, load.grip.rotation @ load.rest_rotation[2])) is not None:
            yield levelled


def carrying_postures(group: GroupState, torso: Array) -> Iterator[Array]:
    """Postures on this torso with the tool at the arm's `carry_point_m`, if it has one. The least turn comes first."""
    load = group.load
    assert load
    if (point_m := group.limb.manipulator.arm.carry_point_m) is None:
        return
    arm = group.scene.arm(group.resource, group.state.base, torso)
    own = group.state.joints[group.resource]
    level = load.rest_rotation @ load.grip.rotation.T
    # The base may have turned since the load stood so.
    turn = group.tool.rotation @ level.T
    heading_rad = math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
    for yaw_rad, room_m in product(YAWS_RAD, ROOM_M):
        rotation = rotation_about(UP, heading_rad + yaw_rad) @ level
        tool = Transform(group.base.apply(np.add(point_m, room_m)), rotation)
        solved = (arm.solve(tool, seed) for seed in (own, arm.home))
        if (joints := next((joints for joints, miss in solved if miss < EXACT), None)) is not None:
            yield np.append(torso, joints)
