"""Power grasps: the fingers wrap a stretch of an object that is about as deep as it is wide, against the palm."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import ConvexSet, unit_circle
from eisa.geometry.parts import outside_m
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.isa.errors import Code, Failure
from eisa.model.synergy import SynergyJaws
from eisa.planning.group import GroupState
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.state import ParallelGrasp

HEADINGS = unit_circle(24)[:, :2]  # about the axis, from which the palm may come
SHIFTS_M = (0, 0.01, -0.01, 0.02, -0.02, 0.035, -0.035)  # along the axis, from the center of mass
MOST_PARTS = 4
PALM_ROOM_M = 0.0025
MOUTH_ROOM_M = 0.008
MOST_ASPECT = 1.5
MOST_TAPER_M = 0.008  # between the widths under any two digits
PAST_DIGIT_M = 0.004  # by which the object must go on beyond the middle of the outermost


class Wrap(NamedTuple):
    """A candidate, in the world: the tool's pose, and the middle and width of the stretch that it takes."""

    cost: float
    tool: Transform
    middle: Array
    width_m: float


def sample_wraps(group: GroupState, query: GraspQuery) -> Iterator[ParallelGrasp]:
    """Best first: near the center of mass, with the palm square to a face and the wrist toward the shoulder."""
    entity = query.entity
    pose = group.state.poses[entity]
    solid = group.scene.solid(entity).moved(pose)
    center = group.scene.center(entity, group.state.poses)
    found = list[Wrap]()
    for axis, side, point in _axes(group, entity, center):
        for shift_m in SHIFTS_M:
            frame = Transform(point + shift_m * axis, np.column_stack([axis, side, cross(axis, side)]))
            found += _round(group, solid, frame)
    zones = list(filter(None, (query.zones, [replace(zone, pose=pose @ zone.pose) for zone in query.bounds.zones])))
    found = [each for each in found if all(_within(allowed, each) for allowed in zones)]
    if not found:
        gripper = group.limb.manipulator.gripper
        sizes = f"{(gripper.min_gap_m or 0) * 1000:.0f} to {_widest_m(group) * 1000:.0f} mm thick"
        cause = f"{entity!r} has no stretch for the fingers to wrap, {sizes} and longer than they are apart"
        raise Failure(Code.NO_GRASP, cause, entity=entity)
    to_object = pose.inverse()
    costs = [each.cost + 10 * norm(each.middle - center) + _awkwardness(group, each.tool) for each in found]
    for index in np.argsort(np.round(costs, 6), kind="stable"):
        _, tool, contact, width_m = found[index]
        yield ParallelGrasp(to_object @ tool, to_object.apply(contact), width_m)


def _awkwardness(group: GroupState, tool: Transform) -> float:
    """More for a wrist that is far from the shoulder, and for a hand that must turn far from how it is now."""
    wrist = (tool @ group.scene.collider.palms[group.resource][1].inverse()).position
    return 2 * norm(wrist - group.arm.shoulder) + 0.2 * tool.angle_to(group.tool)


def _jaws(group: GroupState) -> SynergyJaws:
    jaws = group.limb.jaws
    assert isinstance(jaws, SynergyJaws)
    return jaws


def _widest_m(group: GroupState) -> float:
    """What passes between the fingertips of the open hand."""
    jaws = _jaws(group)
    opening_m = group.limb.manipulator.gripper.opening_m
    return min(jaws.at(jaws.mouths_m, opening_m), opening_m) - MOUTH_ROOM_M


def _axes(group: GroupState, entity: str, center: Array) -> Iterator[tuple[Array, Array, Array]]:
    """The axes of its largest parts, each with a direction across it, and its point nearest the center of mass."""
    shapes = sorted(group.scene.entities[entity].shapes, key=lambda shape: -math.prod(shape.half_size_m))
    longest = sorted(shapes, key=lambda shape: -max(shape.half_size_m))
    seen = set[bytes]()
    for shape in (*shapes[:MOST_PARTS], *longest[:MOST_PARTS]):
        frame = group.state.poses[entity] @ Transform.from_pose(shape.pose)
        for index in (2,) if shape.kind in ("cylinder", "capsule") else range(3):
            axis = frame.rotation[:, index]
            side = frame.rotation[:, index - 1] if shape.kind == "box" or abs(axis @ UP) > 0.9 else cross(axis, UP)
            point = frame.position + axis * ((center - frame.position) @ axis)
            if (key := (np.append(np.outer(axis, axis).round(1), (point * 100).round()) + 0).tobytes()) not in seen:
                seen.add(key)
                yield axis, side / norm(side), point


def _round(group: GroupState, solid: ConvexSet, frame: Transform) -> Iterator[Wrap]:
    """The wraps about a frame's x, either way up."""
    jaws = _jaws(group)
    gripper = group.limb.manipulator.gripper
    reach_m = np.abs(np.concatenate(jaws.digits_m)).max() + PAST_DIGIT_M
    directions = HEADINGS @ frame.rotation[:, 1:].T
    origins = frame.apply(np.outer((0, -reach_m, reach_m), (1.0, 0, 0)))
    spans = solid.spans(np.repeat(origins, len(directions), axis=0), np.tile(directions, (len(origins), 1)))
    radii_m = spans.leave.max(axis=1).reshape(len(origins), -1)
    if not (radii_m > 0).all() or np.ptp(radii_m, axis=0).max() > MOST_TAPER_M / 2:
        return
    outline = radii_m.max(axis=0)[:, None] * HEADINGS
    extents_m = (outline @ HEADINGS.T).max(axis=0)
    widths_m = extents_m + np.roll(extents_m, len(HEADINGS) // 2)
    width_m = float(widths_m.mean())  # a convex outline's perimeter over pi
    if widths_m.max() > MOST_ASPECT * widths_m.min() or not (gripper.min_gap_m or 0) <= width_m <= _widest_m(group):
        return
    axis = frame.rotation[:, 0]
    middle = frame.apply(np.array([0, *(outline.max(axis=0) + outline.min(axis=0)) / 2]))
    seat = np.array([jaws.across_m, jaws.at(jaws.middles_m, width_m), jaws.at(jaws.tip_depths_m, width_m)])
    for back, depth_m in zip(directions, widths_m, strict=True):
        along_m = PALM_ROOM_M - gripper.pad_length_m / 2 + (depth_m - width_m) / 2
        for x in (axis, -axis):
            rotation = np.column_stack([x, cross(-back, x), -back])
            tool = Transform(middle - rotation @ (seat + UP * along_m), rotation)
            yield Wrap(30 * (depth_m - widths_m.min()), tool, middle, width_m)


def _within(zones: Sequence[Zone], wrap: Wrap) -> bool:
    pads = wrap.middle + np.outer((-wrap.width_m / 2, wrap.width_m / 2), wrap.tool.rotation[:, 1])
    return bool((outside_m(zones, pads) <= 1e-4).all())
