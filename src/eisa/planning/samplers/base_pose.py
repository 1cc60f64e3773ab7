"""Base placement: poses of a mobile base, as x, y and heading, from which its arm can reach a target."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about
from eisa.isa.errors import Code
from eisa.isa.goals import Goal, PoseGoal, RegionGoal
from eisa.model.mobile_base import planar
from eisa.planning.base.footprint import BASE_CLEARANCE_M, FootprintChecker, turn_rad
from eisa.planning.group import GroupState
from eisa.planning.ik import EXACT
from eisa.planning.samplers.stable_poses import heading_of
from eisa.planning.samplers.support_points import WIDE_M
from eisa.planning.stroke import grip_point

HEADINGS = 24
INSET_M = 0.15  # from the edge of something wide, where the work on it may be
APART_M = 0.1
APART_RAD = 0.3
MAX_NEAR = 36
LINING_UP_M = 0.11
MAX_WORK_POINTS = 5


def sample_goal_poses(goal: Goal, work_points: Sequence[Array], footprint: FootprintChecker) -> Iterator[Array]:
    """The base poses that meet a NAVIGATE's goal, near any `work_points`. To stay comes first, if that may do."""
    group = footprint.group
    if isinstance(goal, PoseGoal | RegionGoal):
        yield from _at(goal, footprint)
        return
    point = group.frames.pose(goal.pose)[0] if goal.pose else grip_point(group, goal.entity.id)
    poses = islice(sample_base_poses(footprint, point, None if goal.pose else goal.entity.id, work_points), MAX_NEAR)
    is_in_range = norm(point[:2] - footprint.start[:2]) < max(map(norm, np.array(footprint.chassis.work_spots_m)))
    bodies = group.scene.assembly.robot_bodies
    parts = group.scene.subtree(goal.entity.id)
    for pose in chain([footprint.start] if is_in_range else [], poses):
        there = replace(group.state, base=footprint.placed(pose))
        if (
            goal.distance is None
            or group.scene.distance_m(there, bodies, parts, 1e3) < goal.distance - BASE_CLEARANCE_M / 2
        ):
            yield pose


def _at(goal: PoseGoal | RegionGoal, footprint: FootprintChecker) -> Iterator[Array]:
    """At the pose, or in the region. Where the heading is free, it faces the way that it came first."""
    group = footprint.group
    start = footprint.start
    rotation = None
    if isinstance(goal, PoseGoal):
        position, rotation = group.frames.pose(goal.pose)
        points = [position]
    else:
        zone = group.frames.zone(goal.region)
        points = zone.samples(group.base.position)
        if zone.outside_m(np.array([*start[:2], zone.pose.position[2]])) < 0:
            yield start
    hit = None
    for point in points:
        ahead = math.atan2(*(point[:2] - start[:2])[::-1])
        free = (ahead, start[2], *(ahead + np.arange(1, 8) * math.pi / 4))
        for heading in free if rotation is None else planar(Transform(point, rotation))[2:]:
            if not (hit := footprint.collision(pose := np.array([*point[:2], heading]))):
                yield pose
    if hit and isinstance(goal, PoseGoal):
        raise hit.failure(Code.GOAL_IN_COLLISION, "with the base at its goal")


def sample_base_poses(
    footprint: FootprintChecker, point: Array, entity: str | None, work_points: Sequence[Array] = ()
) -> Iterator[Array]:
    """Free poses round a point, best first: a short reach, square with the entity, and near where it stands now.

    The nearest of any `work_points` take the place of that point.
    """
    group = footprint.group
    points = [point[:2]]
    square = 0.0
    if entity:
        corners = group.state.poses[entity].apply(group.scene.solid(entity).vertices)
        square = heading_of(group.state.poses[entity].rotation)
        if len(corners) and np.ptp(corners[:, :2], axis=0).max() > WIDE_M and entity not in group.scene.movable:
            ways = unit_circle(4) @ rotation_about(UP, square).T
            points += [(point + way * max(0, ((corners - point) @ way).max() - INSET_M))[:2] for way in ways]
    if work_points:
        points = sorted((each[:2] for each in work_points), key=lambda each: norm(each - footprint.start[:2]))
        del points[MAX_WORK_POINTS:]
    near, far = np.array(footprint.chassis.work_spots_m)
    options = []
    shares = np.linspace(0, 1, footprint.chassis.work_spot_count)
    for (index, at), share, step in product(enumerate(points), shares, range(HEADINGS)):
        heading = square + 2 * math.pi * step / HEADINGS
        pose = np.array([*at - rotation_about(UP, heading)[:2, :2] @ (near + share * (far - near)), heading])
        way_m = norm((pose - footprint.start)[:2]) + 0.1 * abs(turn_rad(footprint.start[2], heading))
        options.append((0.25 * way_m + share + 0.4 * bool(step % (HEADINGS // 4)) + 0.5 * bool(index), pose))
    given: list[Array] = []
    options.sort(key=lambda option: round(option[0], 6))
    for pose in _roomy_first(footprint, entity, (pose for _, pose in options)):
        if not alike(pose, given) and not footprint.collision(pose):
            given.append(pose)
            yield pose


def _roomy_first(footprint: FootprintChecker, entity: str | None, poses: Iterable[Array]) -> Iterator[Array]:
    """The poses, with those last that leave a load which dangles no room to be lined up with the entity."""
    group = footprint.group
    scene = group.scene
    dangling = scene.subtrees(load.entity for load in group.state.loads.values() if scene.dangles(load.entity))
    if not dangling or entity is None or entity in dangling:
        yield from poses
        return
    cramped = []
    for pose in poses:
        there = group.with_base_at(footprint.placed(pose)).state
        if scene.distance_m(there, dangling, scene.subtree(entity), 2 * LINING_UP_M) < LINING_UP_M:
            cramped.append(pose)
        else:
            yield pose
    yield from cramped


def alike(pose: Array, others: Iterable[Array]) -> bool:
    """Whether a base pose is nearly the same as one of the others."""
    return any(norm((pose - each)[:2]) < APART_M and abs(turn_rad(pose[2], each[2])) < APART_RAD for each in others)


def reach_from_somewhere(group: GroupState) -> Callable[[Transform], bool]:
    """A cheap test of whether a mobile arm could hold its tool so from any base pose: height and tilt decide that."""
    handy = np.array([*group.scene.assembly.robot.body.workspace_center_m[:2], 0])
    known = dict[bytes, bool]()

    def reaches(tool: Transform) -> bool:
        if not group.scene.assembly.base:
            return True  # the stage's own IK will tell
        if (key := np.append(tool.rotation[2] / 4, tool.position[2]).round(2).tobytes()) not in known:
            facing = tool.rotation[:, 2] if abs(tool.rotation[2, 2]) < 0.95 else handy
            turned = rotation_about(UP, math.atan2(facing[1], facing[0]) - math.atan2(handy[1], handy[0]))
            arm = group.arm.mounted(
                Transform(np.array([*(tool.position - turned @ handy)[:2], group.base.position[2]]), turned)
            )
            known[key] = any(
                miss < EXACT for _, miss in arm.solutions(tool, group.joints, slack_rad=group.constraints.slack_rad / 4)
            )
        return known[key]

    return reaches
