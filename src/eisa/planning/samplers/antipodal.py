"""Antipodal grasps for a pair of jaws, from an object's geometry alone."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eisa.geometry.convex import ConvexSet, Polytope, unit_circle
from eisa.geometry.grasp_bounds import Cone
from eisa.geometry.parts import outside_m
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.world import EntityInfo, Shape
from eisa.model.assembly import Indices
from eisa.planning.checks.grasp_constraints import PLANNED_SHARE
from eisa.planning.group import GroupState
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.state import ParallelGrasp
from eisa.robots.description import Gripper

# About the closing axis, from straight down. Close steps, since at full stretch only a narrow range of them will do.
TILTS_RAD = np.radians([0, 25, -25, 35, -35, 45, -45, 55, -55, 70, -70, 90, -90])
SQUARE = math.cos(math.radians(12))  # how squarely a pad must meet its face
JAW_ROOM_M = 0.004  # the least by which the open jaws are wider than the object
PALM_ROOM_M = 0.005
FLOOR_ROOM_M = 0.003
PAST_CONTACT_M = 0.005  # the least that the fingertips reach past the contact
SHALLOW_BITE_M = 0.012
MAJOR_PARTS = 8
MOST_PARTS = 256
MOST_AXES = 32
ALIKE_RAD = 0.2
ALIKE_M = 0.01  # seeds this near to each other give the same grasp
# A seed varies a grasp as a person would. More than this contorts the wrist, and a policy cannot tell what was meant.
LEAN_RAD = 0.2  # of the preferred approach
SLIGHT_TILTS_RAD = np.radians([6, -6, 12, -12])
JITTER = 0.08  # added to a cost


class Lines(NamedTuple):
    """Candidate grasps, one a row, in the world: the jaws close along `axes` through `contacts`."""

    contacts: Array
    axes: Array
    approaches: Array
    tips_m: Array  # how far past the contact the fingertips go
    costs: Array


def sample_antipodal_grasps(
    group: GroupState,
    query: GraspQuery,
    part: EntityInfo | None = None,
    *,
    seeds: tuple[Array, Array] | None = None,
    tilts_rad: Array = TILTS_RAD,
) -> Iterator[ParallelGrasp]:
    """Best first: near the center of mass, along the query's approach, with a deep bite and little turn of the wrist.

    `part` stands in for the entity, as a handle does. `seeds` are closing axes, each with a point to close over, in
    place of those that its shape suggests.
    """
    entity = query.entity
    approach = query.approach
    bounds = query.bounds
    info = part or group.scene.entities[entity]
    pose = group.state.poses[entity]
    limb = group.limb
    gripper = limb.manipulator.gripper
    solid = (ConvexSet.of(part.shapes) if part else group.scene.solid(entity)).moved(pose)
    center = pose.apply(np.array(info.center_of_mass_m))
    on_part = [replace(zone, pose=pose @ zone.pose) for zone in bounds.zones]
    seeds = seeds or _seeds(info, solid, pose, center, [zone.pose.position for zone in query.zones])
    if on_part:
        seeds = _seeds_on_part(info, solid, pose, on_part, seeds)
    if cone := bounds.cone:
        approach = pose.rotation @ cone.ideal
        lines = _lines(solid, *_with_axis_across(seeds, approach), group, approach, _tilts_onto(cone))
        within = cone.off_rad(lines.approaches @ pose.rotation) <= PLANNED_SHARE * cone.slack_rad
        lines = Lines(*(column[within] for column in lines))
    else:
        tilts_rad = np.append(tilts_rad, SLIGHT_TILTS_RAD) if group.scene.assembly.varied else tilts_rad
        lines = _lines(solid, *seeds, group, approach if part else -UP, tilts_rad)
    rows, shifts, widths = _cuts(solid, lines)
    for zones in filter(None, (query.zones, on_part)):
        pads = [lines.contacts[rows] + (shifts + side * widths / 2)[:, None] * lines.axes[rows] for side in (-1, 1)]
        allowed = np.all([outside_m(zones, pad) <= 1e-4 for pad in pads], axis=0)
        rows = rows[allowed]
        shifts = shifts[allowed]
        widths = widths[allowed]
    what = f"the {bounds.part} of {entity!r}" if bounds.part else repr(entity)
    if not len(rows):
        where = " in the allowed regions" * bool(query.zones)
        how = " from the direction that is asked" * bool(cone)
        cause = f"{what} has no two opposite faces{where} for the jaws to press on{how}"
        raise Failure(Code.NO_GRASP, cause, entity=entity)
    fits = _fitting(gripper, widths, entity, what)
    contacts, axes, approaches, tips_m, costs = (column[rows[fits]] for column in lines)
    contacts = contacts + shifts[fits, None] * axes
    widths = widths[fits]

    if group.scene.assembly.varied:
        random = np.random.default_rng([group.scene.seed, 2])
        approach = (leaning := approach + random.uniform(-LEAN_RAD, LEAN_RAD, 3)) / norm(leaning)
        costs = costs + random.uniform(0, JITTER, len(costs))
    levers = contacts - center
    costs = costs + np.arccos(np.clip(approaches @ approach, -1, 1)) + 0.3 * widths / gripper.opening_m
    aside = np.linalg.norm(levers[:, :2], axis=1)
    above = np.abs(levers[:, 2])
    costs += -8 * np.hypot(aside, above) if query.by_an_end else 25 * aside + 4 * above
    outward = center - group.arm.shoulder
    costs -= 0.1 * (approaches[:, :2] @ outward[:2]) / max(norm(outward[:2]), 1e-6)
    if group.arm.under_six_dof and any(gripper.pad_splay_rad):
        # A wrist that falls short of straight down would bear on one corner of each pad, if it closed crosswise.
        costs += 0.3 * np.abs(approaches[:, 2] * np.cross(axes, outward)[:, 2]) / max(norm(outward[:2]), 1e-6)
    turns = np.arccos(np.clip(axes @ group.tool.rotation[:, 1], -1, 1))
    to_object = pose.inverse()
    for index in np.argsort(
        np.concatenate([costs + 0.1 * turns, costs + 0.1 * (np.pi - turns)]).round(6), kind="stable"
    ):
        flipped, row = divmod(int(index), len(costs))
        closing = -axes[row] if flipped else axes[row]
        width_m = float(widths[row])
        if any(gripper.pad_splay_rad):
            tip = contacts[row] + tips_m[row] * approaches[row]
            width_m = _splayed_gap_m(gripper, solid, tip, approaches[row], closing, width_m)
            if not (gripper.min_gap_m or 0) <= width_m <= gripper.opening_m - JAW_ROOM_M:
                continue
        depth_m = tips_m[row] - limb.jaws.at(limb.jaws.tip_depths_m, width_m)
        rotation = np.column_stack([cross(closing, approaches[row]), closing, approaches[row]])
        middle_m = limb.jaws.at(limb.jaws.middles_m, width_m)
        tool = Transform(contacts[row] + depth_m * approaches[row] - middle_m * closing, rotation)
        yield ParallelGrasp(to_object @ tool, to_object.apply(contacts[row]), width_m)


def _fitting(gripper: Gripper, widths: Array, entity: str, what: str) -> NDArray[np.bool_]:
    """Which of these widths the jaws can take. Raises if none. `what` is the thing in words."""
    fits = widths <= gripper.opening_m - JAW_ROOM_M
    if not fits.any():
        most = gripper.opening_m - JAW_ROOM_M
        least = float(widths.min())
        cause = f"{what} is {least * 1000:.1f} mm across at its narrowest; the jaws take {most * 1000:.1f} mm"
        raise Failure(Code.TOO_WIDE, cause, entity=entity, width_m=least, max_width_m=most)
    if gripper.min_gap_m:
        shut_m = gripper.min_gap_m - 2 * math.tan(gripper.pad_splay_rad[0]) * gripper.pad_length_m  # at the pads' heels
        widest_m = float(widths[fits].max())
        if widest_m < shut_m:
            cause = f"{what} is {widest_m * 1000:.1f} mm across; the jaws shut to {shut_m * 1000:.1f} mm"
            raise Failure(Code.NO_GRASP, cause, entity=entity)
        fits &= widths >= shut_m
    return fits


def _splayed_gap_m(
    gripper: Gripper, solid: ConvexSet, tip: Array, approach: Array, axis: Array, width_m: float
) -> float:
    """Pads that lean out meet the object behind their tips, which so stay further apart than it is wide."""
    backs_m = np.linspace(0, gripper.pad_length_m, 24)
    spans = solid.spans(tip - np.outer(backs_m, approach), axis)
    between = (spans.enter < width_m / 2) & (spans.leave > -width_m / 2)
    halves_m = np.where(between, np.maximum(-spans.enter, spans.leave), -np.inf).max(axis=1)
    gap_m = width_m
    for _ in range(3):  # the splay itself grows with the gap
        slope = math.tan(np.interp(gap_m, (0, gripper.opening_m), gripper.pad_splay_rad))
        gap_m = max(width_m, 2 * float((halves_m + slope * backs_m).max()))
    return gap_m


def _seeds(
    info: EntityInfo, solid: ConvexSet, pose: Transform, center: Array, extra: list[Array]
) -> tuple[Array, Array]:
    """Closing axes, each with a point to close over.

    The axes of the largest parts go with points all over the object. Every other part is closed on only across
    itself, as a facet of a rim is. So neither the number of parts nor their order hides a grasp.
    """
    own_axes = [_part_axes(shape, part, pose) for shape, part in zip(info.shapes, solid.parts, strict=True)]
    middles = [part.vertices.mean(axis=0) for part in solid.parts]
    by_size = np.argsort([-round(math.prod(shape.half_size_m), 12) for shape in info.shapes], kind="stable")
    major = sorted(by_size[:MAJOR_PARTS])
    minor = sorted(by_size[MAJOR_PARTS:MOST_PARTS])
    is_round = len(minor) > 0 or any(shape.kind != "box" for shape in info.shapes)
    axes = _distinct([*(axis for part in major for axis in own_axes[part]), *(unit_circle(16)[:8] if is_round else ())])
    anchors = (
        _anchors(solid, center, pose) + [middles[part] for part in major if len(middles) > 1 and not minor] + extra
    )
    seeds = list(product(axes[:MOST_AXES], anchors))
    for part in [*major, *minor] if minor else ():
        widths_m = np.ptp(solid.parts[part].vertices @ np.transpose(axes := _distinct(own_axes[part])), axis=0)
        seeds += [(axes[index], middles[part]) for index in np.argsort(widths_m.round(6), kind="stable")[:2]]
    axes = np.array([axis for axis, _ in seeds])
    points = np.array([anchor for _, anchor in seeds])
    if minor:  # exporters pile up parts that nearly coincide
        alike = np.column_stack([(axes[:, :, None] * axes[:, None]).reshape(-1, 9) / ALIKE_RAD, points / ALIKE_M])
        distinct = np.sort(np.unique(alike.round(), axis=0, return_index=True)[1])
        axes = axes[distinct]
        points = points[distinct]
    return axes, points


def _seeds_on_part(
    info: EntityInfo, solid: ConvexSet, pose: Transform, zones: list[Zone], whole: tuple[Array, Array]
) -> tuple[Array, Array]:
    """Seeds within the zones of a part: along each one, with the axes of the shape that is there and of the whole."""
    axes_of_whole = _distinct(list(whole[0]))
    seeds = list[tuple[Array, Array]]()
    for zone in sorted(zones, key=lambda zone: -zone.half_size_m.prod().round(12))[: MOST_PARTS // 4]:
        middle = zone.pose.position
        nearest = int(np.argmin([(part.normals @ middle - part.offsets).max() for part in solid.parts]))
        own = [*zone.pose.rotation.T, *_part_axes(info.shapes[nearest], solid.parts[nearest], pose)[:3]]
        anchors = [middle]
        for axis, half_m in zip(zone.pose.rotation.T, zone.half_size_m, strict=True):
            shares = (0.4, -0.4, 0.7, -0.7) if half_m > 2 * ALIKE_M else (0.5, -0.5) if half_m > ALIKE_M else ()
            anchors += [middle + share * half_m * axis for share in shares]
        seeds += product(_distinct([*own, *axes_of_whole] if len(zones) <= MAJOR_PARTS else own), anchors)
    axes, points = map(np.array, zip(*seeds, strict=True))
    return np.vstack([axes, whole[0]]), np.vstack([points, whole[1]])


def _with_axis_across(seeds: tuple[Array, Array], approach: Array) -> tuple[Array, Array]:
    """With the level axis that is square to the approach, on which a round thing can be closed from just there."""
    axes, points = seeds
    if norm(across := cross(approach, UP)) < 0.1:
        return seeds
    anchors = np.unique(points, axis=0)
    return np.vstack([axes, np.tile(across / norm(across), (len(anchors), 1))]), np.vstack([points, anchors])


def _tilts_onto(cone: Cone) -> Array:
    """The usual tilts from the cone's ideal direction, and those that end on its surface."""
    off_rad = math.acos(np.clip(cone.ideal @ cone.axis, -1, 1))
    exact = [sense * (off_rad + side * cone.angle_rad) for sense in (1, -1) for side in (1, -1)]
    return np.unique(np.append(TILTS_RAD, exact).round(6))


def _part_axes(shape: Shape, part: Polytope, pose: Transform) -> list[Array]:
    """Directions in which a part has opposite faces. For a ball, any level one."""
    own = (pose @ Transform.from_pose(shape.pose)).rotation.T
    if shape.kind == "hull":
        opposed = (part.normals @ part.normals.T).min(axis=1)
        return list(part.normals[np.argsort(opposed + np.abs(part.normals[:, 2]) * 0.01)[:8]])
    if shape.kind in ("cylinder", "capsule"):
        return [own[2], cross(own[2], UP), cross(own[2], cross(own[2], UP))]
    return list(unit_circle(16)[:8] if shape.kind == "sphere" else own)


def _distinct(axes: list[Array]) -> Array:
    """As unit vectors, without those that are nearly parallel to an earlier one."""
    kept = np.empty((0, 3))
    for axis in (axis / length for axis in axes if (length := np.linalg.norm(axis)) > 0.1):
        if np.abs(kept @ axis).max(initial=0) < 0.995:
            kept = np.vstack([kept, axis])
    return kept


def _anchors(solid: ConvexSet, center: Array, pose: Transform) -> list[Array]:
    """Points to close over: the center of mass, and others along the object."""
    offsets = (solid.vertices - center) @ pose.rotation
    anchors = [center]
    for axis, ends in zip(pose.rotation.T, zip(offsets.min(axis=0), offsets.max(axis=0), strict=True), strict=True):
        anchors += [center + axis * end * share for end in ends if abs(end) > 0.04 for share in (0.35, 0.7)]
    return anchors


def _lines(solid: ConvexSet, axes: Array, anchors: Array, group: GroupState, down: Array, tilts_rad: Array) -> Lines:
    """Each seed at each tilt, with the fingers as deep as suits them and also as shallow as will hold."""
    gripper = group.limb.manipulator.gripper
    downs = np.where(np.abs(axes @ down)[:, None] > 0.95, [1.0, 0, 0] if abs(down[2]) > 0.7 else -UP, down)
    downs = downs - axes * (axes * downs).sum(axis=1, keepdims=True)
    downs /= np.linalg.norm(downs, axis=1, keepdims=True)
    tilted = np.cos(tilts_rad)[:, None, None] * downs + np.sin(tilts_rad)[:, None, None] * np.cross(axes, downs)
    approaches = tilted.reshape(-1, 3)
    axes = np.tile(axes, (len(tilts_rad), 1))
    anchors = np.tile(anchors, (len(tilts_rad), 1))

    # Depths are along the approach, from the anchor. `near` is where the hand first meets the object.
    spans = solid.spans(anchors, approaches)
    near = spans.enter.min(axis=1)
    hull = (approaches @ solid.vertices.T).min(axis=1) - (anchors * approaches).sum(axis=1)
    near = np.where(np.isfinite(near), np.maximum(near - 0.002, hull), hull)
    sinking = -approaches[:, 2]
    sag = gripper.pad_width_m / 2 * np.sqrt(np.clip(1 - sinking**2, 0, 1))
    floor = (anchors[:, 2] - solid.vertices[:, 2].min() - FLOOR_ROOM_M - sag) / np.maximum(sinking, 1e-3)
    deepest = np.minimum(np.where(sinking > 0.1, floor, np.inf), near + gripper.finger_length_m - PALM_ROOM_M)
    overbite_m = gripper.overbite_m  # the options are depths of the shorter jaw
    snug = np.minimum(min(gripper.pad_length_m / 2, 0.012), deepest - overbite_m)
    options = [(snug, 0.0), (np.minimum(snug, PAST_CONTACT_M), 0.25), (np.minimum(snug, near + SHALLOW_BITE_M), 0.4)]
    columns = []
    last = np.full(len(snug), np.inf)
    for tips, cost in options:
        past = np.minimum(min(PAST_CONTACT_M, gripper.pad_length_m / 2), (tips - near) / 2)
        contact = np.minimum(0, tips + overbite_m - past)
        keep = (tips < last - 0.002) & (tips - near > 0.002)
        last = np.where(keep, tips, last)
        beyond = tips - contact + overbite_m
        lines = (anchors + contact[:, None] * approaches, axes, approaches, beyond, np.full(len(tips), cost))
        columns.append([column[keep] for column in lines])
    return Lines(*map(np.concatenate, zip(*columns, strict=True)))


def _cuts(solid: ConvexSet, lines: Lines) -> tuple[Indices, Array, Array]:
    """Where a line meets two faces squarely: right across the object, or across the one wall that it starts in.

    Gives the line's row, how far along it the middle is, and the width.
    """
    spans = solid.spans(lines.contacts, lines.axes)
    rows = np.arange(len(lines.axes))
    found = []
    across = np.ones(spans.enter.shape, bool)
    for among in (across, (spans.enter < 0.001) & (spans.leave > -0.001))[: min(2, len(solid.parts))]:
        enters = np.where(among, spans.enter, np.inf)
        leaves = np.where(among, spans.leave, -np.inf)
        first = enters.argmin(axis=1)
        last = leaves.argmax(axis=1)
        enter = enters[rows, first]
        leave = leaves[rows, last]
        facing = -(spans.enter_normal[rows, first] * lines.axes).sum(axis=1)
        keep = (enter < leave) & (
            np.minimum(facing, (spans.leave_normal[rows, last] * lines.axes).sum(axis=1)) > SQUARE
        )
        if among is not across:
            keep &= (enter > spans.enter.min(axis=1)) | (leave < spans.leave.max(axis=1))
        found.append((rows[keep], (enter[keep] + leave[keep]) / 2, leave[keep] - enter[keep]))
    row, shift, width = map(np.concatenate, zip(*found, strict=True))
    return row, shift, width
