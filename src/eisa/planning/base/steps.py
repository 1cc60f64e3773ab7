"""The rule for the edges of the ground: one at a time, crossed squarely, and none over the robot's highest step."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Failure
from eisa.planning.base.ground import EDGE_ROOM_M, Ground
from eisa.planning.base.treads import FLAT_M
from eisa.planning.collision import ALLOWANCE_M, Collision

SQUARE_RAD = 0.15  # from the edge's normal, within which it is crossed
MOST_ASKEW_RAD = 0.6  # for a robot that a shove has left astride an edge
STRAIGHT_RAD = 0.01
APART_M = 0.05  # between the poses that are checked
CROSSINGS_APART_M = 0.5
MOST_CROSSINGS = 16


class Ledge(Collision):
    """An edge that the robot may not be at. `mover` holds the reason, and `distance_m` the edge's height."""

    def failure(self, code: str, where: str) -> Failure:
        height_m = self.distance_m if math.isfinite(self.distance_m) else None
        details: dict[str, Any] = {"pair": ["the robot", self.obstacle], "step_m": height_m}
        return Failure(code, f"{where}, the edge of {self.obstacle!r} {self.mover}", **details)


def too_high(entity: str, rise_m: float, max_step_m: float) -> Ledge:
    """The edge of a step or a drop that is more than the robot can take."""
    size = f"a step of {rise_m:.2f} m" if math.isfinite(rise_m) else "a drop with no floor below it"
    return Ledge(f"is {size}, and the robot can step {max_step_m:g} m up or down", entity, rise_m)


class StepChecker:
    """Checks the poses and runs of a robot that starts at `start`. It may stay as near an edge as it is there."""

    def __init__(self, ground: Ground, start: Array) -> None:
        self._ground = ground
        self._edges = edges = ground.edges
        self._crossable = edges.of_tread & (edges.rises_m <= ground.max_step_m + FLAT_M)
        depths_m = ground.depths_m(start[None])[0]
        deepest_m = depths_m.max(initial=0)
        self._allowed_m = deepest_m + ALLOWANCE_M if 0 < deepest_m < EDGE_ROOM_M / 2 else 0.0
        askew_rad = self._askew_rad(start[2])[depths_m > self._allowed_m].max(initial=0)
        self._square_rad = min(max(SQUARE_RAD, askew_rad + STRAIGHT_RAD), MOST_ASKEW_RAD)

    def standing(self, pose: Array) -> Ledge | None:
        """The edge that keeps the robot from stopping at this pose."""
        under = self._under(pose[None])[0]
        return self._barred(under) or self._ledge(under, "is at its feet, and it stops only where they are level")

    def passing(self, start: Array, end: Array) -> Ledge | None:
        """The edge that bars the straight path between two poses."""
        shift = end - start
        travel_m = norm(shift[:2]) + abs(shift[2]) * norm(self._ground.area[1])
        under = self._under(np.linspace(start, end, math.ceil(travel_m / APART_M) + 1))
        if not (met := np.asarray(under.any(axis=0))).any():
            return None
        sideways_m = abs(shift[1] * math.cos(start[2]) - shift[0] * math.sin(start[2]))
        is_straight = abs(shift[2]) < STRAIGHT_RAD and sideways_m <= SQUARE_RAD * norm(shift[:2])
        askew = met & (self._askew_rad(start[2]) > self._square_rad) if is_straight else met
        highest_m = np.where(under, self._edges.tops_m, -np.inf).max(axis=1)
        lowest_m = np.where(under, self._edges.tops_m - self._edges.rises_m, np.inf).min(axis=1)
        steep = under[highest_m - lowest_m > self._ground.max_step_m + FLAT_M].any(axis=0)
        return (
            self._barred(met)
            or self._ledge(askew, "would not be crossed squarely")
            or self._ledge(steep, f"is so near the next that the feet would span over {self._ground.max_step_m:g} m")
        )

    def crossings(self, start: Array, goal: Array) -> list[Array]:
        """Points with room to turn, on both sides of each place where an edge may be crossed. The handiest first."""
        points = self._edges.points[self._crossable]
        normals = self._edges.normals[self._crossable]
        run_up_m = max(map(norm, self._ground.area)) + APART_M
        away_m = [np.linalg.norm(points - end[:2], axis=1) for end in (start, goal)]
        found: dict[tuple[float, ...], list[Array]] = {}
        for which, (distances_m, most) in enumerate(zip([*away_m, sum(away_m)], (1, 1, MOST_CROSSINGS), strict=True)):
            most += len(found)
            for index in np.argsort(distances_m, kind="stable"):
                key = (which, *(points[index] / CROSSINGS_APART_M).round(), *normals[index].round(1))
                pose = np.array([*points[index], math.atan2(*normals[index][::-1])])
                if key not in found and not self.passing(pose, pose):
                    found[key] = [points[index] + side * run_up_m * normals[index] for side in (-1, 1)]
                if len(found) == most:
                    break
        return [point for pair in found.values() for point in pair]

    def _under(self, poses: Array) -> NDArray[np.bool_]:
        return np.asarray(self._ground.depths_m(poses) > self._allowed_m)

    def _askew_rad(self, heading: float) -> Array:
        return np.asarray(
            np.arccos(np.minimum(1, np.abs(self._edges.normals @ [math.cos(heading), math.sin(heading)])))
        )

    def _barred(self, met: NDArray[np.bool_]) -> Ledge | None:
        if not (barring := np.flatnonzero(met & ~self._crossable)).size:
            return None
        entity = str(self._edges.entities[barring[0]])
        rise_m = float(self._edges.rises_m[barring[0]])
        if self._edges.of_tread[barring[0]]:
            return too_high(entity, rise_m, self._ground.max_step_m)
        return Ledge("is too near its feet", entity, rise_m)

    def _ledge(self, met: NDArray[np.bool_], reason: str) -> Ledge | None:
        index = int(met.argmax())
        return (
            Ledge(reason, str(self._edges.entities[index]), float(self._edges.rises_m[index])) if met[index] else None
        )
