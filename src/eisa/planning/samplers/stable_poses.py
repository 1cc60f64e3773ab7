"""Stable poses: the orientations in which a held object may be set down."""

import math

import numpy as np

from eisa.geometry.convex import ConvexSet, Polytope
from eisa.geometry.posture import FEET_M
from eisa.geometry.support import support_margin_m
from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about, rotation_between, tilt_between
from eisa.isa.articulation import JointRange
from eisa.isa.errors import Code, Failure
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.stability import FLAT, corners_of, rolls
from eisa.planning.state import AttachedObject

OFF_CENTER_M = 0.02
LIFTED_M = 0.01  # off the floor, as a thing is brought in under a roof
MOST_FACES = 4
FACES_APART_RAD = math.radians(75)
STEADY = 0.1  # the least support margin, over the height of the center of mass
LEANING_RAD = math.radians(25)  # what leaned on something by less than this is set down level


def rest_rotations(
    group: GroupState, load: AttachedObject, destination: Destination, way_up: Array | None = None
) -> list[Array]:
    """The load's orientations this way up, or else its best: square with the support first, and turned the least."""
    if way_up is None:
        way_up = rest_ways_up(group, load, destination)[0]
    if not destination.turns_freely:
        return [way_up]
    square_rad = 0.0
    if destination.support:
        square_rad = heading_of(group.state.poses[destination.support].rotation) - heading_of(way_up)
    if destination.positions and destination.support and _is_off_center(group, load, way_up):
        return [way_up]
    eighths = (square_rad + np.arange(8) * math.pi / 4 + math.pi) % (2 * math.pi) - math.pi
    order = np.argsort(np.abs(eighths) + 2 * (np.arange(8) % 2), kind="stable")
    return [rotation_about(UP, angle) @ way_up for angle in eighths[order]]


def _is_off_center(group: GroupState, load: AttachedObject, rotation: Array) -> bool:
    """Whether a turn about its origin, which a position places, would swing it to another spot."""
    corners = group.scene.solid(load.entity).vertices @ rotation.T
    return norm((corners.min(axis=0) + corners.max(axis=0))[:2] / 2) > OFF_CENTER_M


def heading_of(rotation: Array) -> float:
    """The heading of the frame's most level axis, in radians about the vertical."""
    x, y, _ = rotation[:, np.abs(rotation[2]).round(2).argmin()]
    return math.atan2(y, x)


def rest_ways_up(group: GroupState, load: AttachedObject, destination: Destination) -> list[Array]:
    """The rotation as it stood; but level if it leaned on something, and lying if it may lie and is too tall.

    What is laid down may lie on any of a few faces, the steadiest first.
    """
    scene = group.scene
    stood = load.rest_rotation
    if destination.rotation is not None:
        return [destination.rotation]
    if destination.keep_heading or not destination.support:
        return [stood]
    corners = corners_of(scene, load.entity, stood)
    headroom_m = headroom_at(group, destination)
    height_m = float(np.ptp(corners[:, 2]))
    if height_m <= headroom_m and (not rolls(corners) or scene.dangles(load.entity)):
        return [stood]
    hull = Polytope.around(corners)
    leans_rad = np.arccos(np.clip(-hull.normals[:, 2], -1, 1))
    faces = [
        face
        for face in np.argsort(hull.offsets.round(5), kind="stable")  # the nearest to the center of mass is steadiest
        if np.ptp(corners @ hull.normals[face]) <= headroom_m
    ]
    may_lie = (
        destination.may_lie and height_m > headroom_m and len(load.grips) == 1 and group.constraints.tilt_rad >= math.pi
    )
    most_rad = math.pi if may_lie else min(LEANING_RAD, group.constraints.tilt_rad / 2)
    turns = [rotation_between(hull.normals[face], -UP) for face in faces if leans_rad[face] < most_rad]
    if height_m <= headroom_m:
        return [next((turn @ stood for turn in turns if not rolls(corners @ turn.T, FLAT)), stood)]
    if not turns:
        sizes = f"it is {height_m * 1000:.0f} mm tall and cannot be laid lower, with {headroom_m * 1000:.0f} mm of room"
        cause = f"{load.entity!r} does not fit {destination.worded}: {sizes}"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=load.entity, support=destination.support)
    return [turn @ stood for turn in _distinct_faces(corners, turns)]


def _distinct_faces(corners: Array, turns: list[Array]) -> list[Array]:
    """The first of these turns, and those onto other faces that are well apart and that it would stay on."""
    chosen = turns[:1]
    for turn in turns[1:]:
        if len(chosen) < MOST_FACES and all(tilt_between(turn, other) > FACES_APART_RAD for other in chosen):
            laid = corners @ turn.T
            feet = laid[laid[:, 2] < laid[:, 2].min() + FEET_M]
            if support_margin_m(feet, np.zeros(3)) > -STEADY * feet[0, 2]:
                chosen.append(turn)
    return chosen


def headroom_at(group: GroupState, destination: Destination) -> float:
    """From the floor to the roof of a covered region, or of a shut drawer. What may not lie stands in the open one."""
    scene = group.scene
    drawer = destination.support
    region = destination.region
    if region and region.covered:
        up_in_owner = group.state.poses[region.owner].rotation[2]
        return float(scene.solid(region.owner).cast(region.floor_m + up_in_owner * FEET_M, up_in_owner)[0]) - LIFTED_M
    return drawer_headroom_m(group, drawer) if drawer and destination.may_lie else math.inf


def drawer_headroom_m(group: GroupState, drawer: str) -> float:
    """The height from a drawer's floor to the roof over it once it is shut. Infinite for no roof, or no drawer."""
    scene = group.scene
    if scene.entities[drawer].kind != "drawer":
        return math.inf
    own = _shut(group, drawer)
    middle = (own.vertices.min(axis=0) + own.vertices.max(axis=0)) / 2
    floor_m = float(own.cast(middle, -UP)[0])
    whole = scene.assembly.manifest.lineage(drawer)[-1]
    others = [name for name in scene.subtree(whole) - scene.subtree(drawer) if name in group.state.poses]
    roof_m = min((float(_shut(group, name).cast(middle, UP)[0]) for name in others), default=math.inf)
    return floor_m + roof_m if roof_m > 0 else math.inf  # a carcass that is drawn as a solid block tells nothing


def _shut(group: GroupState, entity: str) -> ConvexSet:
    """The entity's shape in the world, slid shut if it is a drawer."""
    info = group.scene.entities[entity]
    state = group.state
    pose = state.poses[entity]
    if info.kind == "drawer" and len(info.joints) == 1 and (joint := info.joints[0]).name in state.scene_joints:
        stroke_m = JointRange(info, joint).position(0) - state.scene_joints[joint.name]
        pose = pose @ Transform.of(np.array(joint.axis) * stroke_m)
    return group.scene.solid(entity).moved(pose)
