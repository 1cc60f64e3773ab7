"""Grasps of a mechanism's handle from which the arm can work it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.articulation import JointRange
from eisa.isa.errors import Code, Failure
from eisa.isa.world import EntityInfo, Shape
from eisa.planning.group import GroupState
from eisa.planning.ik import EXACT
from eisa.planning.samplers.antipodal import sample_grasps
from eisa.planning.stages.articulation import STRAINED_RAD, Stroke, follow_stroke, grip_point, is_easy, strain_rad
from eisa.planning.stages.pick import ARM_TRIES, STANDOFFS_M, Rejections, Taking, ajar, clear_gap
from eisa.planning.state import AttachedObject, GraspTarget, ParallelGrasp

SAME_HOLD_M = 0.01
SLANTS_RAD = np.radians([22, -22, 45, 12, -12, 33, -33])  # about a bar, from square on
SLENDER = 2.0  # a bar is this many times as long as it is thick
TRIES_AN_ATTITUDE = 2
SHORT_TRIES = 8  # grasps that fall short of the full stroke, before the best of them is taken
FAULTLESS = (0.0, 0.0)
AWKWARD = (math.inf, 0.0)
IMPOSSIBLE = (math.inf, math.inf)


class Option(NamedTuple):
    """A grasp that is not all that was wished. The least `fault` is the best."""

    fault: tuple[float, float]  # the strain on a servo if that is too much, and then the travel that is left undone
    taking: Taking


def handle_takings(
    group: GroupState,
    entity: str,
    stroke: Stroke | None,
    standoffs_m: tuple[float, ...] = STANDOFFS_M,
    zones: Sequence[Zone] = (),
) -> Iterator[Taking]:
    """Grasps of a mechanism's handle. Raises if there is none.

    First come those from which the arm makes the whole stroke with ease, then those from which it goes furthest, then
    those that strain a soft servo least, and last those from which it cannot make the stroke.
    """
    group.check_reach(grip_point(group, entity), f"the handle of {entity!r}", 0.02)
    rejections = Rejections(Failure(Code.NO_GRASP, f"no grasp of {entity!r} was found", entity=entity))
    options = list[Option]()
    for grasps in _pinch_families(group, entity, zones):
        for option in _options(group, entity, stroke, grasps, standoffs_m, rejections):
            if option.fault == FAULTLESS:
                yield option.taking
                continue
            options.append(option)
            if sum(not each.fault[0] for each in options) >= SHORT_TRIES:
                break
        if any(each.fault[0] < math.inf for each in options):  # a slanted grasp is less sure, so a last resort
            break
    if not options:
        raise rejections.failure
    yield from (option.taking for option in sorted(options, key=lambda option: option.fault))


def _options(
    group: GroupState,
    entity: str,
    stroke: Stroke | None,
    grasps: Iterator[ParallelGrasp],
    standoffs_m: tuple[float, ...],
    rejections: Rejections,
) -> Iterator[Option]:
    """Those of the pinches that the arm can make. It passes over what is much like one that was found wanting."""
    pose = group.state.poses[entity]
    strained_holds = set[bytes]()
    tried = Counter[bytes]()
    for grasp in grasps:
        hold = ((grasp.contact / SAME_HOLD_M).round() + 0).tobytes()
        attitude = (grasp.tool.rotation.round(1) + 0).tobytes()
        if hold in strained_holds or tried[attitude] >= TRIES_AN_ATTITUDE:
            continue
        if tried.total() > ARM_TRIES:
            return
        tool = pose @ grasp.tool
        stage = 0
        try:
            where = f"no grasp of the handle of {entity!r} is clear: at the best"
            gap_m = clear_gap(group, entity, tool, grasp.width_m, where)
            stage = 1
            opened = group.opened(gap_m)
            tried[attitude] += 1
            start = _wound_for(opened, stroke, tool) if stroke else opened
            target = ajar(group, tool, grasp.width_m, gap_m)
            approach = start.approach(target, -tool.rotation[:, 2], standoffs_m, opened.checker())
        except Failure as failure:
            rejections.note(stage, failure)
            continue
        fault = _fault(opened.at(approach[0]), tool, stroke) if stroke else FAULTLESS
        if fault == AWKWARD and group.scene.assembly.base:  # it had better stand elsewhere
            continue
        if 0 < fault[0] < math.inf:  # the strain depends on where the handle is held, and hardly on how
            strained_holds.add(hold)
            tried[attitude] -= 1
        yield Option(fault, Taking(GraspTarget(entity, grasp, gap_m, None), approach))


def _fault(before: GroupState, tool: Transform, stroke: Stroke) -> tuple[float, float]:
    """As in `Option`, for the grasp at `tool`."""
    try:
        holding = before.at(before.cartesian_path(tool)[-1])
        followed = follow_stroke(holding, stroke)
    except Failure:
        return IMPOSSIBLE
    if not is_easy(followed):
        return AWKWARD
    strain = strain_rad(holding, followed)
    return strain * (strain > STRAINED_RAD), abs(stroke.to - followed.stroke.to)


def _pinch_families(group: GroupState, entity: str, zones: Sequence[Zone]) -> Iterator[Iterator[ParallelGrasp]]:
    """Pinches that are square to the handle, and then for a bar those that are slanted about it."""
    info = group.scene.entities[entity]
    pose = group.state.poses[entity]
    point = grip_point(group, entity)
    joint = info.joints[0]
    opening = Stroke(entity, joint, 1e3 * JointRange(info, joint).sign).velocity(group, point)
    wish = -UP - opening / norm(opening) if norm(opening) > 0.01 and info.kind != "knob" else -UP
    wish = wish / norm(wish) if norm(wish) > 0.1 else -UP
    shapes = info.handle or info.shapes
    middle = tuple(pose.inverse().apply(point))
    part = info.model_copy(update={"shapes": shapes, "center_of_mass_m": middle})
    yield sample_grasps(group, entity, wish, part=part, zones=zones)
    for slanted in _slanted_bars(part):
        with suppress(Failure):
            yield iter(list(islice(sample_grasps(group, entity, wish, part=slanted, zones=zones), 4 * ARM_TRIES)))


def _slanted_bars(handle: EntityInfo) -> Iterator[EntityInfo]:
    """Boxes round the handle's longest bar, each turned about it. Pads that lie on one's faces touch the bar.

    A joint keeps its handle from rolling in the jaws, so they hold a square bar as well by its edges.
    """
    bar = max(handle.shapes, key=lambda shape: max(shape.half_size_m))
    order = np.argsort(bar.half_size_m)
    if bar.half_size_m[order[2]] < SLENDER * bar.half_size_m[order[1]]:
        return
    pose = Transform.from_pose(bar.pose)
    vertices = ConvexSet.of([bar]).vertices
    side = pose.rotation[:, order[0]]
    along = pose.rotation[:, order[2]]
    square = np.column_stack([side, cross(along, side), along])
    for slant_rad in SLANTS_RAD:
        rotation = rotation_about(along, slant_rad) @ square
        local: Array = vertices @ rotation
        low = local.min(axis=0)
        high = local.max(axis=0)
        frame = Transform(rotation @ (low + high) / 2, rotation)
        box = Shape(kind="box", pose=frame.to_pose(), half_size_m=((high - low) / 2).tolist())
        yield handle.model_copy(update={"shapes": (box,), "center_of_mass_m": tuple(frame.position)})


def _wound_for(group: GroupState, stroke: Stroke, tool: Transform) -> GroupState:
    """A posture to start from that leaves the joints room for as much of the stroke as can be."""
    least = _start_of(group, stroke.shortened(), tool)
    if least is None or stroke.enough is None:
        return least or group
    return _start_of(group, stroke, tool) or _start_of(group, stroke.shortened(0.5), tool) or least


def _start_of(group: GroupState, stroke: Stroke, tool: Transform) -> GroupState | None:
    """Found by going through the stroke backward."""
    tools = [stroke.shift(group, amount) @ tool for amount in np.linspace(stroke.travel(group), 0, 20)]
    for joints, miss in group.arm.solutions(tools[0], group.joints):
        if miss < EXACT and len(path := group.arm.follow(joints, tools[1:])) == len(tools):
            return group.at(path[-1])
    return None


def handle_load(group: GroupState, aim: GraspTarget) -> AttachedObject:
    pose = group.state.poses[aim.entity]
    return AttachedObject(aim.entity, aim.grasp, {aim.entity: group.tool.inverse() @ pose}, pose.rotation, jointed=True)
