"""Times a path, from rest to rest, within limits of speed, acceleration and jerk. The path's shape is untouched."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from scipy.interpolate import CubicSpline, PPoly

from eisa.geometry.transform import Array, Transform, turn_between
from eisa.isa.errors import Code, Failure
from eisa.retarget.action import MotionBounds

# Of each limit of speed, acceleration and jerk. The rest is kept for tracking error, and for a stop at any moment.
SHARES = np.array([0.93, 0.6, 0.45])[:, None]
STATIONS = 80
FEW_POINTS = 60
SLOWEST = 1e-4
MOST_EXCESS = 1.02
FULL_PACE = (1.0, 1.0, 1.0)


class Drives(Protocol):
    """The limits of an arm's joints, or of a base's motions."""

    @property
    def max_joint_speed(self) -> tuple[float, ...]:
        """The top speed of each."""

    @property
    def joint_accelerations(self) -> tuple[float, ...]:
        """The top acceleration of each."""

    @property
    def max_joint_jerk(self) -> float:
        """The top jerk of all."""


class JointLimits(NamedTuple):
    """The `Drives` of something that is timed like an arm, such as a base."""

    max_joint_speed: tuple[float, ...]
    joint_accelerations: tuple[float, ...]
    max_joint_jerk: float


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Joint positions and velocities, a row each period.

    `speeds` and `accelerations` are magnitudes: of each joint, and then of the tool's travel and turn. `limits` has
    a row each for their speed, acceleration and jerk.
    """

    period_s: float
    positions: Array
    velocities: Array
    speeds: Array
    accelerations: Array
    limits: Array

    @property
    def duration_s(self) -> float:
        """How long it takes at full rate."""
        return (len(self.positions) - 1) * self.period_s


def time_scale(
    path: Array,
    tools: Sequence[Transform],
    arm: Drives,
    bounds: MotionBounds,
    period_s: float,
    pace: tuple[float, float, float] = FULL_PACE,
) -> Trajectory:
    """Times a path of evenly spaced joint positions, a row each. `tools` has the tool's pose at each.

    A `pace` below 1 takes only that share of the speed, the acceleration and the jerk that it might.
    """
    joints = path.shape[1]
    limits = channel_limits(arm, bounds)
    if np.ptp(path, axis=0).max() < 1e-9:
        rest = np.zeros((1, joints + 2))
        return Trajectory(period_s, path[-1:], rest[:, :joints], rest, rest, limits)
    if limits.min() < SLOWEST:
        raise Failure(
            Code.PARAMETER, f"a limit of {limits.min():g} leaves a move no way to end; the least is {SLOWEST:g}"
        )
    allowed = limits * SHARES * np.array(pace)[:, None]
    planned = allowed.copy()
    channels = channels_of(path, tools)
    basis = _splines(len(path)) if len(path) <= FEW_POINTS else None
    curve = PPoly.construct_fast(basis.c @ channels, basis.x) if basis else CubicSpline(_evenly(len(path)), channels)
    stations = _evenly(max(STATIONS, 2 * len(path)))
    slopes = _sizes(curve(stations, 1))
    # Under a low limit of jerk, a short move is over, or up to speed, before it could accelerate in full.
    reachable = np.minimum(np.sqrt(planned[0] * planned[2]), np.cbrt(slopes.mean(axis=0) * planned[2] ** 2 / 2))
    planned[1] = np.minimum(planned[1], reachable)
    progress, bare_s = _fastest(stations, slopes, _sizes(curve(stations, 2)), planned)

    # Averaging the progress over a window bounds the jerk, even where acceleration flips from one limit to the other.
    peak = np.minimum(slopes.max(axis=0) * np.abs(progress.c[0]).max() * 2, planned[1])
    window_s = max(float((2 * peak / planned[2]).max()), 2 * period_s)
    area = progress.antiderivative()
    stretch = 1.0
    while True:
        steps = math.ceil((bare_s + window_s) * stretch / period_s)
        times = _evenly(steps + 1) * (bare_s + window_s)
        samples = curve(((area(times) - area(times - window_s)) / window_s).clip(0, 1))
        padded = np.concatenate([samples[:1], samples[:1], samples, samples[-1:], samples[-1:]])
        used = rates_of(padded, period_s)
        if (excess := excess_of(used, allowed)) <= MOST_EXCESS:
            break
        stretch *= excess
    velocities = (padded[3:-1] - padded[1:-3])[:, :joints] / (2 * period_s)
    velocities[[0, -1]] = 0
    return Trajectory(period_s, samples[:, :joints], velocities, used[0][2:-1], used[1][1:-1], limits)


def channels_of(path: Array, tools: Sequence[Transform]) -> Array:
    """For each row of a path: the joint positions, the tool's position, and its turn so far."""
    turns = [turn_between(a.rotation, b.rotation) for a, b in zip([tools[0], *tools], tools, strict=False)]
    return np.hstack([path, [tool.position for tool in tools], np.cumsum(turns, axis=0)])


def rates_of(channels: Array, period_s: float) -> list[Array]:
    """The magnitudes of speed, acceleration and jerk, by finite differences of rows that are a period apart."""
    return [_sizes(np.diff(channels, order, axis=0)) / period_s**order for order in (1, 2, 3)]


def excess_of(rates: list[Array], limits: Array) -> float:
    """The factor by which time must be stretched, for these speeds, accelerations and jerks to keep their limits."""
    return float(max((size / limits[k]).max() ** (1 / (k + 1)) for k, size in enumerate(rates)))


def _sizes(rows: Array) -> Array:
    """The magnitude of each joint's channel, and then of the tool's travel and turn."""
    return np.asarray(np.sqrt(np.square(rows).dot(_groups(rows.shape[1] - 6))) + 1e-12)


@cache
def _groups(joints: int) -> Array:
    return np.eye(joints + 2).repeat([1] * joints + [3, 3], axis=0)


def _evenly(count: int) -> Array:
    return np.arange(count) / (count - 1)


@cache
def _splines(count: int) -> CubicSpline:
    """A spline through each point alone. Any other is a sum of these, which is far quicker than to fit it."""
    return CubicSpline(_evenly(count), np.eye(count))


def channel_limits(arm: Drives, bounds: MotionBounds) -> Array:
    """Rows of speed, acceleration and jerk limits: for each joint, and then for the tool's travel and turn."""
    joints = len(arm.max_joint_speed)
    return np.array([
        [*arm.max_joint_speed, bounds.v_max, bounds.w_max],
        [*arm.joint_accelerations, bounds.a_max, bounds.alpha_max],
        [*[arm.max_joint_jerk] * joints, bounds.j_max, math.inf],
    ])  # fmt: skip


def _fastest(stations: Array, slopes: Array, bends: Array, limits: Array) -> tuple[PPoly, float]:
    """Progress from 0 to 1 over time, as fast as speed and acceleration allow, and how long that takes."""
    step = float(stations[1])
    turning = (limits[1] / bends).min(axis=1)  # the squared rate at which the bend alone takes all the acceleration
    squares = np.minimum((limits[0] / slopes).min(axis=1) ** 2, 0.8 * turning).tolist()
    thrust = (limits[1] / slopes).min(axis=1)
    gains = (2 * step * np.minimum(thrust[1:], thrust[:-1])).tolist()
    turning = turning.tolist()
    squares[0] = squares[-1] = 0
    last = len(squares) - 1
    for order, pushes in ((range(last + 1), gains), (range(last, -1, -1), gains[::-1])):
        for (here, there), gain in zip(pairwise(order), pushes, strict=True):
            if (square := squares[here] + gain * (1 - squares[here] / turning[here])) < squares[there]:
                squares[there] = square
    rates = np.sqrt(squares)
    spans = 2 * step / (rates[1:] + rates[:-1])
    times = np.concatenate([[0], np.cumsum(spans)])
    pieces = np.array([np.diff(rates) / spans / 2, rates[:-1], stations[:-1]])
    still = np.hstack([[[0], [0], [0]], pieces, [[0], [0], [1]]])
    return PPoly.construct_fast(still, np.concatenate([[-1], times, [times[-1] + 1]])), float(times[-1])
