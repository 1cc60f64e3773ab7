"""Moving a mechanism's joint with a hand that goes rigidly with it."""

import math
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.stage import Choice, Fallback, Solutions, posture_of
from eisa.planning.stages.contact import ContactStage
from eisa.planning.stroke import ON_AXIS_M, Stroke

EASY_RAD = 0.15  # of a joint in one step; more is so near a singularity that a slightly different start may fail
SEAT_RAD = 0.02  # by which a knob is turned past its stop, to take up the give in the grasp
SHORTER_SHARES = (1, 0.75, 0.5, 0.25)  # of the way from `enough` to `to`
# Penalties. That of a stroke which merely falls short is the travel left undone, and so less than these.
STRAINED = 100.0
AWKWARD = 200.0


class StrokePath(NamedTuple):
    """The joint path on which the tool follows a stroke, the state that it leaves, and the stroke that it makes."""

    path: Array
    after: GroupState
    stroke: Stroke


class MoveHandle(ContactStage):
    """Pulls, pushes or turns the handle that the hand holds."""

    def serves(self, group: GroupState) -> bool:
        load = group.load
        return bool(load and load.jointed and self.stroke and load.entity in group.scene.subtree(self.stroke.entity))

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) | {posture_of(group)}

    def solutions(self, group: GroupState) -> Solutions:
        assert self.stroke
        followed = follow_stroke(group, self.stroke)
        yield Fallback(partial(_penalty, group, followed, self.stroke))
        velocity = self.stroke.velocity(group, group.tool.position)
        if norm(velocity) < ON_AXIS_M:
            segment = PathSegment("turn", followed.path, along=self.stroke.motion(group).axis)
        else:
            segment = PathSegment("drive", followed.path, along=velocity / norm(velocity))
        yield self.solution(followed.after, [segment])


def _penalty(group: GroupState, followed: StrokePath, wanted: Stroke) -> float:
    """Zero for a whole stroke that is easy and strains no servo."""
    if not is_easy(followed):
        if group.scene.assembly.base:  # it had better stand elsewhere
            raise awkward(wanted)
        return AWKWARD
    strain = strain_rad(group, followed)
    return STRAINED + strain if strain > group.tolerances.strain_rad else abs(wanted.to - followed.stroke.to)


def awkward(stroke: Stroke) -> Failure:
    """The rejection of a stroke that is not easy."""
    cause = f"the arm would move {stroke.entity!r} near a singularity, or could not back away from it"
    return Failure(Code.OUT_OF_REACH, cause, entity=stroke.entity)


def follow_stroke(group: GroupState, stroke: Stroke) -> StrokePath:
    """The stroke as far as the arm goes with ease, and can then back away. Raises if that is not far enough."""
    group = group.with_base_joint()
    least = _follow(group, stroke.shortened())
    if stroke.enough is None:
        return least
    most_strain_rad = max(group.tolerances.strain_rad, strain_rad(group, least))
    for share in SHORTER_SHARES:
        with suppress(Failure):
            longer = _follow(group, stroke.shortened(share))
            if is_easy(longer) and (stroke.seats or strain_rad(group, longer) <= most_strain_rad):
                return longer
    return least


def _follow(group: GroupState, stroke: Stroke) -> StrokePath:
    travel = stroke.travel(group)
    name = stroke.joint.name
    motion = stroke.motion(group)
    past = SEAT_RAD if stroke.seats and norm(motion.velocity(group.tool.position)) < ON_AXIS_M else 0
    steps = motion.steps(group.tool.position, travel)
    amounts = np.linspace(0, travel + math.copysign(past, travel), steps + 1)
    path = motion.follow(group.arm, group.joints, amounts[-1], steps)
    if len(path) <= steps:
        reached = amounts[len(path) - 1]
        cause = f"the arm can follow {name!r} for only {abs(reached):.3f} of {abs(travel):.3f}"
        raise Failure(Code.OUT_OF_REACH, cause, entity=stroke.entity, shortfall=abs(travel - reached))
    amounts[-1] = travel
    after = group
    parts = group.scene.subtree(stroke.entity)
    moved = stroke.moved(group)
    for amount, joints in list(zip(amounts, path, strict=True))[::-2][::-1]:
        after = stroke.done(group, amount, moved).at(joints)
        if hit := after.checker().allow(group.limb.hand, parts, -math.inf).collision(joints):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"with {name!r} moved by {amount:.3f}")
    return StrokePath(path, after, stroke)


def is_easy(followed: StrokePath) -> bool:
    """Whether the path keeps clear of singularities, and the hand can back away from its end."""
    if np.abs(np.diff(followed.path, axis=0)).max() > EASY_RAD:
        return False
    after = followed.after
    checker = after.checker().allow(after.limb.hand, after.scene.subtree(followed.stroke.entity), -math.inf)
    try:
        after.retreat([-after.tool.rotation[:, 2]], STANDOFFS_M[1:2], checker.allow_contacts_at(after.joints))
    except Failure:
        return False
    return True


def strain_rad(group: GroupState, followed: StrokePath) -> float:
    """The most by which the joint's friction, as the scene declares it, deflects a servo on the path."""
    group = group.with_base_joint()
    stroke = followed.stroke
    friction = group.scene.assembly.model.joint(stroke.joint.name).frictionloss[0]
    if not friction:
        return 0.0
    stiffness = group.limb.stiffness
    strains = [0.0]
    for joints in followed.path:
        velocity = stroke.velocity(group, group.arm.tool(joints).position)
        if (lever := norm(velocity)) > ON_AXIS_M:
            efforts = velocity * friction / lever**2 @ group.base.rotation @ group.arm.jacobian(joints)[:3]
            strains.append(np.abs(efforts[-len(stiffness) :] / stiffness).max())  # a base that assists comes first
    return float(max(strains))
