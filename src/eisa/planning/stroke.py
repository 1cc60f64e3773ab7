"""A stroke of a mechanism's joint, and what it does to the scene."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.isa.articulation import NEAR, STATE, JointRange, range_of
from eisa.isa.joints import Joint
from eisa.isa.parameters import Exert
from eisa.isa.predicates import Property
from eisa.isa.quantities import Quantity
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.group import GroupState

ON_AXIS_M = 0.02  # a hand this near to a hinge's axis twists it, and has no lever
PAST = {"slide": 0.004, "hinge": 0.04}  # how far beyond a lone bound to aim


class Stroke(NamedTuple):
    """One joint of one entity, and the position that it is to go `to`.

    With `enough`, it may end anywhere from there on. One that `seats` presses the joint against its stop at `to`.
    """

    entity: str
    joint: Joint
    to: float
    enough: float | None = None
    seats: bool = False

    def travel(self, group: GroupState) -> float:
        """How far the joint has to go, with its sign."""
        return self.to - group.state.scene_joints[self.joint.name]

    def shortened(self, share: float = 0) -> "Stroke":
        """The stroke that ends at this share of the way from `enough` to `to`."""
        if self.enough is None or share == 1:
            return self
        return self._replace(to=self.enough + share * (self.to - self.enough), seats=False)

    def to_stop(self, group: GroupState) -> "Stroke":
        """The stroke that goes on to the joint's limit."""
        assert self.joint.limits
        return Stroke(self.entity, self.joint, self.joint.limits[self.travel(group) > 0])

    def motion(self, group: GroupState) -> ConstrainedMotion:
        """The entity's motion for a unit of the joint."""
        pose = group.state.poses[self.entity]
        axis = pose.rotation @ self.joint.axis
        if self.joint.kind == "slide":
            return ConstrainedMotion(axis)
        return ConstrainedMotion(axis, 0, 1, pose.apply(np.array(self.joint.anchor_m)))

    def velocity(self, group: GroupState, point: Array) -> Array:
        """The velocity of a point of the entity, for a unit of travel the way that it is to go."""
        return self.motion(group).velocity(point) * math.copysign(1, self.travel(group))

    def spring_n(self, group: GroupState) -> float:
        """The force with which the joint's spring, as the scene declares it, resists at the handle at the end."""
        joint = group.scene.assembly.model.joint(self.joint.name)
        lever = norm(self.velocity(group, grip_point(group, self.entity)))
        effort = joint.stiffness[0] * (self.to - joint.qpos_spring[0]) * np.sign(self.travel(group))
        return float(effort / lever) if lever > ON_AXIS_M else 0

    def moved(self, group: GroupState) -> frozenset[str]:
        """The entity, and all that hangs on it or lies in it."""
        return group.scene.subtrees([self.entity, *group.scene.supported_objects(self.entity, group.state.poses)])

    def done(self, group: GroupState, amount: float, moved: frozenset[str]) -> GroupState:
        """The state with the joint moved by this much, and with it the entities in `moved`."""
        state = group.state
        shift = self.motion(group).shift(amount)
        joints = {**state.scene_joints, self.joint.name: state.scene_joints[self.joint.name] + amount}
        after = replace(group, state=replace(state, scene_joints=joints))
        return after.moving({name: shift @ state.poses[name] for name in moved})


def grip_point(group: GroupState, entity: str) -> Array:
    """The middle of its handle, or else of its shapes. A mechanism's center of mass may well lie outside it."""
    info = group.scene.entities[entity]
    poses = group.state.poses
    if info.mobility != "mechanism" or not info.shapes:
        return group.scene.center(entity, poses)
    vertices = group.scene.handle(entity).vertices
    return poses[entity].apply((vertices.min(axis=0) + vertices.max(axis=0)) / 2)


def _as_position(group: GroupState, claim: Property) -> Property:
    """A claim of a named state as one of the joint's position, in the nearest stretch that has the name."""
    travel = range_of(group.scene.assembly.manifest, claim.entity.id) if claim.key == STATE else None
    if travel is None:
        return claim
    return travel.within(travel.nearest(str(claim.value), group.state.scene_joints[travel.joint.name]))


def wanted_stroke(group: GroupState, exert: Exert) -> Stroke | None:
    """The stroke that takes a joint of the target well within the effect's bounds, if the effect is about one.

    Bounds that reach well past a stop ask for that stop, or for as near to it as the arm can go.
    """
    entities = group.scene.entities
    parts = sorted(group.scene.subtree(exert.target.id))
    joints = {f"joint/{joint.name}": (name, joint) for name in parts for joint in entities[name].joints}
    claims = (_as_position(group, claim) for claim in exert.effect_goal.find(Property))
    wanted = next((claim for claim in claims if claim.key in joints), None)
    if wanted is None:
        return None
    entity, joint = joints[wanted.key]
    low = wanted.minimum
    high = wanted.maximum
    now = group.state.scene_joints[joint.name]
    if isinstance(wanted.value, Quantity):
        return Stroke(entity, joint, float(wanted.value))
    if (low is None or low <= now) and (high is None or now <= high):
        return Stroke(entity, joint, now)
    rising = bool(low is not None and now < low)
    sign, near, far = (1, low, high) if rising else (-1, high, low)
    assert near is not None
    stop = joint.limits[rising] if joint.limits else sign * np.inf
    room = sign * (stop - near)  # between the nearer bound and the stop
    if far is None:
        return Stroke(entity, joint, near + sign * min(PAST[joint.kind], room / 2))
    if room >= 0 and sign * (far - stop) > NEAR[joint.kind]:
        enough = near + sign * min(PAST[joint.kind] / 4, room / 2)
        if sign == JointRange(entities[entity], joint).sign:
            return Stroke(entity, joint, stop, enough)
        if joint.coasts and group.load:  # pressed into its stop, it would rebound as the hand lets go
            room /= 2
        # Where the range runs on past shut, the part meets its housing first, and should do so slowly.
        return Stroke(entity, joint, near + sign * min(PAST[joint.kind] / 2, room), seats=True)
    return Stroke(entity, joint, near + sign * min(abs(far - near), room) / 2)
