"""Where a ball foot may land, and its swing there. Points in the plane are complex numbers, x + iy."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.hardware.sim.legs.terrain import LEVEL_M, Terrain

EDGE_M = 0.03  # kept between a ball and an edge or a riser
SHANK_ROOM = 0.25  # of the knee's height, kept under the line from the ball's center to it
FLATTEST_SHANK = 0.85  # of its slope in the stance
SHANK_SHARES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)  # of the way to the knee
ROUGH_M = 0.02  # ground that differs by less is no edge
WAYS = tuple(cmath.rect(1, math.tau * eighth / 8) for eighth in (0, 4, 2, 6, 1, 3, 5, 7))
SHIFTS_M = np.arange(0.015, 0.2, 0.015).tolist()
LOOK_EVERY_M = 0.03
APEX = 0.5  # the share of a swing at which the foot is highest


@dataclass(frozen=True)
class BallFoot:
    """A leg that ends in a ball. `knee` is where its knee stands from the ball's center, in the base's axes."""

    terrain: Terrain
    radius_m: float
    knee: Array
    max_step_m: float

    def foothold(self, wanted: complex, heading_rad: float, ground_m: float, max_rise_m: float) -> Array | None:
        """The ball's center on the nearest good spot, within `max_rise_m` above or below `ground_m`."""
        if self.terrain.is_level(wanted, norm(self.knee[:2]), ground_m):
            return np.array([wanted.real, wanted.imag, self.terrain.height_m(wanted, ground_m) + self.radius_m])
        facing = cmath.rect(1, heading_rad)
        for spot in (wanted, *(wanted + shift_m * way * facing for shift_m in SHIFTS_M for way in WAYS)):
            height_m = self.terrain.height_m(spot, ground_m)
            if abs(height_m - ground_m) <= max_rise_m + LEVEL_M and self._has_room(spot, facing, height_m):
                return np.array([spot.real, spot.imag, height_m + self.radius_m])
        return None

    def highest_between(self, start: Array, end: Array) -> float:
        """The height of the ball's center on the highest thing that it can step over, between two footholds."""
        first = complex(*start[:2])
        last = complex(*end[:2])
        ground_m = min(start.item(2), end.item(2)) - self.radius_m
        count = math.ceil(abs(last - first) / LOOK_EVERY_M)
        heights_m = (self.terrain.height_m(first + (last - first) * k / count, ground_m) for k in range(1, count))
        top_m = min(max(heights_m, default=ground_m), ground_m + self.max_step_m)
        return max(start.item(2), end.item(2), top_m + self.radius_m)

    def _has_room(self, spot: complex, facing: complex, height_m: float) -> bool:
        """Whether the ball is clear of edges there, and the shank of any riser that it leans over."""
        around = (spot + (self.radius_m + EDGE_M) * way for way in WAYS)
        if any(abs(self.terrain.height_m(point, height_m) - height_m) > ROUGH_M for point in around):
            return False
        lean = complex(*self.knee[:2]) * facing
        for share in SHANK_SHARES:
            shank_m = self.radius_m + (FLATTEST_SHANK * share - SHANK_ROOM) * self.knee.item(2)
            if self.terrain.height_m(spot + share * lean, height_m) > height_m + max(shank_m, ROUGH_M):
                return False
        return True


@dataclass
class Swing:
    """A foot's way through the air. It rises over `top_m` before it moves on, and is past that before it falls."""

    start: Array
    goal: Array
    top_m: float
    lift_m: float

    def at(self, share: float) -> Array:
        """The ball's center after this share of the swing."""
        begins = 0.25 if self.top_m > self.start[2] + ROUGH_M else 0.0
        ends = 0.75 if self.top_m > self.goal[2] + ROUGH_M else 0.9
        point: Array = self.start + (self.goal - self.start) * _smooth((share - begins) / (ends - begins))
        foot_m, climbed = (self.start[2], share / APEX) if share < APEX else (self.goal[2], (1 - share) / (1 - APEX))
        point[2] = foot_m + (self.top_m + self.lift_m - foot_m) * _smooth(climbed)
        return point


def _smooth(share: float) -> float:
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)
