"""Tipping a held container over another, about its lip, and righting it again."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.scene import NOWHERE
from eisa.planning.state import AttachedObject

TIPPED_RAD = math.radians(115)
ABOVE_RIM_M = (0.015, 0.03, 0.045, 0.06)  # higher if the hand is too wide
ROOM_M = 0.004
LEAST_ROOM_M = 0.002  # a grasp is chosen for the first, since the load will sit a little otherwise
STEPS = 24
SIDE_ON = 0.75  # a hand that points down more than this is over the opening


def pours_freely(load: AttachedObject) -> bool:
    return bool(-(load.grip.rotation @ load.rest_rotation[2])[2] < SIDE_ON)


def pouring(group: GroupState, load: AttachedObject, container: str, room_m: float = ROOM_M) -> Array:
    """The path from upright over the container to tipped. What spills forward lands in its middle."""
    scene = group.scene
    target = group.scene.solid(container).moved(group.state.poses[container])
    low = target.vertices.min(axis=0)
    high = target.vertices.max(axis=0)
    middle = np.array([*(low + high)[:2] / 2, high[2]])
    if target.encloses((middle - UP * 0.01)[None])[0] < 1 or target.cast(middle, -UP)[0] < 0.01:
        raise Failure(Code.NO_FREE_SPOT, f"{container!r} has no opening to pour into", entity=container)
    if not pours_freely(load):
        raise Failure(
            Code.NO_GRASP, f"{load.entity!r} cannot be poured: the hand is over its opening", entity=load.entity
        )
    group.check_reach(middle, repr(container), 0.1)
    emptied = _emptied(group, load)
    failures = []
    checker = emptied.checker(room_m).allow_contacts_at(group.joints).allow(emptied.carried, load.grips, -math.inf)
    vertices = scene.solid(load.entity).vertices
    outward = (middle - group.arm.shoulder) * [1, 1, 0]
    facing = (load.rest_rotation @ load.grip.rotation.T)[:, 2]
    square = math.atan2(cross(facing, outward)[2], facing[:2] @ outward[:2])
    for above_m, yaw in product(ABOVE_RIM_M, square + np.radians([0, 30, -30, 60, -60, 90, -90])):
        upright = rotation_about(UP, yaw) @ load.rest_rotation
        forward = rotation_about(UP, yaw) @ facing * [1, 1, 0]
        for way in (each / norm(each) for each in (cross(UP, forward), cross(forward, UP), forward)):
            standing = vertices @ upright.T
            centre = (standing.min(axis=0) + standing.max(axis=0)) / 2
            lip = upright.T @ (
                centre + way * ((standing - centre) @ way).max() + UP * (standing[:, 2].max() - centre[2])
            )
            spout = middle - way * 0.2 * target.cast(middle - UP * 0.01, -way)[0]
            turns = [rotation_about(cross(UP, way), angle) @ upright for angle in np.linspace(0, TIPPED_RAD, STEPS)]
            tools = _about_lip(vertices, lip, spout + UP * above_m, turns, load)
            try:
                path = emptied.follow(tools[1:], checker, emptied.approach(tools[0], UP, (), checker)[0])
                righting(emptied.at(path[-1]), load)
                return path
            except Failure as failure:
                failures.append(failure)
    error = next((each for each in failures if each.error.code != Code.OUT_OF_REACH), failures[0]).error
    raise Failure(error.code, f"{load.entity!r} cannot be tipped over {container!r}: {error.message}", **error.details)


def righting(group: GroupState, load: AttachedObject) -> Array:
    """Back upright by the least turn, rising so that no part of it goes lower than its lowest is now."""
    pose = group.state.poses[load.entity]
    vertices = group.scene.solid(load.entity).vertices
    up = pose.rotation @ load.rest_rotation[2]
    axis = cross(up, UP)
    angle = math.acos(min(1, max(-1, up[2])))
    if norm(axis) < 1e-6:
        axis = group.tool.rotation[:, 2]
    lip = vertices[np.argmin(vertices @ pose.rotation[2])]
    turns = [rotation_about(axis, each) @ pose.rotation for each in np.linspace(0, angle, STEPS)]
    tools = _about_lip(vertices, lip, pose.apply(lip), turns, load)
    return group.follow(tools[1:], group.checker().allow_contacts_at(group.joints))


def poured(group: GroupState, load: AttachedObject, container: str) -> GroupState:
    """With the contents heaped where the container is, as a rehearsal must assume."""
    middle = group.scene.center(container, group.state.poses)
    return _emptied(group, load).moving({name: Transform.of(middle) for name in load.grips if name != load.entity})


def _emptied(group: GroupState, load: AttachedObject) -> GroupState:
    spilt = {name: NOWHERE for name in load.grips if name != load.entity}
    return group.holding(replace(load, grips={load.entity: load.grip})).moving(spilt)


def _about_lip(vertices: Array, lip: Array, floor: Array, turns: list[Array], load: AttachedObject) -> list[Transform]:
    """The tool's poses that keep the lip over a point, and the whole load just above it."""
    lifts = np.array([-((vertices - lip) @ turn[2]).min() for turn in turns])
    smooth = np.convolve(np.pad(lifts, 2, "reflect", reflect_type="odd"), np.hanning(7)[1:-1] / 3, "valid")
    to_tool = load.grip.inverse()
    return [Transform(floor + UP * lift - turn @ lip, turn) @ to_tool for turn, lift in zip(turns, smooth, strict=True)]
