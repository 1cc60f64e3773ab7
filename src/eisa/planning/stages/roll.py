"""Setting a ball or a roller going, toward a backstop or a hole."""

import numpy as np
from scipy.spatial import ConvexHull

from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.pushing.goals import ERROR_M, GoalSpots
from eisa.planning.pushing.room import Mask, RoomMap
from eisa.planning.pushing.slider import Slider
from eisa.planning.stability import rolls_freely
from eisa.planning.stages.push import Push

RUN_UP_M = 0.03  # in which it gets up to the hand's speed
HEAD_ON = 0.6  # the cosine of the most slant at a backstop; with more, it would roll on along that
SLANT_OVER_M = 0.02


class Roll(Push):
    """Pushes what has no rolling friction. That keeps its speed, so its one leg must end where something stops it."""

    detours = False
    longest_push_m = RUN_UP_M

    def serves(self, group: GroupState) -> bool:
        slider = Slider(group, self.exert.target.id)
        return (
            super().serves(group) and rolls_freely(group.scene, slider.entity, slider.pose.rotation) and slider.is_round
        )

    def goals(self, slider: Slider) -> GoalSpots:
        goals = super().goals(slider)
        if goals.floor_m is not None or norm(goals.spots[0] - slider.spot) < 1e-4:
            return goals
        stops = _stopped_within(slider, goals.spots)
        if not stops.any():
            cause = f"{slider.entity!r} has no rolling friction, and nothing at its goal would stop it"
            raise Failure(Code.UNSTABLE, f"{cause}; pick it up instead", entity=slider.entity)
        return GoalSpots(goals.spots[stops], goals.costs_m[stops])


def _stopped_within(slider: Slider, spots: Array) -> Mask:
    """Whether, rolled through each spot, it would meet an obstacle head on before it left the area that they span."""
    room = RoomMap(slider, spots.min(axis=0), spots.max(axis=0))
    ways = spots - slider.spot
    directions = ways / np.linalg.norm(ways, axis=1, keepdims=True).clip(min=1e-9)
    onward_m = np.arange(0, norm(np.ptp(spots, axis=0)) + ERROR_M, room.cell_m)
    tracks = spots[:, None] + onward_m[:, None] * directions[:, None]
    blocked = room.read(room.clearance_m, tracks) < 0
    ends = tracks[np.arange(len(spots)), blocked.argmax(axis=1)]
    head_on = room.read(room.clearance_m, ends - SLANT_OVER_M * directions) > HEAD_ON * SLANT_OVER_M
    edges = ConvexHull(np.vstack([spots] * 3), qhull_options="QJ").equations
    within = (ends @ edges[:, :2].T + edges[:, 2]).max(axis=1) < ERROR_M / 2
    return np.asarray(blocked.any(axis=1) & head_on & within)
