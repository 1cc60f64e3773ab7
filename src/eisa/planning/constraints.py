"""Path constraints: hard bounds on where an arm may go, beyond not colliding."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import mujoco
import numpy as np

from eisa.geometry.region import Zone
from eisa.geometry.transform import Array, angle_between, tilt_between
from eisa.planning.ik import SNUG_RAD
from eisa.planning.state import AttachedObject

SPILL_RAD = 0.2  # the most that a load with contents may tilt
LOOSE_RAD = 0.25  # by which an arm of fewer than six joints may miss the orientation of a loose object


class SphereModel:
    """Spheres that together contain some geoms, so that a distance to them is never overstated."""

    def __init__(self, model: mujoco.MjModel, geoms: Iterable[int], finest_m: float) -> None:
        rows = []
        for geom in geoms:
            middle = model.geom_aabb[geom, :3]
            half = model.geom_aabb[geom, 3:]
            counts = np.ceil(half / max(finest_m, half.min() / 2)).astype(int)
            cells = (np.indices(counts).reshape(3, -1).T + 0.5) / counts * 2 - 1
            rows += [(geom, *(middle + scene * half), np.linalg.norm(half / counts)) for scene in cells]
        table = np.array(rows).reshape(-1, 5)
        self._geoms = table[:, 0].astype(int)
        self._centers = table[:, 1:4]
        self._radii = table[:, 4]

    def spheres(self, data: mujoco.MjData) -> Array:
        """The spheres in the world, a row each: center, and radius."""
        rotations = data.geom_xmat[self._geoms].reshape(-1, 3, 3)
        return np.column_stack(
            [data.geom_xpos[self._geoms] + np.einsum("gij,gj->gi", rotations, self._centers), self._radii]
        )

    def distance_m(self, data: mujoco.MjData, zones: Iterable[Zone]) -> float:
        """The least distance from the spheres to the zones."""
        centers = self.spheres(data)[:, :3]
        return min(
            (float((zone.outside_m(centers) - self._radii).min(initial=math.inf)) for zone in zones), default=math.inf
        )


@dataclass(frozen=True)
class PathConstraints:
    """The tool point stays in each `permitted` zone, and the arm and its load out of each `prohibited` one.

    `clearances_m` go by entity, and `touchable` ones need none. What is set down must stand `footing_m` within its
    support, and bear a tilt of `tipping_rad`. What is carried tilts by at most `tilt_rad`, and if
    `steady` turns by no more than that either. An arm of fewer than six joints may miss an orientation by `slack_rad`,
    and by `swivel_rad` more about the vertical.
    """

    permitted: tuple[Zone, ...] = ()
    prohibited: tuple[Zone, ...] = ()
    clearances_m: Mapping[str, float] = field(default_factory=dict)
    touchable: frozenset[str] = frozenset()
    footing_m: float = 0.0
    tipping_rad: float = 0.0
    tilt_rad: float = math.pi
    steady: bool = False
    slack_rad: float = SNUG_RAD
    swivel_rad: float = 0.0

    def within_m(self, tool_position: Array) -> float:
        """How far the tool point is inside the permitted zones."""
        return min((-float(zone.outside_m(tool_position)) for zone in self.permitted), default=math.inf)


def turned_rad(load: AttachedObject, rotation: Array, steady: bool) -> float:
    """The angle from how the load stood to this rotation: its whole turn if `steady`, and else only its tilt."""
    return (angle_between if steady else tilt_between)(load.rest_rotation, rotation)
