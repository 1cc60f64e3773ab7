"""Steers a mobile base along what its pilot plays. To the pilot it is three joints: x, y, and its heading."""

import math

import numpy as np

from eisa.executor.control.joint_trajectory import STANDING, JointTrajectoryController
from eisa.geometry.transform import Array, Transform
from eisa.hardware.base_limits import TURN_M
from eisa.hardware.protocol import GripCommand, Twist
from eisa.model.mobile_base import planar
from eisa.planning.base.footprint import turn_rad
from eisa.retarget.action import MotionBounds
from eisa.retarget.time_parameterization import JointLimits, channel_limits
from eisa.robots.mobile_base import MobileBase

AS_JOINTS = np.array([1, 1, TURN_M])  # so that all three are in metres, and share their limits
GAIN = 4.0  # a second
CROSS_GAIN = 12.0  # radians a metre off the line, for each metre that it goes


def base_limits(chassis: MobileBase, share: float = 1) -> JointLimits:
    """`share` is that of a run's length which its longer side has."""
    speed = chassis.max_speed_m_s * share
    acceleration = chassis.max_acceleration_m_s2 * share
    return JointLimits((speed, speed, chassis.max_turn_rad_s * TURN_M), (acceleration,) * 3, 6 * acceleration)


class BaseController(JointTrajectoryController):
    """While `trimming`, it goes on closing the last of the error after a trajectory has ended."""

    def __init__(self, position: Array, chassis: MobileBase, bounds: MotionBounds, period_s: float) -> None:
        no_jaws = GripCommand(math.inf, 0)
        super().__init__(position, no_jaws, period_s, channel_limits(base_limits(chassis), bounds))
        self._chassis = chassis
        self.trimming = False
        self._escorting = False

    def rest_at(self, position: Array) -> None:
        super().rest_at(position)
        self.trimming = False

    def error(self, joints: Array) -> Array:
        """The shorter way round."""
        return np.array(
            [*(self.position - joints)[:2], turn_rad(joints[2] / TURN_M, self.position[2] / TURN_M) * TURN_M]
        )

    def offset(self, joints: Array) -> Array:
        """That error as forward, left and turn."""
        return _own(self.error(joints) / AS_JOINTS, joints[2] / TURN_M)

    def twist(self, joints: Array) -> Twist | None:
        """None at rest, where the base's own drives hold it."""
        if not (self.playing or self.trimming):
            return None
        return self._steer(self.offset(joints), self.command().velocity, joints)

    def escort(self, pose: Transform | None, joints: Array) -> Twist | None:
        """To where an arm's pilot wants the base at the end of this period. None while that is where it was."""
        was_escorting = self._escorting
        self._escorting = pose is not None
        if pose is None:
            return None
        before = self.position
        error = self.offset(joints)
        self.rest_at(planar(pose) * AS_JOINTS)
        velocity = self.error(before) / self._period_s
        return self._steer(error, velocity, joints) if was_escorting and np.abs(velocity).max() > STANDING else None

    def _steer(self, error: Array, velocity: Array, joints: Array) -> Twist:
        chassis = self._chassis
        forward, left, turn = _own(velocity / AS_JOINTS, joints[2] / TURN_M) + GAIN * error
        if not chassis.holonomic:
            left = 0.0
            turn = turn + CROSS_GAIN * forward * error[1] * GAIN
        slowed = min(1, chassis.max_speed_m_s / max(math.hypot(forward, left), 1e-9))
        turn = min(max(turn, -chassis.max_turn_rad_s), chassis.max_turn_rad_s)
        return Twist(float(forward * slowed), float(left * slowed), float(turn))


def _own(world: Array, heading: float) -> Array:
    cos = math.cos(heading)
    sin = math.sin(heading)
    return np.array([cos * world[0] + sin * world[1], cos * world[1] - sin * world[0], world[2]])
