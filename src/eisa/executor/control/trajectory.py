"""Plays a trajectory with speed scaling. It slows and stops by the rate of play, so it never leaves the path."""

import math

import numpy as np
import ruckig

from eisa.executor.control.base_arm import BaseArmTrajectory
from eisa.executor.control.controller import Slowdown
from eisa.geometry.transform import Array
from eisa.retarget.blending import BlendedTrajectory
from eisa.retarget.time_parameterization import SHARES, Trajectory

STANDING = 1e-9
PROTECTIVE = 3.0  # turns the spare share of a limit into most of it
SPARE_ACCELERATION = 0.85 - SHARES[1, 0]
SPARE_JERK = (0.85 - SHARES[2, 0]) / 2


class TrajectoryController:
    """What the controllers of all joint groups share. A rate of 1 is full speed, and 0 is standing still.

    A protective stop brakes as hard as `hard_limits` allow, and no longer minds the trajectory's own limits.
    """

    def __init__(self, position: Array, period_s: float, hard_limits: Array) -> None:
        self.velocity = np.zeros_like(position)
        self.heading = self.velocity  # of its last motion
        self.speed_cap = math.inf
        self.top_speed = STANDING  # of the tool, on this trajectory
        self.protective = False
        self.assisted: BaseArmTrajectory | None = None  # the trajectory, if the base rolls along with it
        self.moves_torso = False  # whether the trajectory does
        self._nominal = position
        self._hard_limits = hard_limits
        self._period_s = period_s
        self._slowdowns: dict[Slowdown, float] = {}
        self._trajectory: Trajectory | None = None
        self._index = 0.0
        self._rate = 1.0
        self._rate_change = 0.0

    @property
    def position(self) -> Array:
        """The commanded joint positions."""
        return self._nominal

    @property
    def row(self) -> int:
        """The row of the trajectory that it has reached."""
        return int(self._index)

    @property
    def wanted_rate(self) -> float:
        """The rate that it is heading for: the least that any slowdown or the speed cap allows."""
        return min(1.0, self.speed_cap / self.top_speed, *self._slowdowns.values())

    @property
    def at_full_rate(self) -> bool:
        """Whether nothing slows it."""
        return self._rate == self.wanted_rate == 1

    @property
    def playing(self) -> bool:
        """Whether it has a trajectory that has yet to end."""
        return self._trajectory is not None

    @property
    def trajectory(self) -> Trajectory | None:
        """The trajectory that it plays."""
        return self._trajectory

    @property
    def blending(self) -> bool:
        """Whether it is within the overlap of two trajectories."""
        return isinstance(self._trajectory, BlendedTrajectory) and self.row < self._trajectory.overlap

    @property
    def unhindered(self) -> bool:
        """Whether it plays at full rate, and under no cap that a faster trajectory would break."""
        return self.playing and self.at_full_rate and math.isinf(self.speed_cap)

    def can_blend(self, trajectory: Trajectory) -> bool:
        """Whether this is the period in which an overlap of that trajectory begins, with nothing against it."""
        return isinstance(self._as_of_now(trajectory), BlendedTrajectory)

    def _as_of_now(self, trajectory: Trajectory) -> Trajectory:
        """The form of a trajectory that begins in this period."""
        left = len(self.ahead()) - 1 if self.unhindered else None
        while isinstance(trajectory, BlendedTrajectory) and trajectory.overlap != left:
            trajectory = trajectory.later
        return trajectory

    @property
    def at_rest(self) -> bool:
        """Whether it commands no motion, now or in the next period."""
        return not any(self.velocity.tolist()) and (not self.playing or self._rate == self.wanted_rate == 0)

    @property
    def progress(self) -> float:
        """The share of the trajectory that is played."""
        return self._index / max(1, len(self._trajectory.positions) - 1) if self._trajectory else 1.0

    def ahead(self) -> Array:
        """The joint positions still to come."""
        return self._trajectory.positions[self.row :] if self._trajectory else self.position[None]

    def play(self, trajectory: Trajectory) -> None:
        """Starts a trajectory from its first row: in motion if it `can_blend`, and otherwise from rest."""
        self._trajectory = trajectory = self._as_of_now(trajectory)
        self._index = self._index % 1 if isinstance(trajectory, BlendedTrajectory) else 0.0
        self.assisted = trajectory if isinstance(trajectory, BaseArmTrajectory) else None
        self.top_speed = max(STANDING, float(trajectory.speeds[:, -2].max()))
        self._rate = self.wanted_rate
        self._rate_change = 0.0

    def slow(self, reason: Slowdown, rate: float) -> None:
        """Caps the rate for one reason."""
        self._slowdowns[reason] = rate

    def slowed_by(self, reason: Slowdown) -> bool:
        """Whether this reason caps the rate."""
        return reason in self._slowdowns

    def cap_speed(self, speed_m_s: float) -> None:
        """Lowers the rate until the tool's top speed is within this. Infinity lifts the cap."""
        self.speed_cap = speed_m_s

    def stop(self, reason: Slowdown, *, protective: bool = False) -> None:
        """Brings the rate to zero. It keeps the trajectory, and goes on once the reason is lifted."""
        self.slow(reason, 0)
        if protective:
            self.brake_hard()

    def brake_hard(self) -> None:
        """Makes the slowdown that is under way, or the next one, a protective one."""
        self.protective |= not self.at_rest

    def resume(self, reason: Slowdown) -> None:
        """Lifts one reason to slow down."""
        self._slowdowns.pop(reason, None)

    def reset(self) -> None:
        """Holds its last command, with no trajectory and nothing to slow the next one."""
        self.rest_at(self.position)
        self._slowdowns = {}
        self.speed_cap = math.inf

    def rest_at(self, position: Array) -> None:
        """Gives up the trajectory, and holds this position from now on."""
        self._nominal = position
        self.velocity = np.zeros_like(position)
        self.drop()

    def drop(self) -> None:
        """Forgets the trajectory. Call it only at rest."""
        assert not self.velocity.any()
        self._trajectory = None
        self.assisted = None
        self.moves_torso = False
        self.protective = False
        self.resume(Slowdown.EFFORT)

    def advance(self) -> None:
        """Moves `position` and `velocity` one period along the trajectory, on a cubic between its rows."""
        trajectory = self._trajectory
        if trajectory is None:
            return
        self._index += 1 if self.at_full_rate else self._throttled(trajectory)
        self.heading = self.velocity if any(self.velocity.tolist()) else self.heading
        row = int(self._index)
        t = self._index % 1
        positions = trajectory.positions
        velocities = trajectory.velocities
        if row >= len(positions) - 1:
            self._go(positions[-1], velocities[-1])
            self._trajectory = None
        elif not t:
            self._go(positions[row], velocities[row] * self._rate)
        else:
            rise = positions[row + 1] - positions[row]
            before, after = velocities[row : row + 2] * self._period_s
            square = 3 * rise - 2 * before - after
            cube = before + after - 2 * rise
            velocity = (before + t * (2 * square + 3 * t * cube)) * self._rate / self._period_s
            self._go(positions[row] + t * (before + t * (square + t * cube)), velocity)

    def _go(self, position: Array, velocity: Array) -> None:
        """Takes a point of the trajectory as the command."""
        self._nominal = position
        self.velocity = velocity

    def _throttled(self, trajectory: Trajectory) -> float:
        """Takes the rate one period toward the wanted one, within what the trajectory leaves of each limit."""
        if self._rate == self.wanted_rate and not self._rate_change:
            return self._rate
        hard_limits = self._hard_limits[:, -trajectory.limits.shape[1] :]  # it may leave out a torso's joints
        _, acceleration, jerk = hard_limits * PROTECTIVE if self.protective else trajectory.limits
        speeds = trajectory.speeds[self.row :].max(axis=0) + 1e-6
        surges = trajectory.accelerations[self.row :].max(axis=0) + 1e-6
        request = ruckig.InputParameter(1)
        answer = ruckig.Trajectory(1)
        request.control_interface = ruckig.ControlInterface.Velocity
        request.current_position = [0.0]
        request.current_velocity = [self._rate]
        request.current_acceleration = [self._rate_change]
        request.target_velocity = [self.wanted_rate]
        request.max_acceleration = [
            min(*(SPARE_ACCELERATION * acceleration / speeds), *(SPARE_JERK / 3 * jerk / surges))
        ]
        request.max_jerk = [min(SPARE_JERK * jerk / speeds)]
        ruckig.Ruckig(1).calculate(request, answer)
        (played_s,), (rate,), (self._rate_change,) = answer.at_time(self._period_s)
        self._rate = min(max(rate, 0.0), 1.0)
        if answer.duration <= self._period_s:
            self._rate = self.wanted_rate
            self._rate_change = 0.0
            self.protective = False
        return max(float(played_s), 0.0) / self._period_s
