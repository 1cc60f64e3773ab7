"""Blends two trajectories by superposition: the second begins while the first still slows down, so the corner is cut.

Each stays a whole move from rest to rest. If the second is never played, the first ends at its goal as it would have.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.retarget.time_parameterization import MOST_EXCESS, SHARES, Trajectory, channels_of, excess_of, rates_of

MARGIN_ROWS = 2  # on each side of an overlap, from which its jerk is found


@dataclass(frozen=True, eq=False)
class BlendedTrajectory(Trajectory):
    """A trajectory whose first `overlap` periods are also the last of the one before.

    `later` is the same move for an arm that has missed that start: with a shorter overlap, or from rest.
    """

    overlap: int
    later: Trajectory


def superpose(
    first: Trajectory, second: Trajectory, overlap: int, tool_at: Callable[[Array], Transform]
) -> BlendedTrajectory | None:
    """The second trajectory with the end of the first added, or None if the sum breaks a limit of either.

    The sum gets no larger share of a limit than any trajectory does, so the arm can still stop at any moment.
    """
    shared = overlap + 1
    positions = second.positions.copy()
    positions[:shared] += first.positions[-shared:] - first.positions[-1]
    velocities = second.velocities.copy()
    velocities[:shared] += first.velocities[-shared:]
    rows = np.vstack([first.positions[-shared - MARGIN_ROWS : -shared], positions[: shared + MARGIN_ROWS]])
    speed, acceleration, jerk = rates_of(channels_of(rows, list(map(tool_at, rows))), second.period_s)
    speed = speed[MARGIN_ROWS:-1]
    acceleration = acceleration[1:-1]
    if excess_of([speed, acceleration, jerk], np.minimum(first.limits, second.limits) * SHARES) > MOST_EXCESS:
        return None
    speeds = np.vstack([speed, second.speeds[shared:]])
    accelerations = np.vstack([acceleration, second.accelerations[shared:]])
    return BlendedTrajectory(
        second.period_s, positions, velocities, speeds, accelerations, second.limits, overlap, second
    )
