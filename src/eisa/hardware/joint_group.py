"""Joint groups: the joints that are planned and commanded together, as a driver reports them."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.base_limits import TURN_M
from eisa.hardware.protocol import Proprioception
from eisa.isa.references import BOTH_HANDS
from eisa.model.assembly import Assembly, Limb
from eisa.model.mobile_base import Base, planar
from eisa.robots.torso import TORSO

AS_JOINTS = np.array([1, 1, TURN_M])  # scales a base's x, y and heading into meters, so that they share their limits


class JointGroup(Protocol):
    """The configuration space of an arm or a mobile base."""

    def positions(self, seen: Proprioception) -> Array:
        """Its measured joint positions."""

    def difference(self, goal: Array, start: Array) -> Array:
        """The shortest motion from `start` to `goal`."""

    def at_rest(self, before: Proprioception, now: Proprioception, period_s: float) -> bool:
        """Whether it stood still between two readings, within the tolerances of the robot's file."""


class ArmGroup(JointGroup):
    """The joints of an arm's control part."""

    def __init__(self, limb: Limb) -> None:
        self._part = limb.manipulator.arm_part
        self._rest_speed = limb.manipulator.arm.tolerances.rest_speed

    def positions(self, seen: Proprioception) -> Array:
        return seen.joints[self._part].position

    def difference(self, goal: Array, start: Array) -> Array:
        return goal - start

    def at_rest(self, before: Proprioception, now: Proprioception, period_s: float) -> bool:
        parts = (self._part, TORSO) if TORSO in now.joints else (self._part,)  # which carries it
        moves = (np.abs(now.joints[part].position - before.joints[part].position).max() for part in parts)
        return bool(max(moves) < self._rest_speed * period_s)


class PairGroup(JointGroup):
    """The joints of one arm, and then those of another."""

    def __init__(self, *arms: JointGroup) -> None:
        self._arms = arms

    def positions(self, seen: Proprioception) -> Array:
        return np.concatenate([arm.positions(seen) for arm in self._arms])

    def difference(self, goal: Array, start: Array) -> Array:
        return goal - start

    def at_rest(self, before: Proprioception, now: Proprioception, period_s: float) -> bool:
        return all(arm.at_rest(before, now, period_s) for arm in self._arms)


class BaseGroup(JointGroup):
    """A mobile base as three virtual joints: x, y and heading, scaled by `AS_JOINTS`."""

    def __init__(self, base: Base) -> None:
        self._mount = base.mount
        self._tolerances = base.chassis.tolerances

    def positions(self, seen: Proprioception) -> Array:
        return np.asarray(planar(self._pose(seen)) * AS_JOINTS)

    def difference(self, goal: Array, start: Array) -> Array:
        turn_rad = (goal[2] / TURN_M - start[2] / TURN_M + np.pi) % (2 * np.pi) - np.pi
        return np.array([*(goal - start)[:2], turn_rad * TURN_M])

    def at_rest(self, before: Proprioception, now: Proprioception, period_s: float) -> bool:
        if now.stance and now.stance.stepping:
            return False
        start = self._pose(before)
        end = self._pose(now)
        moved = end.distance_to(start) > self._tolerances.rest_speed_m_s * period_s
        return not moved and end.angle_to(start) <= self._tolerances.rest_turn_rad_s * period_s

    def _pose(self, seen: Proprioception) -> Transform:
        return seen.base or self._mount


def joint_groups(assembly: Assembly) -> Mapping[str, JointGroup]:
    """A robot's groups by resource: its arms, its base, and two arms that can work as one."""
    groups: dict[str, JointGroup] = {resource: ArmGroup(limb) for resource, limb in assembly.limbs.items()}
    if assembly.base and assembly.robot.base:
        groups[assembly.robot.base] = BaseGroup(assembly.base)
    if pair := assembly.robot.pair:
        groups[BOTH_HANDS] = PairGroup(*(groups[arm] for arm in pair))
    return groups
