"""Plays trajectories on one arm. It slows and stops by changing the rate of play, so the arm never leaves its path."""

import math

import numpy as np
import ruckig

from eisa.executor.control.base_arm import BaseArmTrajectory
from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import GripCommand, JointCommand
from eisa.model.mobile_base import rolled
from eisa.retarget.time_parameterization import SHARES, Trajectory

STANDING = 1e-9
PROTECTIVE = 3.0  # turns the spare share of a limit into most of it
SPARE_ACCELERATION = 0.85 - SHARES[1, 0]
SPARE_JERK = (0.85 - SHARES[2, 0]) / 2


class JointTrajectoryController:
    """`brakes` caps the rate for each reason to slow down: 1 is full speed, and 0 standing still.

    `speed_cap` lowers the rate until the tool's `top_speed` on this trajectory is within it.
    `give` is how far force control has moved the tool off its path, `giving` how fast, and `trim` that in joints.
    While it is `assisted`, the base rolls along, and takes the share of the give that is along its wheels.
    A `protective` stop brakes as hard as `hard_limits` allow, and no longer minds the trajectory's own.
    """

    def __init__(self, position: Array, grip: GripCommand, period_s: float, hard_limits: Array) -> None:
        self._nominal = position
        self.grip = grip
        self._hard_limits = hard_limits
        self.give = np.zeros(3)
        self.giving = np.zeros(3)
        self.trim = np.zeros_like(position)
        self.brakes: dict[str, float] = {}
        self.speed_cap = math.inf
        self.top_speed = STANDING
        self.protective = self.jaws_moving = False
        self.frozen_gap_m: float | None = None  # where jaws that were on the move are being held
        self._period_s = period_s
        self._velocity = np.zeros_like(position)
        self.heading = self._velocity  # of its last motion
        self._trajectory: Trajectory | None = None
        self.assisted: BaseArmTrajectory | None = None
        self._index = 0.0
        self._rate = 1.0
        self._rate_change = 0.0

    @property
    def position(self) -> Array:
        return self._nominal + self.trim

    @property
    def velocity(self) -> Array:
        return self._velocity

    @property
    def row(self) -> int:
        """Of the trajectory."""
        return int(self._index)

    @property
    def at_full_rate(self) -> bool:
        return self._rate == self.wanted_rate == 1

    @property
    def jaws(self) -> GripCommand:
        return self.grip if self.frozen_gap_m is None else self.grip._replace(gap_m=max(self.frozen_gap_m, 1e-4))

    @property
    def wanted_rate(self) -> float:
        return min(1.0, self.speed_cap / self.top_speed, *self.brakes.values())

    @property
    def playing(self) -> bool:
        return self._trajectory is not None

    @property
    def still(self) -> bool:
        return not any(self._velocity.tolist()) and (not self.playing or self._rate == self.wanted_rate == 0)

    @property
    def progress(self) -> float:
        return self._index / max(1, len(self._trajectory.positions) - 1) if self._trajectory else 1.0

    @property
    def base_give(self) -> Array:
        return self.assisted.forward * (self.give @ self.assisted.forward) if self.assisted else np.zeros(3)

    def base_pose(self, rows_on: int = 0) -> Transform | None:
        """Where an assisting base should be, now or further on."""
        if (path := self.assisted) is None:
            return None
        return rolled(path.anchor, path.roll_m(self._index + rows_on)).shifted(self.base_give)

    def error(self, joints: Array) -> Array:
        """From where the joints are to where they should be."""
        return self.position - joints

    def ahead(self) -> Array:
        """The joint positions still to come."""
        return self._trajectory.positions[int(self._index) :] if self._trajectory else self.position[None]

    def rest_at(self, position: Array) -> None:
        """Gives up the trajectory, because the arm is elsewhere."""
        self._nominal = position - self.trim
        self._velocity = np.zeros_like(position)
        self.drop()

    def play(self, trajectory: Trajectory) -> None:
        self._trajectory = trajectory
        self._index = 0.0
        self.assisted = trajectory if isinstance(trajectory, BaseArmTrajectory) else None
        self.top_speed = max(STANDING, float(trajectory.speeds[:, -2].max()))
        self._rate = self.wanted_rate
        self._rate_change = 0.0

    def drop(self) -> None:
        """Forgets the trajectory, once the arm is still."""
        assert not self._velocity.any()
        self._trajectory = None
        self.assisted = None
        self.protective = False
        self._nominal = self.position
        self.trim = np.zeros_like(self.trim)
        self.give = self.giving = np.zeros(3)
        self.brakes.pop("effort", None)

    def command(self) -> JointCommand:
        trajectory = self._trajectory
        if trajectory is None:
            return JointCommand(self.position, self._velocity)
        self._index += 1 if self.at_full_rate else self._throttled(trajectory)
        self.heading = self._velocity if any(self._velocity.tolist()) else self.heading
        row = int(self._index)
        t = self._index % 1
        positions = trajectory.positions
        velocities = trajectory.velocities
        if row >= len(positions) - 1:
            self._nominal = positions[-1]
            self._velocity = velocities[-1]
            self._trajectory = None
        elif not t:
            self._nominal = positions[row]
            self._velocity = velocities[row] * self._rate
        else:
            rise = positions[row + 1] - positions[row]
            (before, after) = velocities[row : row + 2] * self._period_s
            square = 3 * rise - 2 * before - after
            cube = before + after - 2 * rise
            self._nominal = positions[row] + t * (before + t * (square + t * cube))
            self._velocity = (before + t * (2 * square + 3 * t * cube)) * self._rate / self._period_s
        return JointCommand(self.position, self._velocity)

    def _throttled(self, trajectory: Trajectory) -> float:
        """Takes the rate one period toward the wanted one, within what the trajectory leaves of each limit."""
        if self._rate == self.wanted_rate and not self._rate_change:
            return self._rate
        _, acceleration, jerk = self._hard_limits * PROTECTIVE if self.protective else trajectory.limits
        speeds, surges = (
            each[int(self._index) :].max(axis=0) + 1e-6 for each in (trajectory.speeds, trajectory.accelerations)
        )
        wish = ruckig.InputParameter(1)
        answer = ruckig.Trajectory(1)
        wish.control_interface = ruckig.ControlInterface.Velocity
        wish.current_position = [0.0]
        wish.current_velocity = [self._rate]
        wish.current_acceleration = [self._rate_change]
        wish.target_velocity = [self.wanted_rate]
        wish.max_acceleration = [min(*(SPARE_ACCELERATION * acceleration / speeds), *(SPARE_JERK / 3 * jerk / surges))]
        wish.max_jerk = [min(SPARE_JERK * jerk / speeds)]
        ruckig.Ruckig(1).calculate(wish, answer)
        (played_s,), (rate,), (self._rate_change,) = answer.at_time(self._period_s)
        self._rate = min(max(rate, 0.0), 1.0)
        if answer.duration <= self._period_s:
            self._rate = self.wanted_rate
            self._rate_change = 0.0
            self.protective = False
        return max(float(played_s), 0.0) / self._period_s
