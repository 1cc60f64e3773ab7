"""What an EXERT's parameters come to in one situation."""

import numpy as np

from eisa.executor.opcodes.base import frames_of
from eisa.executor.predicates.properties import JOINT
from eisa.geometry.transform import Array, norm
from eisa.isa.articulation import NEAR, JointRange
from eisa.isa.parameters import Exert
from eisa.isa.predicates import Property
from eisa.isa.quantities import Quantity
from eisa.planning.checks.swept_objects import clear_stroke
from eisa.planning.group import GroupState
from eisa.planning.stages.articulation import Stroke, grip_point

PAST = {"slide": 0.004, "hinge": 0.04}  # how far beyond a lone bound to aim


def direction_of(group: GroupState, exert: Exert) -> Array:
    direction = frames_of(group).frame(exert.wrench_goal.frame).rotation @ np.array(exert.wrench_goal.direction)
    return np.asarray(direction / norm(direction))


def aim_point(group: GroupState, exert: Exert, entity: str) -> Array:
    return (
        frames_of(group).zone(exert.contact_region).pose.position if exert.contact_region else grip_point(group, entity)
    )


def stroke_of(group: GroupState, exert: Exert) -> Stroke | None:
    """The stroke that the effect asks for, if it is about a joint. Raises if that would harm something loose."""
    stroke = wanted_stroke(group, exert)
    return stroke and clear_stroke(group, stroke)


def wanted_stroke(group: GroupState, exert: Exert) -> Stroke | None:
    """The joint of the target that the effect is about, and a position of it well within the effect's bounds.

    Bounds that reach well past a stop ask for that stop, or for as near to it as the arm can go.
    """
    scene = group.scene
    joints = {
        JOINT + joint.name: (name, joint)
        for name in sorted(scene.subtree(exert.target.id))
        for joint in scene.entities[name].joints
    }
    wanted = next((each for each in exert.effect_goal.find(Property) if each.key in joints), None)
    if wanted is None:
        return None
    (entity, joint) = joints[wanted.key]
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
        if sign == JointRange(scene.entities[entity], joint).sign:
            return Stroke(entity, joint, stop, enough)
        if joint.coasts and group.load:  # pressed into its stop, it would rebound as the hand lets go
            room /= 2
        # Where the range runs on past shut, the part meets its housing first, and should do so slowly.
        return Stroke(entity, joint, near + sign * min(PAST[joint.kind] / 2, room), seats=True)
    return Stroke(entity, joint, near + sign * min(abs(far - near), room) / 2)
