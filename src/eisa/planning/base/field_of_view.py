"""The directions in which a base's cameras show the floor, for as far as it takes to stop."""

import math
from dataclasses import dataclass, replace
from typing import Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import Array, Transform
from eisa.model.frustum import in_frustum
from eisa.planning.group import GroupState
from eisa.robots.descriptor import BRAKING_SHARE
from eisa.robots.mobile_base import MobileBase

SECTORS = 24
GRID_M = 0.06
HEIGHT_M = 0.02  # of the points that must be in view
CHASSIS_M = 0.15  # what reaches lower than this is the chassis, under which nothing can stand
BESIDE_M = 0.03  # from the chassis, within which only its bumper can tell
REACTION_S = 0.4  # from a thing's coming into view to the brakes, with the slowest camera


def stopping_m(chassis: MobileBase) -> float:
    """The distance in which the base stops."""
    speed = chassis.max_speed_m_s
    return speed * REACTION_S + speed**2 / (2 * BRAKING_SHARE * chassis.max_acceleration_m_s2)


@dataclass(frozen=True)
class FloorView:
    """The sectors of the floor that are `watched`, counterclockwise from the base's x. With no cameras, all are."""

    watched: tuple[bool, ...] = (True,) * SECTORS

    @classmethod
    def of(cls, group: GroupState, chassis: MobileBase) -> Self:
        """The view with the arm and its load as they are, since they may block a camera."""
        spheres = group.checker(0, "body").spheres(group.joints)
        centers = group.base.inverse().apply(spheres[:, :3])
        radii = spheres[:, 3]
        ways = unit_circle(SECTORS)
        ahead_m = stopping_m(chassis)
        reaches_m = centers @ ways.T + radii[:, None]
        whole_m = reaches_m.max(axis=0)
        chassis_m = reaches_m[centers[:, 2] - radii < CHASSIS_M].max(axis=0, initial=0)

        steps = math.ceil((whole_m.max() + ahead_m) / GRID_M)
        cells = (np.indices((2 * steps + 1,) * 2).reshape(2, -1).T - steps) * GRID_M
        points = np.column_stack([cells, np.full(len(cells), HEIGHT_M)])
        along_m = points @ ways.T
        wanted = (along_m > chassis_m + BESIDE_M).any(axis=1) & (along_m <= whole_m + ahead_m).all(axis=1)
        blind_m = along_m[wanted][~_in_view(group, group.base.apply(points[wanted]))]

        # A run in one direction covers the robot's outline, drawn out that way. What it leaves behind does not count.
        drawn_out_m = ahead_m * np.maximum(ways @ ways.T, 0)
        swept = (blind_m[:, None] <= whole_m + drawn_out_m).all(axis=2)
        in_front = blind_m > (chassis_m - np.roll(chassis_m, SECTORS // 2)) / 2
        return cls(tuple((~(swept & in_front).any(axis=0)).tolist()))

    def watches(self, bearing_rad: float) -> bool:
        """Whether it sees the floor at this bearing from the base's x."""
        return self.watched[round(bearing_rad / math.tau * SECTORS) % SECTORS]


def _in_view(group: GroupState, points: Array) -> NDArray[np.bool_]:
    """Whether one of the base's cameras has each point in its picture, with nothing of the robot's in between."""
    assembly = group.scene.assembly
    model = assembly.model
    data = mujoco.MjData(assembly.model)
    poses = {name: pose for name, pose in group.state.poses.items() if name in group.carried}
    group.scene.pose(data, replace(group.state, poses=poses))
    mujoco.mj_kinematics(model, data)
    own = group.scene.geoms_of(assembly.robot_bodies | group.carried)
    seen = np.zeros(len(points), bool)
    for camera in assembly.robot.body.base_cameras.values():
        pose = group.base @ Transform.of(camera.position_m, camera.quaternion_xyzw)
        rows = np.flatnonzero(~seen & in_frustum(camera, pose, points))
        if count := len(rows):
            hit = np.empty(count, np.int32)
            depths = np.empty(count)
            rays = (points[rows] - pose.position).ravel()
            mujoco.mj_multiRay(model, data, pose.position, rays, None, False, -1, hit, depths, None, count, 1e3)
            seen[rows] = ~(np.isin(hit, own) & (depths < 1))
    return seen
