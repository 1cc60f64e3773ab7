"""Times a base's path, so that each tool keeps to its limits on the way, with any sway of the gait on top."""

import math
from dataclasses import dataclass

import numpy as np

from eisa.executor.control.mobile_base import base_limits
from eisa.executor.safety.sway import spare_bounds, spare_speeds
from eisa.geometry.transform import Array, Transform, norm
from eisa.hardware.joint_group import AS_JOINTS
from eisa.isa.safety import KinematicLimits
from eisa.model.mobile_base import standing
from eisa.planning.base.ground import Ground
from eisa.retarget import time_scale
from eisa.retarget.action import MotionBounds
from eisa.retarget.time_parameterization import JointLimits, Trajectory
from eisa.robots.mobile_base import MobileBase

STATIONS = 12  # the least number of poses by which a path is timed
APART_S = 0.25  # between those of a walk
FINE_M = 0.02
CLOCK_M_S = 0.01  # the scale of a walk's clock, so small that the joints' limit of jerk never binds it
RAMP_S = 0.2  # the least in which a walk gets up to speed
BRAKING = 1.6  # lets a controlled stop take all that the walk leaves of the base's acceleration, as it must close too
UNBOUNDED = 1e6


@dataclass(frozen=True)
class BaseTiming:
    """How one NAVIGATE is timed. `tools` are in the base's frame, and `limits` are the envelope's."""

    chassis: MobileBase
    tools: list[Transform]
    limits: KinematicLimits
    ground: Ground | None
    period_s: float

    def trajectory(self, way: Array, bounds: MotionBounds) -> Trajectory:
        """From rest to rest through these poses. Wheels take only two."""
        if self.chassis.legs:
            return self._walk(way, bounds)
        here, there = way
        sides_m = np.abs(there - here)[:2]
        limits = base_limits(self.chassis, sides_m.max() / norm(sides_m) if sides_m.any() else 1)
        path = np.linspace(here, there, STATIONS)
        return self._slowest(path, path * AS_JOINTS, limits, bounds)

    def _slowest(self, path: Array, joints: Array, limits: JointLimits, bounds: MotionBounds) -> Trajectory:
        tracks = ([standing(pose, 0) @ tool for pose in path] for tool in self.tools)
        timed = (time_scale(joints, track, limits, bounds, self.period_s) for track in tracks)
        return max(timed, key=lambda each: each.duration_s)

    def _walk(self, way: Array, bounds: MotionBounds) -> Trajectory:
        """A walk's top speed depends on its direction. So one more joint holds the time that it takes at that speed."""
        lengths_m = np.linalg.norm(np.diff(way * AS_JOINTS, axis=0), axis=1)
        fine = _resampled(way, np.append(0, lengths_m.cumsum()), FINE_M)
        clock_s = np.append(0, self._least_times_s(fine).cumsum())
        path = _resampled(fine, clock_s, APART_S)
        joints = np.column_stack([path * AS_JOINTS, np.linspace(0, clock_s[-1] * CLOCK_M_S, len(path))])
        speeds, accelerations, jerk = base_limits(self.chassis)
        limits = JointLimits((*speeds, CLOCK_M_S), (*accelerations, CLOCK_M_S / RAMP_S), jerk)
        walking = self.chassis.walking
        sway = walking.step_sway if self.ground and self.ground.crosses(way) else walking.sway
        whole = self._slowest(path, joints, limits, spare_bounds(bounds, self.limits, sway))
        whole.limits[1:, :3] *= BRAKING
        tables = (whole.positions, whole.velocities, whole.speeds, whole.accelerations, whole.limits)
        return Trajectory(self.period_s, *(np.delete(table, 3, axis=1) for table in tables))

    def _least_times_s(self, path: Array) -> Array:
        """For each stretch between two poses, by the gait's speeds and by what its sway leaves of each tool's."""
        chassis = self.chassis
        walking = chassis.walking
        x, y, turn = np.diff(path, axis=0).T
        headings = path[:-1, 2] + turn / 2
        forward = x * np.cos(headings) + y * np.sin(headings)
        left = y * np.cos(headings) - x * np.sin(headings)
        astride = self.ground.astride(path[1:]) if self.ground else np.zeros(len(turn), bool)
        top_m_s = np.where(astride, min(walking.step_speed_m_s, chassis.max_speed_m_s), chassis.max_speed_m_s)
        shares = [forward / top_m_s, left / walking.side_speed_m_s, turn / chassis.max_turn_rad_s]
        times_s = [np.linalg.norm(shares, axis=0)]
        most_m_s = self.limits.max_speed or UNBOUNDED
        for ahead_m, beside_m, _ in (tool.position for tool in self.tools):
            shifts = np.column_stack([forward - turn * beside_m, left + turn * ahead_m])
            speeds = spare_speeds(shifts, most_m_s, walking.sway)
            if astride.any():
                speeds[astride] = spare_speeds(shifts[astride], most_m_s, walking.step_sway)
            times_s.append(np.linalg.norm(shifts, axis=1) / speeds)
        return np.asarray(np.max(times_s, axis=0))


def _resampled(path: Array, marks: Array, apart: float) -> Array:
    """The path at evenly spaced marks, given the mark of each of its rows."""
    even = np.linspace(0, marks[-1], max(STATIONS, math.ceil(marks[-1] / apart) + 1))
    return np.column_stack([np.interp(even, marks, column) for column in path.T])
