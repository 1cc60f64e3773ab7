"""Pressing with the fingertips: on a button, a drawer's front or a door."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Failure
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.samplers.push_pose import ASLANT_RAD, SHORT_M, push_points, sample_push_approaches, surface_point
from eisa.planning.stage import Rejection, Solution, Solutions
from eisa.planning.stages.articulation import awkward, follow_stroke, is_easy, strain_rad
from eisa.planning.stages.contact import ContactStage, force_direction, gap_to_m
from eisa.planning.stroke import grip_point

TIPS_TOGETHER_M = 0.002
SEAT_M = 0.0004
HEAD_ON_RAD = tuple(np.radians([0, 35, 60, 90, 18]))

Approaches = Iterator[tuple[Array, Array] | Rejection]  # each a straight path, and the direction of the push after it


class Press(ContactStage):
    """Moves a joint with the closed fingertips or, with no stroke, just bears on the target.

    A press with a `min_force` goes on to the joint's stop, and bears on that.
    """

    def serves(self, group: GroupState) -> bool:
        return group.load is None and self.exert.interaction in ("push", "press")

    def solutions(self, group: GroupState) -> Solutions:
        if self.stroke and not self.stroke.travel(group):
            yield self.solution(group, [])
            return
        entity = self.stroke.entity if self.stroke else self.exert.target.id
        strained: list[tuple[float, Solution]] = []
        for alike in self.approaches(group, entity):
            for approach in alike:
                if isinstance(approach, Rejection):
                    yield approach
                    continue
                try:
                    strain, solution = self._press(group, *approach)
                except Failure as failure:
                    yield Rejection(failure, rank=2)
                    continue
                if strain > group.tolerances.strain_rad:
                    strained.append((strain, solution))
                    break  # the strain depends on the point, and hardly on the approach
                yield solution
        for _, solution in sorted(strained, key=lambda entry: entry[0]):
            yield solution

    def approaches(self, group: GroupState, entity: str) -> Iterator[Approaches]:
        """For each point of contact, the ways to come up to it."""
        for point, direction in self._points(group, entity):
            paths = sample_push_approaches(group, entity, point, direction, TIPS_TOGETHER_M, HEAD_ON_RAD)
            yield (path if isinstance(path, Rejection) else (path, direction) for path in paths)

    def _points(self, group: GroupState, entity: str) -> Iterator[tuple[Array, Array]]:
        """The points at which to press, each with its direction."""
        region = self.exert.contact_region
        through = group.frames.zone(region).pose.position if region else grip_point(group, entity)
        direction = force_direction(group, self.exert)
        if self.stroke and norm(velocity := self.stroke.velocity(group, through)) > 0.01:
            direction = velocity / norm(velocity)
        if self.stroke is None or region:
            yield surface_point(group, entity, through, direction), direction
        else:
            yield from push_points(group, self.stroke, direction)

    def _press(self, group: GroupState, approach: Array, direction: Array) -> tuple[float, Solution]:
        """The strain on a servo, and the solution that begins with this approach."""
        stroke = self.stroke
        there = group.opened(TIPS_TOGETHER_M).at(approach[-1])
        transit = partial(connect_closing, group, approach, TIPS_TOGETHER_M)
        segments = [PathSegment("approach", approach)]
        if stroke is None:
            return 0, self.solution(there, [*segments, PathSegment("bear", approach[-1:], along=direction)], transit)
        bears = self.exert.interaction == "press" and self.exert.wrench_goal.min_force and stroke.joint.limits
        if bears:
            stroke = stroke.to_stop(group)
        further_m = 0.0
        if self.exert.interaction == "pull":  # a finger that leans has further to go than its clearance
            further_m = gap_to_m(there, stroke.entity, direction) - _usual_gap_m(group)
        if stroke.seats:  # the stroke must end pressing on the stop, or a part that coasts ahead would bounce back open
            gap_m = there.scene.distance_m(there.state, there.limb.hand, there.scene.subtree(stroke.entity), 0.01)
            further_m = gap_m + SEAT_M - _usual_gap_m(group)
        contact = into_contact(there, stroke.entity, direction, further_m)
        touching = there.at(contact[-1])
        followed = follow_stroke(touching, stroke)
        if stroke.seats and not is_easy(followed):
            raise awkward(stroke)
        segments += [PathSegment("drive", path, along=direction) for path in (contact, followed.path)]
        if bears:
            velocity = stroke.velocity(touching, followed.after.tool.position)
            segments.append(PathSegment("bear", followed.path[-1:], along=velocity / norm(velocity)))
        return strain_rad(touching, followed), self.solution(followed.after, segments, transit)


def connect_closing(group: GroupState, approach: Array, gap_m: float) -> list[PathSegment]:
    """The transit to the start of an approach, on which the jaws go to this gap."""
    segments = group.connect(approach[0], gap_m)
    is_closing = group.state.gaps_m[group.resource] > gap_m + TIPS_TOGETHER_M
    if is_closing and group.opened(gap_m).checker().allow_contacts_at(approach[0]).first_collision(segments[-1].path):
        # The open jaws straddle something, such as a door's edge. So they close in the open, at the home posture.
        home = group.joints.copy()
        own = group.limb.manipulator.arm.home
        home[-len(own) :] = own  # a base that assists comes first, and stays
        return [*group.connect(home), *group.at(home).connect(approach[0], gap_m)]
    return segments


def into_contact(there: GroupState, entity: str, direction: Array, further_m: float) -> Array:
    """The straight path across the last gap to the entity, and this much further."""
    checker = there.checker().allow_contacts_at(there.joints)
    checker.allow(there.limb.hand, there.scene.subtree(entity), -math.inf)
    return there.cartesian_path(there.tool.shifted(direction * (_usual_gap_m(there) + further_m)), checker, ASLANT_RAD)


def _usual_gap_m(group: GroupState) -> float:
    """Between the fingertips and the target, at the end of an approach."""
    return group.tolerances.approach_clearance_m + SHORT_M / 4
