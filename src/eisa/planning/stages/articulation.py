"""A stroke of a mechanism's joint: what it does to the world, and the path on which a hand goes with it."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.joints import Joint
from eisa.planning.group import GroupState
from eisa.planning.ik import LINE_STEP_M, TURN_M
from eisa.planning.stages.pick import STANDOFFS_M

EASY_RAD = 0.15  # of a joint in one step; more is so near a singularity that a slightly different start may fail
STRAINED_RAD = 0.045  # of a servo from its command; not much further, and the arm is taken to be blocked
ON_AXIS_M = 0.02  # a hand this near to a hinge's axis twists it, and has no lever
SEAT_RAD = 0.02  # by which a knob is turned past its stop, to take up the give in the grasp
SHORTER_SHARES = (1, 0.75, 0.5, 0.25)  # of the way from `enough` to `to`


class Stroke(NamedTuple):
    """One joint of one entity, and where it is to go.

    With `enough`, it may end anywhere from there on. One that `seats` presses the joint against its stop at `to`.
    """

    entity: str
    joint: Joint
    to: float
    enough: float | None = None
    seats: bool = False

    def travel(self, group: GroupState) -> float:
        return self.to - group.state.scene_joints[self.joint.name]

    def shortened(self, share: float = 0) -> "Stroke":
        """The stroke that ends at this share of the way from `enough` to `to`."""
        if self.enough is None or share == 1:
            return self
        return self._replace(to=self.enough + share * (self.to - self.enough), seats=False)

    def shift(self, group: GroupState, amount: float) -> Transform:
        """What moving the joint by this much does to a pose in the world."""
        pose = group.state.poses[self.entity]
        axis = pose.rotation @ self.joint.axis
        anchor = pose.apply(np.array(self.joint.anchor_m))
        if self.joint.kind == "slide":
            return Transform.of(axis * amount)
        turn = rotation_about(axis, amount)
        return Transform(anchor - turn @ anchor, turn)

    def velocity(self, group: GroupState, point: Array) -> Array:
        """Of a point of the entity, for a unit of travel the way that it is to go."""
        pose = group.state.poses[self.entity]
        axis = pose.rotation @ self.joint.axis * math.copysign(1, self.travel(group))
        return axis if self.joint.kind == "slide" else cross(axis, point - pose.apply(np.array(self.joint.anchor_m)))

    def spring_n(self, group: GroupState) -> float:
        """With which the joint's spring, as the scene declares it, pushes back on the handle at the stroke's end."""
        joint = group.scene.assembly.model.joint(self.joint.name)
        lever = norm(self.velocity(group, grip_point(group, self.entity)))
        effort = joint.stiffness[0] * (self.to - joint.qpos_spring[0]) * np.sign(self.travel(group))
        return float(effort / lever) if lever > ON_AXIS_M else 0

    def moved(self, group: GroupState) -> frozenset[str]:
        """The entity, and all that hangs on it or lies in it."""
        return group.scene.subtrees([self.entity, *group.scene.supported_objects(self.entity, group.state.poses)])

    def done(self, group: GroupState, amount: float, moved: frozenset[str]) -> GroupState:
        """The world with the joint moved by this much, and with it the entities in `moved`."""
        poses = group.state.poses
        joints = group.state.scene_joints
        shift = self.shift(group, amount)
        joints = {**joints, self.joint.name: joints[self.joint.name] + amount}
        after = replace(group, state=replace(group.state, scene_joints=joints))
        return after.moving({name: shift @ poses[name] for name in moved})


class Followed(NamedTuple):
    """The path on which the tool goes rigidly with the entity, what that leaves behind, and the stroke made."""

    path: Array
    after: GroupState
    stroke: Stroke


def grip_point(group: GroupState, entity: str) -> Array:
    """The middle of its handle, or else of its shapes. A mechanism's centre of mass may well lie outside it."""
    info = group.scene.entities[entity]
    poses = group.state.poses
    if info.mobility != "mechanism" or not info.shapes:
        return group.scene.center(entity, poses)
    vertices = (ConvexSet.of(info.handle) if info.handle else group.scene.solid(entity)).vertices
    return poses[entity].apply((vertices.min(axis=0) + vertices.max(axis=0)) / 2)


def follow_stroke(group: GroupState, stroke: Stroke) -> Followed:
    """As far as the arm goes with ease, and can then back away. Raises if it cannot go far enough."""
    group = group.with_base_joint()
    least = _follow(group, stroke.shortened())
    if stroke.enough is None:
        return least
    most_strain_rad = max(STRAINED_RAD, strain_rad(group, least))
    for share in SHORTER_SHARES:
        with suppress(Failure):
            longer = _follow(group, stroke.shortened(share))
            if is_easy(longer) and (stroke.seats or strain_rad(group, longer) <= most_strain_rad):
                return longer
    return least


def _follow(group: GroupState, stroke: Stroke) -> Followed:
    travel = stroke.travel(group)
    name = stroke.joint.name
    is_hinge = stroke.joint.kind == "hinge"
    lever = norm(stroke.velocity(group, group.tool.position))
    past = SEAT_RAD * (stroke.seats and lever < ON_AXIS_M)
    steps = max(3, math.ceil(abs(travel) * max(lever, TURN_M * is_hinge) / LINE_STEP_M))
    amounts = np.linspace(0, travel + math.copysign(past, travel), steps + 1)
    path = group.arm.follow(group.joints, [stroke.shift(group, amount) @ group.tool for amount in amounts[1:]])
    if len(path) < len(amounts):
        reached = amounts[len(path) - 1]
        cause = f"the arm can follow {name!r} for only {abs(reached):.3f} of {abs(travel):.3f}"
        raise Failure(Code.OUT_OF_REACH, cause, entity=stroke.entity, shortfall=abs(travel - reached))
    amounts[-1] = travel
    after = group
    family = group.scene.subtree(stroke.entity)
    moved = stroke.moved(group)
    for amount, joints in list(zip(amounts, path, strict=True))[::-2][::-1]:
        after = stroke.done(group, amount, moved).at(joints)
        if hit := after.checker().allow(group.limb.hand, family, -math.inf).collision(joints):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"with {name!r} moved by {amount:.3f}")
    return Followed(path, after, stroke)


def is_easy(followed: Followed) -> bool:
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


def strain_rad(group: GroupState, followed: Followed) -> float:
    """How far the joint's friction, as the scene declares it, holds a servo back on the path."""
    group = group.with_base_joint()
    stroke = followed.stroke
    model = group.scene.assembly.model
    friction = model.joint(stroke.joint.name).frictionloss[0]
    stiffness = model.actuator_gainprm[group.limb.servos, 0]
    strains = [0.0]
    for joints in followed.path if friction else ():
        velocity = stroke.velocity(group, group.arm.tool(joints).position)
        if (lever := norm(velocity)) > ON_AXIS_M:
            efforts = velocity * friction / lever**2 @ group.base.rotation @ group.arm.jacobian(joints)[:3]
            strains.append(np.abs(efforts[-len(stiffness) :] / stiffness).max())  # a base that assists comes first
    return float(max(strains))
