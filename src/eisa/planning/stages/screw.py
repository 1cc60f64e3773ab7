"""Driving a screw with a held tool, in the strokes of a ratchet."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about, rotation_between
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import HAND_RADIUS_M, CollisionChecker
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.stage import Rejection, Solution, Solutions
from eisa.planning.stages.contact import ContactStage, force_direction
from eisa.planning.stages.lower import HOVER_M
from eisa.planning.stages.pick import APPROACH_COST
from eisa.planning.stages.wipe import tool_checker
from eisa.planning.state import AttachedObject

LINED_UP_RAD = 0.2
SAME_POSTURE_RAD = 1.0
ENGAGED_M = 0.002  # the least by which a tip must sink further at one turn than at another
TURN_STEP_RAD = 0.07
LONGEST_TURN_RAD = 2 * math.pi
SHORTEST_TURN_RAD = 0.3
PINNED_RAD = 0.05  # from the limit of a joint
# A tool shifts in the jaws as it works, so the plan made from afar must leave room for that.
AT_WORK_M = 0.02
SPARE_TURN_RAD = 0.4
LEAST_STANDOFF_M = 0.012


class DriveScrew(ContactStage):
    """One stroke: the tip sinks into the head, at the turn from which the wrist can go furthest."""

    def serves(self, group: GroupState) -> bool:
        return bool(group.load and not group.load.jointed and self.exert.interaction == "twist" and self.stroke)

    def solutions(self, group: GroupState) -> Solutions:
        load = group.load
        assert load and self.stroke
        entity = self.stroke.entity
        motion, wanted_rad = self._thread(group)
        checker = tool_checker(group, entity)
        seats = _seats(group, load, entity, motion)
        at_work = norm(cross(group.state.poses[load.entity].position - seats[0].position, motion.axis)) < AT_WORK_M
        standoffs_m = (STANDOFFS_M[-1], LEAST_STANDOFF_M) if at_work else STANDOFFS_M[-1:]
        stroke_rad = math.copysign(min(abs(wanted_rad), LONGEST_TURN_RAD), wanted_rad)
        options: list[tuple[tuple[int, float], Array, Array]] = []
        for seat in seats:
            try:
                approaches = _windings(group, seat @ load.grip.inverse(), -motion.axis, standoffs_m, checker)
            except Failure as failure:
                yield Rejection(failure, rank=1, cost=APPROACH_COST)
                continue
            for approach in approaches:
                path, whole = _turn(group, motion, approach[-1], stroke_rad)
                turned_rad = (len(path) - 1) * TURN_STEP_RAD
                # To seat the tip again after this stroke, the arm must turn back over the head to the next seat.
                back_rad = -math.copysign(max(0, 2 * math.pi / len(seats) - turned_rad + SPARE_TURN_RAD), wanted_rad)
                if whole or (
                    turned_rad > SHORTEST_TURN_RAD and (at_work or _turn(group, motion, approach[0], back_rad)[1])
                ):
                    options.append(((len(path) // 6, -np.abs(approach[0] - group.joints).max()), approach, path))
        for _, approach, path in sorted(options, key=lambda option: option[0])[::-1]:
            yield self._stroke(group, approach, path, motion.axis)
        yield Rejection(Failure(Code.OUT_OF_REACH, f"the wrist cannot turn {entity!r} far enough"), cost=2)

    def _thread(self, group: GroupState) -> tuple[ConstrainedMotion, float]:
        """The screw's motion for each radian, and the angle that it is to turn by."""
        stroke = self.stroke
        assert stroke
        pitch_m = self.exert.thread_pitch or 0
        direction = force_direction(group, self.exert)
        hinge = next((joint for joint in group.scene.entities[stroke.entity].joints if joint.kind == "hinge"), None)
        if hinge is None or (stroke.joint.kind == "slide" and not pitch_m):
            cause = f"to twist {stroke.entity!r} it needs a hinge, and to advance it a thread_pitch"
            raise Failure(Code.PARAMETER, cause)
        travel = stroke.travel(group) * float(np.sign(stroke.motion(group).axis @ direction))
        anchor = group.state.poses[stroke.entity].apply(np.array(hinge.anchor_m))
        motion = ConstrainedMotion(direction, pitch_m / (2 * math.pi), 1, anchor)
        return motion, travel if stroke.joint.kind == "hinge" else travel / motion.advance_m

    def _stroke(self, group: GroupState, approach: Array, path: Array, direction: Array) -> Solution:
        transit = group.transit(approach[0])
        if (
            np.abs(approach[0] - group.joints).max() > LINED_UP_RAD
        ):  # the tool may shift on the way, so plan again there
            return self.solution(group.at(approach[0]), [], transit)
        segments = [
            PathSegment("approach", approach),
            PathSegment("bear", approach[-1:], along=direction),
            PathSegment("screw", path, along=direction),
        ]
        return self.solution(group.at(approach[-1]), segments, transit)


def _turn(group: GroupState, motion: ConstrainedMotion, start: Array, angle_rad: float) -> tuple[Array, bool]:
    """The path of a turn as far as it is free, and whether that is all of it.

    It ends short of a joint's limit too, where the other joints would take over with a jolt.
    """
    steps = max(3, math.ceil(abs(angle_rad) / TURN_STEP_RAD))
    path = motion.follow(group.arm, start, angle_rad, steps)
    checker = group.checker().allow_contacts_at(start).allow(group.carried, group.scene.entities, -math.inf)
    spare = np.minimum(path - group.arm.lower, group.arm.upper - path)
    pinned = ((spare < PINNED_RAD) & (np.diff(spare, axis=0, prepend=0) < -TURN_STEP_RAD / 4)).any(axis=1)
    free = next((index for index, joints in enumerate(path) if pinned[index] or checker.collision(joints)), len(path))
    return path[:free], free > steps


def _windings(
    group: GroupState, tool: Transform, back: Array, standoffs_m: Sequence[float], checker: CollisionChecker
) -> list[Array]:
    """The nearest approach to this pose, and the same with each joint that spins the tool wound toward either end."""
    arm = group.arm
    nearest = group.approach(tool, back, standoffs_m, checker)
    if np.abs(nearest[-1] - group.joints)[:-1].max() > SAME_POSTURE_RAD:  # it may have flipped the wrist over
        with suppress(Failure):
            nearest = group.at(arm.home).approach(tool, back, standoffs_m, checker)
    whole_turns = (nearest + np.eye(len(group.joints))[-1] * turn_rad for turn_rad in (-2 * math.pi, 2 * math.pi))
    found = [nearest, *(path for path in whole_turns if ((arm.lower < path) & (path < arm.upper)).all())]
    rates = arm.jacobian(nearest[-1])
    spins = np.abs(back @ group.base.rotation @ rates[3:]) > 0.95
    spins &= np.linalg.norm(rates[:3], axis=0) < HAND_RADIUS_M / 2
    spins[-1] = True
    for joint, ends in product(np.eye(len(spins), dtype=bool)[spins], (arm.lower, arm.upper)):
        with suppress(Failure):
            wound = group.at(np.where(joint, ends, nearest[-1])).approach(tool, back, standoffs_m, checker)
            if np.abs(wound[-1] - nearest[-1])[~spins].max() < SAME_POSTURE_RAD:
                found.append(wound)
    return found


def _seats(group: GroupState, load: AttachedObject, entity: str, motion: ConstrainedMotion) -> list[Transform]:
    """The load's poses, tip just over the axis, at the middle of each range of turns in which it would sink in."""
    frame = Transform(motion.anchor, rotation_between(motion.axis, -UP).T)
    head = group.scene.solid(entity).moved(frame.inverse() @ group.state.poses[entity])
    standing = group.scene.solid(load.entity).vertices @ load.rest_rotation.T
    tip = standing[standing[:, 2] < standing[:, 2].min() + 0.0005]
    middle = (tip.min(axis=0) + tip.max(axis=0)) / 2
    top_m = head.vertices[:, 2].max()
    turns = [rotation_about(UP, math.atan2(y, x)) for x, y, _ in unit_circle(180)]
    outline = np.vstack([(tip - middle) * share for share in (1, 0.5)])
    points = np.vstack([outline @ turn.T for turn in turns]) + UP * (top_m + 0.001)
    depths = head.cast(points, -UP).reshape(len(turns), -1).min(axis=1) - 0.001
    deep = np.isfinite(depths) & (depths > ENGAGED_M) & (depths > depths[np.isfinite(depths)].max(initial=0) - 0.001)
    if deep.all() or not deep.any():
        cause = f"the tip of {load.entity!r} catches nowhere in the head of {entity!r}"
        raise Failure(Code.NO_GRASP, cause, entity=entity)
    seats = []
    for first in np.flatnonzero(deep & ~np.roll(deep, 1)):
        width = int(np.argmin(np.roll(deep, -first)))
        turn = rotation_about(UP, (first + (width - 1) / 2) * 2 * math.pi / len(turns))
        seats.append(frame @ Transform(UP * (top_m + HOVER_M) - turn @ middle, turn @ load.rest_rotation))
    return seats
