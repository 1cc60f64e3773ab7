"""Chooses the overlap of two consecutive segments: the longest that keeps each limit and is clear of the scene."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eisa.planning.group import GroupState, PathSegment
from eisa.retarget.blending import MARGIN_ROWS, BlendedTrajectory, superpose
from eisa.retarget.time_parameterization import Trajectory

FREE_PHASES = ("depart", "transit", "approach")
EASE = 0.6  # of its acceleration and jerk, that a segment takes so that the sum of two fits within the limits
SHRINK = 0.75  # of an overlap that does not fit, which is tried next
ROUNDING = 1e-9
TILT_RAD = 0.02  # more than the load has at either end of a blend, or at its corner


def is_free(segment: PathSegment) -> bool:
    """Whether it moves the arm, and is meant to touch nothing."""
    return segment.phase in FREE_PHASES and bool(np.ptp(segment.path, axis=0).any())


def blended(
    group: GroupState, first: Trajectory, second: Trajectory, played: int = 0, *, late: bool = False
) -> Trajectory:
    """The second trajectory, blended into the first if that can be done. The first has `played` so many rows already.

    One that may be `late`, as a plan is that is made outside the tick, also has each shorter blend that fits.
    """
    blends = _blends(group, first, second, played)
    if not late:
        return next(blends, second)
    for blend in reversed(list(blends)):
        second = replace(blend, later=second)
    return second


def _blends(group: GroupState, first: Trajectory, second: Trajectory, played: int) -> Iterator[BlendedTrajectory]:
    """Those that fit, the longest first.

    An overlap takes at most half of each, so an approach ends along its line. No pair comes nearer on it than the
    clearance of a transit, unless it does at the corner or at an end of the blend.
    """
    left = len(first.positions) - 1 - played
    half = min(len(first.positions) - 1, len(second.positions) - 1) // 2
    overlap = min(left, round(half * group.scene.style.blend)) if half > MARGIN_ROWS else 0
    arm = group.arm
    both = np.vstack([first.positions, second.positions])  # a spline may have taken either into a limit's margin
    lower = np.minimum(arm.lower, both.min(axis=0)) - ROUNDING
    upper = np.maximum(arm.upper, both.max(axis=0)) + ROUNDING
    while overlap:
        if candidate := superpose(first, second, overlap, arm.tool):
            path = candidate.positions[: overlap + 1]
            passed = (path[0], first.positions[-1], path[-1])
            checker = group.checker(group.transit_m).allow_contacts_at(*passed).tilting(TILT_RAD, *passed)
            if (path >= lower).all() and (path <= upper).all() and all(map(checker.free, path[1:-1])):
                yield candidate
        overlap = int(overlap * SHRINK)
