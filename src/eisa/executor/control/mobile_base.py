"""The controller of a mobile base: steers it along a trajectory of x, y and heading."""

import math
from collections.abc import Sequence

import numpy as np

from eisa.executor.control.controller import Controller
from eisa.executor.control.joint_trajectory import JointTrajectoryController
from eisa.executor.control.trajectory import STANDING, TrajectoryController
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array, Transform, norm
from eisa.hardware.base_limits import TURN_M
from eisa.hardware.joint_group import AS_JOINTS
from eisa.hardware.protocol import Twist
from eisa.isa.errors import Code
from eisa.model.mobile_base import planar
from eisa.retarget.action import MotionBounds
from eisa.retarget.time_parameterization import JointLimits, channel_limits
from eisa.robots.mobile_base import MobileBase

CORRECTING_M_S = 0.05  # the most that feedback asks of legs, which may be busy with their balance
THROWN_M_S = 0.05
STILL_FOLLOWS = (Code.EMERGENCY_STOP, Code.SUPERVISOR)  # the faults under which a gait is known to finish its steps


def base_limits(chassis: MobileBase, share: float = 1) -> JointLimits:
    """A base's limits as those of three joints. `share` is that of a segment's length which its longer side has."""
    speed = chassis.max_speed_m_s * share
    acceleration = chassis.max_acceleration_m_s2 * share
    return JointLimits((speed, speed, chassis.max_turn_rad_s * TURN_M), (acceleration,) * 3, 6 * acceleration)


class BaseController(TrajectoryController, Controller):
    """Commands a twist: the trajectory's velocity, and feedback on the error. At rest the base's own drives hold it.

    While one of its `arms` is assisted, it goes where that arm wants it. So it must be updated after them.
    """

    def __init__(
        self, world: WorldModel, resource: str, bounds: MotionBounds, arms: Sequence[JointTrajectoryController]
    ) -> None:
        assert world.assembly.base
        self._chassis = world.assembly.base.chassis
        self._world = world
        self._resource = resource
        self._arms = arms
        super().__init__(
            world.joints(resource), world.info.period_s, channel_limits(base_limits(self._chassis), bounds)
        )
        self.trimming = False
        self._assisting = False

    @property
    def at_rest(self) -> bool:
        """Whether it commands no motion, and any legs have taken their closing steps."""
        seen = self._world.now
        closing = seen.stance and seen.stance.stepping and (seen.fault is None or seen.fault.code in STILL_FOLLOWS)
        return super().at_rest and not closing

    def is_thrown(self) -> bool:
        """Whether legs are stepping under a trunk that is shoved, or strays from its command by more than sway."""
        now = self._world.now.stance
        before = self._world.past(1).stance
        if not (now and before and now.stepping):
            return False
        if now.shoved:
            return True
        velocity = (now.trunk.position - before.trunk.position)[:2] / self._period_s
        return norm(velocity - self.velocity[:2]) > math.hypot(*self._chassis.walking.sway.speed_m_s[:2]) + THROWN_M_S

    def trim(self, trimming: bool) -> None:
        """Sets whether it goes on closing the last of its error once the trajectory has ended."""
        self.trimming = trimming

    def rest_at(self, position: Array) -> None:
        super().rest_at(position)
        self.trimming = False

    def offset(self, joints: Array) -> Array:
        """From these joint positions to the commanded ones, as forward, left and turn."""
        return _in_base_frame(self._world.groups[self._resource].difference(self.position, joints), joints)

    def update(self) -> Twist | None:
        was_assisting = self._assisting
        wanted = next(filter(None, (arm.base_pose() for arm in self._arms)), None)
        self._assisting = wanted is not None
        if not (wanted or self.playing or self.trimming):
            return None
        if self._chassis.legs and super().at_rest:  # it is paused, and any twist would keep it stepping
            return None
        joints = self._world.joints(self._resource)
        error = self.offset(joints)
        if wanted is None:
            self.advance()
            return self._steer(error, self.velocity, joints)
        velocity = self._go_to(wanted)
        return self._steer(error, velocity, joints) if was_assisting and np.abs(velocity).max() > STANDING else None

    def _go_to(self, pose: Transform) -> Array:
        """Commands this pose for the end of the period, and gives the velocity that gets there."""
        before = self.position
        self.rest_at(planar(pose) * AS_JOINTS)
        return self._world.groups[self._resource].difference(self.position, before) / self._period_s

    def _steer(self, error: Array, velocity: Array, joints: Array) -> Twist:
        chassis = self._chassis
        gain = chassis.steering.gain_per_s
        feedback = gain * error
        if chassis.legs:
            feedback *= CORRECTING_M_S / max(CORRECTING_M_S, norm(feedback * AS_JOINTS))
        forward, left, turn = _in_base_frame(velocity, joints) + feedback
        if not chassis.holonomic:
            left = 0.0
            turn = turn + chassis.steering.cross_track_rad_per_m2 * forward * error[1] * gain
        slowed = min(1, chassis.max_speed_m_s / max(math.hypot(forward, left), 1e-9))
        turn = min(max(turn, -chassis.max_turn_rad_s), chassis.max_turn_rad_s)
        return Twist(float(forward * slowed), float(left * slowed), float(turn))


def _in_base_frame(motion: Array, joints: Array) -> Array:
    x, y, turn = motion / AS_JOINTS
    cos = math.cos(joints[2] / TURN_M)
    sin = math.sin(joints[2] / TURN_M)
    return np.array([cos * x + sin * y, cos * y - sin * x, turn])
