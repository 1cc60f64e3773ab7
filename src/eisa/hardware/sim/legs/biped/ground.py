"""Where a flat foot may be put: wholly on one level, clear of edges, and no more than a step up or down."""

import cmath
import math
from collections.abc import Callable
from itertools import pairwise

from eisa.hardware.sim.legs.biped.foot import Foothold
from eisa.hardware.sim.legs.terrain import CELL_M, LEVEL_M, Terrain
from eisa.robots.legs import Legged

EDGE_M = 0.03  # kept between a sole and an edge
UNEVEN_M = 0.012  # under one sole
SURVEY_M = 1.0  # about the feet, which holds all the steps of a plan
SHIFTS = [0.02 * ring * cmath.rect(1, math.tau * spoke / 8) for ring in range(1, 18) for spoke in range(8)]
LOYALTY = 0.7  # the cost of changing a swinging foot's aim, against that of missing the wish
OUTLINE = [complex(x, y) for x in (1, -1, 0, 0.5, -0.5, 0.25, -0.25, 0.75, -0.75) for y in (1, -1, 0)]
MOST_KNOWN = 50_000


class Ground:
    """Judges footholds by the terrain. Where all about the robot is level, it looks no closer."""

    def __init__(self, terrain: Terrain, drive: Legged) -> None:
        self._terrain = terrain
        self._half = complex(*drive.legs[0].sole_size_m) / 2 + EDGE_M * (1 + 1j)
        self._max_step_m = drive.max_step_m + UNEVEN_M
        self._known: dict[tuple[int, int, int, int], float | None] = {}
        self._surveyed = complex(math.inf, 0)
        self._level_m: float | None = None

    def survey(self, feet: list[Foothold]) -> None:
        """Finds out whether the ground about the feet is level, if they have moved.

        Feet that both stand on what the terrain lacks, such as a loose board, take that to be level.
        """
        middle = (feet[0].position + feet[1].position) / 2
        if abs(middle - self._surveyed) < SURVEY_M / 10:
            return
        self._surveyed = middle
        heights_m = [self._terrain.height_m(foot.position, foot.height_m) for foot in feet]
        if all(foot.height_m - height_m > UNEVEN_M for foot, height_m in zip(feet, heights_m, strict=True)):
            self._level_m = min(foot.height_m for foot in feet)
        else:
            self._level_m = max(heights_m) if self._terrain.is_level(middle, SURVEY_M, max(heights_m)) else None

    def nearest(
        self, wish: Foothold, start: Foothold, reachable: Callable[[complex], complex], aim: Foothold | None
    ) -> Foothold:
        """The sound foothold nearest to a wish, which has the other foot's height. With none, the foot's `start`."""
        if self._level_m is not None:
            return Foothold(wish.position, wish.heading_rad, self._level_m)
        facing = wish.facing
        best = start
        least = math.inf
        for shift in (0j, *SHIFTS):
            if abs(shift) >= least:
                break
            position = wish.position + shift * facing
            if shift:
                position = complex(round(position.real / CELL_M), round(position.imag / CELL_M)) * CELL_M
            if (height_m := self._height_m(position, wish)) is None or abs(reachable(position) - position) > CELL_M:
                continue
            cost = abs(shift) + (LOYALTY * abs(position - aim.position) if aim else 0)
            foothold = Foothold(position, wish.heading_rad, height_m)
            if cost < least and self.top_m(start, foothold) <= max(start.height_m, wish.height_m) + self._max_step_m:
                best = foothold
                least = cost if shift or (aim and abs(aim.height_m - height_m) > UNEVEN_M) else 0
        return best

    def off_ridge(self, wish: Foothold) -> complex:
        """A wish's position, moved along the foot if its sole would rock there on a low edge, such as a rug's."""
        if self._level_m is not None or not LEVEL_M < self._ridge_m(wish.position, wish) <= UNEVEN_M:
            return wish.position
        cells = range(1, round(self._half.real / CELL_M) + 2)
        positions = (wish.position + way * cell * CELL_M * wish.facing for cell in cells for way in (1, -1))
        return next((position for position in positions if self._ridge_m(position, wish) <= LEVEL_M), wish.position)

    def _ridge_m(self, position: complex, wish: Foothold) -> float:
        """By how much the ground along a sole departs from an even slope."""
        points = (position + share * self._half.real * wish.facing for share in (-1, -0.5, 0, 0.5, 1))
        heights_m = [self._terrain.height_m(point, wish.height_m) for point in points]
        if -math.inf in heights_m:
            return math.inf
        rises_m = [ahead_m - behind_m for behind_m, ahead_m in pairwise(heights_m)]
        return max(rises_m) - min(rises_m)

    def top_m(self, start: Foothold, end: Foothold) -> float:
        """The highest ground under a swing."""
        top_m = max(start.height_m, end.height_m)
        if self._level_m is not None:
            return top_m
        line = end.position - start.position
        count = int(abs(line) / EDGE_M)
        points = (start.position + line * index / count for index in range(1, count))
        return max([top_m, *(self._terrain.height_m(point, top_m) for point in points)])

    def _height_m(self, position: complex, wish: Foothold) -> float | None:
        """The ground's height under a sole, or None if it is not sound."""
        cell = round(position.real / CELL_M), round(position.imag / CELL_M)
        key = *cell, round(wish.heading_rad * 20), round(wish.height_m / CELL_M)
        if key not in self._known:
            if len(self._known) > MOST_KNOWN:
                self._known.clear()
            self._known[key] = self._probe(complex(*cell) * CELL_M, wish)
        return self._known[key]

    def _probe(self, position: complex, wish: Foothold) -> float | None:
        height_m = self._terrain.height_m(position, wish.height_m)
        if abs(height_m - wish.height_m) > self._max_step_m:
            return None
        facing = wish.facing
        for spot in OUTLINE:
            point = position + complex(spot.real * self._half.real, spot.imag * self._half.imag) * facing
            if abs(self._terrain.height_m(point, wish.height_m) - height_m) > UNEVEN_M:
                return None
        return height_m
