"""What an EXERT's parameters come to in one situation."""

import numpy as np

from eisa.executor.judging.properties import JOINT
from eisa.executor.opcodes.base import frames_of
from eisa.geometry.transform import Array, norm
from eisa.isa.parameters import Exert
from eisa.isa.predicates import Property
from eisa.isa.quantities import Quantity
from eisa.motion.mechanisms import Stroke, grip_point
from eisa.motion.stance import Stance

PAST = {"slide": 0.004, "hinge": 0.04}  # how far beyond a lone bound to aim


def direction_of(stance: Stance, exert: Exert) -> Array:
    direction = frames_of(stance).frame(exert.wrench_goal.frame).rotation @ np.array(exert.wrench_goal.direction)
    return np.asarray(direction / norm(direction))


def aim_point(stance: Stance, exert: Exert, entity: str) -> Array:
    return (
        frames_of(stance).zone(exert.contact_region).pose.position
        if exert.contact_region
        else grip_point(stance, entity)
    )


def stroke_of(stance: Stance, exert: Exert) -> Stroke | None:
    """The joint of the target that the effect is about, and a position of it well within the effect's bounds."""
    cell = stance.cell
    joints = {
        JOINT + joint.name: (name, joint)
        for name in sorted(cell.family(exert.target.id))
        for joint in cell.entities[name].joints
    }
    wanted = next((each for each in exert.effect_goal.find(Property) if each.key in joints), None)
    if wanted is None:
        return None
    (entity, joint), low, high = joints[wanted.key], wanted.minimum, wanted.maximum
    now, limits = stance.situation.scene_joints[joint.name], joint.limits or (-np.inf, np.inf)
    if isinstance(wanted.value, Quantity):
        to = float(wanted.value)
    elif low is not None and high is not None:
        to = now if low <= now <= high else (max(low, limits[0]) + min(high, limits[1])) / 2
    elif low is not None:
        to = max(now, (low + min(limits[1], low + 2 * PAST[joint.kind])) / 2)
    else:
        assert high is not None
        to = min(now, (high + max(limits[0], high - 2 * PAST[joint.kind])) / 2)
    return Stroke(entity, joint, to)
