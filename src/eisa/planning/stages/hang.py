"""Hanging something by its crook on a peg or a rail, both found from their shapes."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.state import AttachedObject

LEVEL = math.sin(math.radians(25))
SHORTEST_M = 0.04
THICKEST_M = 0.04
ABOVE_M = 0.02  # the peg, as the crook is passed over it
OFF_PLUMB_M = np.linspace(-0.04, 0.04, 21)
THREADING_M = (0.14, 0.1, 0.06)


class Peg(NamedTuple):
    """`top` is a point of its upper side."""

    top: Array
    axis: Array
    thickness_m: float


class Hanging(NamedTuple):
    """The load's pose with the peg through its crook, and how far it then goes down."""

    pose: Transform
    axis: Array
    drop_m: float


def hangings(group: GroupState, load: AttachedObject, support: str) -> Iterator[Hanging]:
    """Raises if there is none."""
    pegs = list(_pegs(group, support))
    if not pegs:
        cause = f"{support!r} has no peg: nothing level, over {SHORTEST_M:g} m long and under {THICKEST_M:g} m thick"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=load.entity, support=support)
    (crook, room_m) = _crook(group, load)
    solid = group.scene.solid(load.entity)
    checker = group.checker(0.003, "load")
    to_tool = load.grip.inverse()
    blocked = None
    found = False
    level = load.rest_rotation[:, np.abs(load.rest_rotation[2]).round(2).argmin()]
    for peg, quarter in product(pegs, range(4)):
        yaw = math.atan2(peg.axis[1], peg.axis[0]) - math.atan2(level[1], level[0]) + quarter * math.pi / 2
        rotation = rotation_about(UP, yaw) @ load.rest_rotation
        drop_m = min(ABOVE_M, (room_m - peg.thickness_m) / 2)
        pose = Transform(peg.top + UP * drop_m - rotation @ crook, rotation)
        across = cross(peg.axis, UP)
        within = pose.apply(crook) - UP * peg.thickness_m / 2
        if drop_m < 0.003 or not np.isfinite(solid.moved(pose).cast(within, np.array([across, -across]))).all():
            continue  # open to one side, it would slide off
        if hit := checker.collision_at(pose @ to_tool):
            blocked = blocked or hit
        else:
            found = True
            yield Hanging(pose, peg.axis, drop_m)
    if not found:
        where = f"{load.entity!r} fits on no peg of {support!r}"
        raise (
            blocked.failure(Code.NO_FREE_SPOT, f"{where}: at the best")
            if blocked
            else Failure(Code.NO_FREE_SPOT, where)
        )


def threading(group: GroupState, load: AttachedObject, support: str) -> tuple[Array, float]:
    """The straight line along a peg that passes the crook over it, and how far the load is then to go down."""
    failures = []
    checker = group.checker()
    for (pose, axis, drop_m), side in product(hangings(group, load, support), (1, -1)):
        try:
            return group.approach(pose @ load.grip.inverse(), axis * side, THREADING_M, checker), drop_m
        except Failure as failure:
            failures.append(failure.error)
    error = next((each for each in failures if each.code != Code.OUT_OF_REACH), failures[0])
    raise Failure(error.code, f"{load.entity!r} cannot be hung on {support!r}: {error.message}", **error.details)


def _pegs(group: GroupState, support: str) -> Iterator[Peg]:
    poses = group.state.poses
    for name in sorted(group.scene.subtree(support)):
        for part in group.scene.solid(name).moved(poses[name]).parts:
            middle = part.vertices.mean(axis=0)
            axes = np.linalg.svd(part.vertices - middle, full_matrices=False)[2]
            length_m, *across_m = np.ptp(part.vertices @ axes.T, axis=0)
            if (
                abs(axes[0, 2]) < LEVEL
                and length_m >= max(SHORTEST_M, 2 * max(across_m))
                and max(across_m) <= THICKEST_M
            ):
                thickness_m = float(np.ptp(part.vertices @ cross(axes[0], cross(UP, axes[0]))))
                for share in (0, 0.15, -0.15, 0.3, -0.3):
                    yield Peg(middle + axes[0] * share * length_m + UP * thickness_m / 2, axes[0], thickness_m)


def _crook(group: GroupState, load: AttachedObject) -> tuple[Array, float]:
    """In the load's frame: its highest underside that is about plumb over its centre of mass, and the room below."""
    poses = group.state.poses
    (x, y, up) = load.rest_rotation
    center = poses[load.entity].inverse().apply(group.scene.center_of([load.entity], poses))
    origins = np.array([center + a * x + b * y for a, b in product(OFF_PLUMB_M, repeat=2)])
    enter, leave, _, _ = group.scene.solid(load.entity).spans(origins, up)
    below = np.where(enter[:, None] < enter[..., None], leave[:, None], -1).max(axis=2)
    heights = np.where(np.isfinite(enter) & (enter > 0) & (below < enter - 0.01), enter, -np.inf)
    if np.isfinite(top_m := heights.max()):
        rows, parts = np.nonzero(heights > top_m - 0.002)
        return origins[rows].mean(axis=0) + up * top_m, float(np.median(top_m - below[rows, parts]))
    raise Failure(
        Code.NO_FREE_SPOT, f"{load.entity!r} has no hook or loop above its centre of mass", entity=load.entity
    )
