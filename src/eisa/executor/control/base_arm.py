"""Trajectories in which a base on two wheels rolls along as one more joint of its arm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.planning.group import GroupState
from eisa.retarget import time_scale
from eisa.retarget.action import MotionBounds
from eisa.retarget.time_parameterization import JointLimits, Trajectory

FASTEST_ROLL_M_S = 0.06  # so that it stops as soon as the arm does


@dataclass(frozen=True, eq=False)
class BaseArmTrajectory(Trajectory):
    """The arm's own trajectory, and for each of its rows how far the base has rolled from the `anchor`."""

    anchor: Transform
    rolls_m: Array

    @classmethod
    def timed(
        cls, group: GroupState, path: Array, tools: Sequence[Transform], bounds: MotionBounds, period_s: float
    ) -> "BaseArmTrajectory":
        """Times a path whose first column is the roll, within the limits of both the base and the arm."""
        base = group.scene.assembly.base
        arm = group.limb.manipulator.arm
        assert base and group.anchor
        speeds = (min(FASTEST_ROLL_M_S, base.chassis.max_speed_m_s), *arm.max_joint_speed)
        accelerations = (base.chassis.max_acceleration_m_s2, *arm.joint_accelerations)
        whole = time_scale(path, tools, JointLimits(speeds, accelerations, arm.max_joint_jerk), bounds, period_s)
        tables = (whole.positions, whole.velocities, whole.speeds, whole.accelerations, whole.limits)
        positions, velocities, rates, surges, most = (each[:, 1:] for each in tables)
        return cls(period_s, positions, velocities, rates, surges, most, group.anchor, whole.positions[:, 0])

    @property
    def forward(self) -> Array:
        """The direction of the roll, in the world."""
        return self.anchor.rotation[:, 0]

    def roll_m(self, row: float) -> float:
        """How far the base has rolled at a row, or between two."""
        return float(np.interp(row, np.arange(len(self.rolls_m)), self.rolls_m))


def postures(trajectory: Trajectory) -> Array:
    """A trajectory's joint positions as its plan had them: each begins with the roll, if there is one."""
    if isinstance(trajectory, BaseArmTrajectory):
        return np.column_stack([trajectory.rolls_m, trajectory.positions])
    return trajectory.positions
