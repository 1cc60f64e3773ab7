"""The way into a configuration that a robot publishes."""

import math
from collections.abc import Iterator

import numpy as np

from eisa.executor.manoeuvre import Manoeuvre
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import PoseIn
from eisa.isa.references import END_EFFECTOR, ResourceSelector
from eisa.isa.spatial import WORLD, Placement, PoseSE3, Position
from eisa.motion.situation import Load
from eisa.motion.stance import Stance


def assume(stance: Stance, name: str) -> Manoeuvre:
    """With a load it is the nearest posture in which that stays as it stood."""
    published = np.array(stance.cell.assembly.robot.body.postures[name][stance.limb.manipulator.arm_part])
    space, hit = stance.space().excusing(stance.joints), None
    for posture in _upright(stance, published, stance.load) if stance.load else [published]:
        if not (hit := space.hit(posture)):
            return _into(stance, posture)
    if hit:
        raise hit.failure(Code.GOAL_IN_COLLISION, f"in the configuration {name!r}")
    raise Failure(Code.OUT_OF_REACH, f"no posture near {name!r} keeps the load upright")


def _upright(stance: Stance, posture: Array, load: Load) -> Iterator[Array]:
    """With the last joint turned too, since something long may fit only one way round."""
    for turn_rad in (0, math.pi / 2, -math.pi / 2):
        turned = np.clip([*posture[:-1], posture[-1] + turn_rad], stance.arm.lower, stance.arm.upper)
        if (levelled := stance.arm.levelled(turned, load.grip.rotation @ load.rest_rotation[2])) is not None:
            yield levelled


def _into(stance: Stance, posture: Array) -> Manoeuvre:
    after = stance.at(posture)
    value = Placement(position=Position.of(after.tool.position), quaternion_xyzw=after.tool.quaternion_xyzw.tolist())
    there = PoseIn(
        subject=ResourceSelector(role=END_EFFECTOR, id=stance.resource), pose=PoseSE3(frame=WORLD, value=value)
    )
    return Manoeuvre(stance.travel(posture), after, there)
