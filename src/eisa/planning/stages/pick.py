"""Chooses how to take an object and how to set it down, so that each suits the other."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, tee
from typing import Any, NamedTuple

import numpy as np

from eisa.geometry.convex import SUNK_M, ConvexSet
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import HARMLESS_DROP_M, REGION_DROP_M
from eisa.planning.collision import CollisionChecker
from eisa.planning.group import CLOSE_M, PAD_GIVE_M, GroupState, PathSegment
from eisa.planning.ik import EXACT, SNUG_RAD
from eisa.planning.samplers.antipodal import sample_grasps
from eisa.planning.samplers.base_pose import reach_from_somewhere
from eisa.planning.samplers.nested_placement import sunk_m
from eisa.planning.samplers.placement import sample_placements
from eisa.planning.stability import could_tip
from eisa.planning.stages.hang import threading
from eisa.planning.stages.pour import pouring, pours_freely
from eisa.planning.state import AttachedObject, Destination, GraspTarget, ParallelGrasp

STANDOFFS_M = (0.1, 0.06, 0.03)
JAW_ROOMS_M = (0.03, 0.014, 0.006)  # by how much the jaws open past the object: generous first
HOVER_M = 0.0015  # above the support, where lowering turns into feeling for it
FALLS_M = (0.005, 0.012, 0.02, 0.03, 0.045, 0.06, 0.08, 0.1, 0.15, 0.2)  # into a container too deep for the hand
LEAST_SUNK_M = SUNK_M + 0.001  # below the rim, for what is let go above the floor
ARM_TRIES = 120  # bounds the work spent on a hopeless object
ARM_TRIES_A_GRASP = 8
SPOT_TRIES_A_GRASP = 20
ALIKE_TRIES = 4
ALIKE_M = 0.05  # grasps from one direction and this near each other, which are out of reach alike
NEXT_SPOT_M = 0.01
SPOTS_LEVEL_M = 0.0005  # spots on one floor differ in height by less
PIVOT_RAD = 0.1  # by which work may lever a tool round between the pads


@dataclass
class Rejections:
    """Keeps the reason for which the candidate that got furthest was turned down."""

    failure: Failure
    stage: int = -1

    def note(self, stage: int, failure: Failure) -> None:
        if stage > self.stage:
            self.stage = stage
            self.failure = failure


class Taking(NamedTuple):
    """`approach` is the straight line in to the grasp. One that `suits` will also do where the object is to go."""

    aim: GraspTarget
    approach: Array
    suits: bool = True


def load_of(group: GroupState, entity: str, grasp: ParallelGrasp, tool: Transform) -> AttachedObject:
    poses = group.state.poses
    to_tool = tool.inverse()
    grips = {name: to_tool @ poses[name] for name in (entity, *group.scene.supported_objects(entity, poses))}
    giver = group.state.holder(entity, group.resource)
    return AttachedObject(
        entity, grasp, grips, group.state.loads[giver].rest_rotation if giver else poses[entity].rotation
    )


def takings(
    group: GroupState,
    entity: str,
    check_hold: Callable[[GroupState, AttachedObject], object],
    destination: Destination | None = None,
    approach: Array | None = None,
    standoffs_m: tuple[float, ...] = STANDOFFS_M,
    zones: Sequence[Zone] = (),
    offer: Callable[[GroupState, Destination], object] | None = None,
    work: Callable[[GroupState], object] | None = None,
) -> Iterator[Taking]:
    """Grasps that the arm can make and lift, and that `check_hold` does not raise on. Raises if there is none.

    Those that also suit the destination come first, and then one with which it can be dangled into a container.
    `offer` raises unless the load, once lifted, can be offered to another hand, and `work` unless it can be used.
    """
    scene = group.scene
    pose = group.state.poses[entity]
    center = scene.center(entity, group.state.poses)
    group.check_reach(center, repr(entity), scene.solid(entity).radius_about(pose.inverse().apply(center)))
    rejections = Rejections(Failure(Code.NO_GRASP, f"no grasp of {entity!r} was found", entity=entity))
    second_best = list[Taking]()
    too_short = set[bytes]()
    missed = Counter[bytes]()
    spots = None
    found = False
    dangles = False
    workable = False
    tries = 0
    reaches = reach_from_somewhere(group)
    giver = group.state.holder(entity)
    offered = bool(destination and destination.offered)
    if approach is None:
        toward = (center - group.arm.shoulder) * (1, 1, 0)
        approach = toward / norm(toward) * 0.94 - UP * 0.34 if giver else -UP
    for grasp in sample_grasps(group, entity, approach, zones=zones, by_an_end=offered):
        tool = pose @ grasp.tool
        stage = 0
        # A destination can be met from any side, so only another tilt can reach one that this tilt could not.
        if (tilt := (np.abs(tool.rotation[2]).round(1) + 0).tobytes()) in too_short:
            continue
        way = (np.append(tool.rotation[:, 2].round(1), ((tool.position - center) / ALIKE_M).round()) + 0).tobytes()
        if (
            missed[way] >= ALIKE_TRIES and not group.arm.under_six_dof
        ):  # or a round object would use up the tries on one tilt
            continue
        try:
            gap_m = clear_gap(group, entity, tool, grasp.width_m, f"no grasp of {entity!r} is clear: at the best")
            stage = 1
            load = load_of(group, entity, grasp, tool)
            check_hold(group, load)
            suits = True
            first_to_dangle = False
            promoted = False
            if destination and destination.pouring:
                if not (suits := pours_freely(load)) and second_best:
                    continue
            elif destination and not offered:
                spots, again = tee(spots or _quietly(sample_placements(group.holding(load), load, destination)))
                fitting = _fitting(group.holding(load), load, _sampled(again))
                there = next(fitting, None)
                suits = there is not None and (not scene.assembly.base or reaches(there))
                if not suits and not dangles and destination.enclosed:
                    spots, again = tee(spots)
                    first_to_dangle = _fits_at_rim(group.holding(load), load, destination, again)
                if not suits and not first_to_dangle and second_best:
                    continue
            stage = 2
            tries = tries + 1
            opened = group.opened(gap_m)
            path = opened.approach(
                ajar(group, tool, grasp.width_m, gap_m), -tool.rotation[:, 2], standoffs_m, opened.checker()
            )
            stage = 3
            (_, closed) = closing_in(opened.at(path[-1]), entity, grasp.width_m)
            lifting = closed.holding(load := load_of(group, entity, grasp, closed.tool))
            lifted = _left_by(lifting, giver) if giver else lifting.at(lifting.retreat([UP], STANDOFFS_M[-1:])[-1])
            taking = Taking(GraspTarget(entity, grasp, gap_m, destination), path)
            if destination and suits and not scene.assembly.base:
                try:
                    if offered and offer:
                        offer(lifted, destination)
                    elif destination.hanging and destination.support:
                        threading(lifted, load, destination.support)
                    elif spots:
                        spots, again = tee(spots)
                        lowering(lifted, load, destination, again, SPOT_TRIES_A_GRASP)
                    elif destination.support:
                        pouring(lifted, load, destination.support)
                except Failure as failure:
                    if (
                        failure.error.code == Code.OUT_OF_REACH
                        and destination.turns_freely
                        and not group.arm.under_six_dof
                    ):
                        too_short.add(tilt)
                    searched = destination.rotation is None or not destination.positions  # one pose is quickly tried
                    suits = False
                    tries = tries + (ARM_TRIES // 4 if offered else ARM_TRIES_A_GRASP // 2 * searched)
            if work and suits and not scene.assembly.base:
                try:
                    work(lifted)
                    promoted = not workable
                    workable = True
                    for angle_rad in (PIVOT_RAD, -PIVOT_RAD):
                        work(_pivoted(lifted, load, angle_rad))
                except Failure as failure:
                    missed[way] += failure.error.code == Code.OUT_OF_REACH
                    suits = False
                    tries = tries + 1
            if suits:
                found = True
                yield taking
            else:
                second_best.insert(0 if first_to_dangle or promoted else len(second_best), taking._replace(suits=False))
                dangles |= first_to_dangle
        except Failure as failure:
            missed[way] += failure.error.code == Code.OUT_OF_REACH
            rejections.note(stage, failure)
        if tries > ARM_TRIES:
            break
    yield from second_best
    if not found and not second_best:
        error = rejections.failure.error
        named = error.message if repr(entity) in error.message else f"{entity!r} cannot be taken: {error.message}"
        raise Failure(error.code, named, **{"entity": entity, **error.details})


def _pivoted(group: GroupState, load: AttachedObject, angle_rad: float) -> GroupState:
    turn = Transform(np.zeros(3), rotation_about(np.array([0, 1.0, 0]), angle_rad))
    grips = {name: turn @ grip for name, grip in load.grips.items()}
    return group.holding(replace(load, grips=grips)).at(group.joints)


def _left_by(group: GroupState, giver: str) -> GroupState:
    """With that arm back at its home, and empty. Raises if this hand leaves it no room to open and back out."""
    other = replace(group, resource=giver)
    load = group.state.loads[giver]
    other = other.opened(release_gap_m(other, load))
    for hand in (group, other):
        checker = hand.checker().allow(group.scene.collider.names, group.carried, -math.inf)
        if hit := checker.collision(hand.joints):
            raise hit.failure(Code.NO_GRASP, "as one hand closes and the other opens")
    other.retreat(ways_out(other), STANDOFFS_M[1:2], backing_space(other, load.entity))
    return replace(other.at(other.arm.home), resource=group.resource)


def release_gap_m(group: GroupState, load: AttachedObject) -> float:
    width_m = held_width_m(group, load)
    try:
        return clear_gap(group, load.entity, group.tool, width_m, "")
    except Failure:
        return min(width_m + JAW_ROOMS_M[-1], group.limb.manipulator.gripper.opening_m)


def held_width_m(group: GroupState, load: AttachedObject) -> float:
    """The fingers may bear above the pads."""
    return max(load.grasp.width_m, group.state.gaps_m[group.resource])


def ways_out(group: GroupState) -> list[Array]:
    """The way that the hand came in, or straight up, or level, since those two may straighten the wrist."""
    back = -group.tool.rotation[:, 2]
    return [back, UP, *([level / norm(level)] if norm(level := back * (1, 1, 0)) > 0.5 else [])]


def backing_space(group: GroupState, entity: str) -> CollisionChecker:
    return (
        group.checker().allow(group.limb.hand, group.scene.subtree(entity), -PAD_GIVE_M).allow_contacts_at(group.joints)
    )


def ajar(group: GroupState, tool: Transform, width_m: float, gap_m: float) -> Transform:
    """Where the tool is while its jaws are open round what it holds at `tool`."""
    return tool.shifted(tool.rotation[:, 1] * group.limb.jaws.aside_m(width_m, gap_m))


def closing_in(group: GroupState, entity: str, width_m: float) -> tuple[list[PathSegment], GroupState]:
    """From `ajar` to where the jaws close."""
    segments = group.sidestep(entity, -group.limb.jaws.aside_m(width_m, group.state.gaps_m[group.resource]))
    return segments, group.at(segments[-1].path[-1]) if segments else group


def clear_gap(group: GroupState, entity: str, tool: Transform, width_m: float, where: str) -> float:
    """How far the jaws can open round the entity, which they hold with the tool there."""
    for room_m in JAW_ROOMS_M:
        gap_m = min(width_m + room_m, group.limb.manipulator.gripper.opening_m)
        checker = group.opened(gap_m).checker(CLOSE_M, "hand")
        hit = checker.collision_at(ajar(group, tool, width_m, gap_m))
        if hit is None and group.limb.jaws.aside_m(width_m, gap_m):
            hit = checker.allow(group.limb.pads, group.scene.subtree(entity), -PAD_GIVE_M).collision_at(tool)
        if hit is None:
            return gap_m
    assert hit is not None
    raise hit.failure(Code.NO_GRASP, where)


def lowering(
    group: GroupState,
    load: AttachedObject,
    destination: Destination,
    spots: Iterable[Transform] | None = None,
    tries: int = ARM_TRIES,
    hover_m: float = HOVER_M,
) -> Array:
    """The straight line down to the best spot that the arm can serve. Onto a support, it ends `hover_m` short."""
    where = f"{load.entity!r} cannot be put {destination.worded}"
    rejections = Rejections(Failure(Code.NO_FREE_SPOT, "there is no free spot"))
    checker = group.checker()
    bearers = group.scene.subtree(destination.support) if destination.support else group.scene.entities
    checker.allow(group.carried, bearers, 0)
    if destination.enclosed and destination.support:
        checker.allow(group.carried, group.scene.supported_objects(destination.support, group.state.poses), 0)
    standoffs_m = STANDOFFS_M if destination.support else (*STANDOFFS_M, 0.002)
    reached = False
    misses = list[tuple[Transform, float]]()
    hopeful = _clear_of(misses, spots or sample_placements(group, load, destination))
    for tool in _fitting(group, load, hopeful, rejections):
        try:
            if not reached:
                group.check_reach(tool.position, "that")
            reached = True
            rise_m = hover_m + _dip_m(group, load, tool) if destination.support else 0
            path = group.approach(tool.shifted(UP * rise_m), UP, standoffs_m, checker)
            aslant = group.arm.tool(path[-1]).shifted(-UP * hover_m) @ load.grip if group.arm.under_six_dof else None
            if aslant is None or next(_fitting(group, load, [aslant], rejections), None):
                return path
        except Failure as failure:
            rejections.note(1 + (failure.error.code != Code.OUT_OF_REACH), failure)
            misses.append((tool @ load.grip, _missed_by_m(failure)))
        if not (tries := tries - 1):
            break
    error = rejections.failure.error
    raise Failure(error.code, f"{where}: {error.message}", **{"entity": load.entity, **error.details})


def _missed_by_m(failure: Failure) -> float:
    figures: dict[str, Any] = failure.error.details
    return float(max(NEXT_SPOT_M, figures.get("shortfall_m", 0), -figures.get("distance_m", 0)))


def _clear_of(misses: list[tuple[Transform, float]], spots: Iterable[Transform]) -> Iterator[Transform]:
    """Those nearer to a missed spot than it was missed by come last. `misses` grows meanwhile."""
    doubtful = []
    for spot in spots:
        if any(spot.distance_to(at) < by_m and spot.angle_to(at) < SNUG_RAD for at, by_m in misses):
            doubtful.append(spot)
        else:
            yield spot
    yield from doubtful


def _dip_m(group: GroupState, load: AttachedObject, tool: Transform) -> float:
    """By how much the load hangs lower than wished, if the arm can hold it there only aslant."""
    if not group.arm.under_six_dof:
        return 0
    joints, _ = min(
        group.arm.solutions(tool, group.joints, slack_rad=group.constraints.slack_rad),
        key=lambda each: each[1] >= EXACT,
    )
    vertices = load.grip.apply(group.scene.solid(load.entity).vertices)
    aslant = Transform(tool.position, group.arm.tool(joints).rotation)
    return float(tool.apply(vertices)[:, 2].min() - aslant.apply(vertices)[:, 2].min())


def dangling(group: GroupState, load: AttachedObject, destination: Destination) -> tuple[Array, float] | None:
    """Like `lowering`, but ends as little above a container's floor as lets the hand fit, and says how far."""
    spots = list(_quietly(sample_placements(group, load, destination)))
    if not spots or destination.support is None:
        return None
    depth_m = sunk_m(group, load, spots[0], destination.support) - LEAST_SUNK_M
    most_m = min(depth_m, longest_fall_m(group, load, destination, spots[0]))
    for fall_m in sorted({min(each, most_m) for each in (*FALLS_M, most_m) if most_m > 0}):
        with suppress(Failure):
            highest_m = spots[0].position[2] + depth_m - fall_m + SPOTS_LEVEL_M  # or it would be let go above the rim
            raised = [spot.shifted(UP * fall_m) for spot in spots if spot.position[2] <= highest_m]
            return lowering(group, load, destination, raised, hover_m=0), fall_m
    return None


def longest_fall_m(group: GroupState, load: AttachedObject, destination: Destination, spot: Transform) -> float:
    """That the load may be given, to land at this spot of a container."""
    if destination.max_drop_m is not None:
        return destination.max_drop_m
    if len(load.grips) > 1 or could_tip(group.scene, load.entity, spot.rotation):
        return 0
    if (region := destination.region) is None:
        return HARMLESS_DROP_M
    # The scene itself says that this whole volume is the place for it, so it may be let go anywhere in there.
    top_m = group.state.poses[region.owner].apply(ConvexSet.of([region.shape]).vertices)[:, 2].max()
    center_m = group.scene.center(load.entity, {load.entity: spot})[2]
    return float(np.clip(top_m - center_m, HARMLESS_DROP_M, REGION_DROP_M))


def _fits_at_rim(group: GroupState, load: AttachedObject, destination: Destination, spots: Iterator[Transform]) -> bool:
    """Whether the hand has room with the load as high within the container as it may be let go."""
    container = destination.support
    assert container is not None

    def raised(spot: Transform) -> Transform:
        depth_m = sunk_m(group, load, spot, container) - LEAST_SUNK_M
        return spot.shifted(UP * min(depth_m, longest_fall_m(group, load, destination, spot)))

    return next(_fitting(group, load, map(raised, islice(spots, ARM_TRIES_A_GRASP))), None) is not None


def _fitting(
    group: GroupState, load: AttachedObject, spots: Iterable[Transform], rejections: Rejections | None = None
) -> Iterator[Transform]:
    """The tool's pose at each spot that has room for the hand, opened enough to let go."""
    gap_m = min(load.grasp.width_m + JAW_ROOMS_M[-1], group.limb.manipulator.gripper.opening_m)
    opened = group.holding(
        AttachedObject(load.entity, load.grasp._replace(width_m=gap_m), load.grips, load.rest_rotation)
    )
    checker = opened.checker(CLOSE_M, "hand")
    to_tool = load.grip.inverse()
    buried = defaultdict[bytes, list[tuple[list[float], float]]](list)  # by rotation: where the hand sank, and how deep
    for spot in spots:
        position = spot.position.tolist()
        sunken = buried[spot.rotation.tobytes()]
        if any(math.dist(position, there) < depth_m for there, depth_m in sunken):  # it cannot be out in less
            continue
        tool = spot @ to_tool
        stepped = ajar(group, tool, load.grasp.width_m, gap_m)
        if (
            hit := checker.collision_at(tool) or (checker.collision_at(stepped) if stepped.distance_to(tool) else None)
        ) is None:
            yield tool
            continue
        sunken.append((position, -hit.distance_m))
        if rejections:
            rejections.note(0, hit.failure(Code.NO_FREE_SPOT, "the hand does not fit; at the best spot"))


def _quietly(spots: Iterator[Transform]) -> Iterator[Transform]:
    """A destination with no spot is no reason to refuse a grasp: the carry there will say so."""
    try:
        yield from spots
    except Failure:
        return


def _sampled(spots: Iterator[Transform]) -> Iterator[Transform]:
    """The best few, and then ever fewer of the rest, since each of hundreds of grasps is tried against them."""
    wanted = 0
    for index, spot in enumerate(spots):
        if index == wanted:
            wanted += 1 + 2 * (index // 24)  # odd, to meet each of the headings that a spot is tried in
            yield spot
