"""Obstacles that a base's cameras show on the floor, and that the planning scene lacks."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from eisa.executor.pose_tracker import STALE_S
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.model.frustum import in_frustum
from eisa.model.mobile_base import planar, rolled
from eisa.planning.base.point_obstacles import Clutter, Patch
from eisa.planning.base.treads import FLOOR_M
from eisa.planning.collision import CHASSIS_M
from eisa.planning.group import GroupState

EXPLAINED_M = 0.03  # a point this near the box round a located thing is taken to be on it


def check_watching(world: WorldModel) -> None:
    """Raises unless each of the base's cameras has given a frame lately."""
    assert world.tracker
    cameras = world.assembly.robot.body.base_cameras
    if not cameras:
        raise blind_base()
    for name in cameras:
        scan = world.tracker.floor_scans.get(name)
        if scan is None or world.time_s - scan.time_s > STALE_S:
            cause = f"the base may not drive: its camera {name!r} has given no floor scan within {STALE_S:g} s"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, cause, constraint="floor_watch", camera=name)


def blind_base() -> Failure:
    """The failure for a base that has no camera on the floor before it."""
    cause = "the base may not drive: it knows things only by cameras, and none of them shows the floor before it"
    remedy = "give its robot file `floor_cameras` that do, or use --perception state"
    return Failure(Code.CONSTRAINT_UNENFORCEABLE, f"{cause}; {remedy}", constraint="floor_watch")


def patches(world: WorldModel, earlier: Mapping[str, Patch] | None = None) -> dict[str, Patch]:
    """The obstacles in the latest frames, and the parts of `earlier` ones that are now out of view."""
    if not world.tracker:
        return {}
    clouds: dict[str, list[Array]] = {}
    for scan in world.tracker.floor_scans.values():
        for name, points in scan.points.items():
            clouds.setdefault(name, []).append(points)
    for name, patch in (earlier or {}).items():
        clouds.setdefault(name, []).append(patch.points[~_in_view(world, patch.points)])
    held = world.scene.subtrees(name for grasp in world.grasps.values() for name in grasp.load.grips)
    found = {}
    for name in sorted(clouds.keys() - held):
        points = np.vstack(clouds[name])
        points = points[(points[:, 2] > world.base.position[2] + FLOOR_M) & ~_explained(world, name, points)]
        if len(points):
            size_m = 2 * world.scene.solid(name).radius_m if name in world.scene.entities else math.inf
            found[name] = Patch(points, float(points[:, 2].min()) + size_m)
    return found


def check_roll(world: WorldModel, forward_m: float) -> None:
    """Raises if a base that rolls this far along with its arm would hit something that has not been located."""
    check_watching(world)
    if not (unlocated := {name: patch for name, patch in patches(world).items() if name not in world.poses}):
        return
    group = GroupState(world.scene, world.state(), next(iter(world.scene.arms)))
    clutter = Clutter(unlocated, group.checker(0, "body").spheres(group.joints), planar(world.base), CHASSIS_M)
    if hit := clutter.collision(planar(rolled(world.base, forward_m))):
        raise hit.failure(Code.BLOCKED, "something stands where the base is to roll: further on")


def _explained(world: WorldModel, name: str, points: Array) -> NDArray[np.bool_]:
    """Whether each point is where the planner already has that thing."""
    if name not in world.poses or not len(corners := world.scene.solid(name).vertices):
        return np.zeros(len(points), bool)
    local = world.poses[name].inverse().apply(points)
    inside = (corners.min(axis=0) - EXPLAINED_M < local) & (local < corners.max(axis=0) + EXPLAINED_M)
    return np.asarray(inside.all(axis=1))


def _in_view(world: WorldModel, points: Array) -> NDArray[np.bool_]:
    """Whether a camera has each point in its picture, with nothing known in between."""
    solids = [world.scene.solid(name).moved(pose) for name, pose in world.poses.items()]
    seen = np.zeros(len(points), bool)
    for camera in world.assembly.robot.body.base_cameras.values():
        pose = world.base @ Transform.of(camera.position_m, camera.quaternion_xyzw)
        rows = np.flatnonzero(in_frustum(camera, pose, points))
        for solid in solids:
            rows = rows[solid.cast(points[rows], pose.position - points[rows]) > 1] if len(rows) else rows
        seen[rows] = True
    return seen
