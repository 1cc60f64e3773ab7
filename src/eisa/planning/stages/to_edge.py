"""Sliding a flat thing until it overhangs an edge at which the hand can pinch it."""

import math

import numpy as np

from eisa.geometry.overhang import FINGER_ROOM_M, overhang_of
from eisa.geometry.support import drops_m
from eisa.geometry.transform import UP, Array, Transform, cross
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Overhangs
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.pushing.goals import ERROR_M, GoalSpots
from eisa.planning.pushing.room import STEP_M, RoomMap
from eisa.planning.pushing.slider import Slider
from eisa.planning.stages.push import Push

FURTHEST_M = 0.6  # of an edge from the slider, along x or y
SAFE_M = 0.012  # the least by which its center of mass stays within the edge
SPARE_M = 0.02  # by which it aims further out than is asked, as far as that is safe
SAME_PLACE_M = 0.08  # spots this near to each other suit the hand alike
MOST_PLACES = 24
NORMAL_OVER_M = 0.01
BITE_M = 0.012


class SlideToEdge(Push):
    """Pushes to the nearest stretch of an edge of the support where a level hand gets at the overhang."""

    def serves(self, group: GroupState) -> bool:
        return self.has_pusher(group) and self._wanted() is not None

    def goals(self, slider: Slider) -> GoalSpots:
        wanted = self._wanted()
        assert wanted
        found = overhang_of(slider.body, slider.others.values())
        if found and found.length_m >= wanted.distance:
            return GoalSpots(slider.spot[None], np.zeros(1))
        spots, outwards = _brinks(slider, wanted.distance)
        failure = None
        for _ in range(MOST_PLACES):
            is_near = np.linalg.norm(spots - spots[0], axis=1) < SAME_PLACE_M
            try:
                _check_pinch(slider, spots[0], outwards[0])
            except Failure as unfit:
                failure = failure or unfit
                spots = spots[~is_near]
                outwards = outwards[~is_near]
                if len(spots):
                    continue
                break
            good = spots[is_near & (outwards @ outwards[0] > math.cos(0.3))]
            return GoalSpots(good, 3 * np.linalg.norm(good - good[0], axis=1))
        assert failure
        cause = f"at no edge can the hand pinch {slider.entity!r}; at the nearest, {failure}"
        raise Failure(failure.error.code, cause, **failure.error.details)

    def _wanted(self) -> Overhangs | None:
        return next((each for each in self.exert.effect_goal.find(Overhangs) if each.entity == self.exert.target), None)


def _brinks(slider: Slider, overhang_m: float) -> tuple[Array, Array]:
    """The spots at which it overhangs enough, the nearest first, each with the way out over the edge there."""
    room = RoomMap(slider, slider.spot - FURTHEST_M, slider.spot + FURTHEST_M)
    radius_m = np.linalg.norm(slider.body.corners[:, :2] - slider.spot, axis=1).max()
    rows, columns = np.nonzero((room.margin_m > SAFE_M) & (room.margin_m < radius_m) & (room.clearance_m > 0))
    spots = np.column_stack([room.xs[rows], room.ys[columns]])
    steps = NORMAL_OVER_M * np.eye(2)
    slopes = room.read(room.margin_m, spots[:, None] - steps) - room.read(room.margin_m, spots[:, None] + steps)
    outwards = np.column_stack([slopes, np.zeros(len(spots))]) / np.linalg.norm(slopes, axis=1)[:, None].clip(min=1e-9)
    margins_m = room.margin_m[rows, columns]
    extents_m = slider.half_widths_m(outwards)
    aims_m = np.clip(extents_m - 2 * SAFE_M, overhang_m + ERROR_M, overhang_m + SPARE_M)
    beyond = np.column_stack([spots, np.full(len(spots), slider.bottom_m)]) + outwards * (extents_m - STEP_M)[:, None]
    fits = np.abs(extents_m - margins_m - aims_m) < 0.6 * room.cell_m
    fits[fits] = drops_m(beyond[fits], slider.others.values(), STEP_M) > FINGER_ROOM_M
    if not fits.any():
        where = f"no free edge within {FURTHEST_M} m, with {FINGER_ROOM_M} m of air below it,"
        cause = f"{where} lets {slider.entity!r} overhang by {overhang_m:g} m and not fall"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=slider.entity)
    order = np.argsort(np.linalg.norm(spots[fits] - slider.spot, axis=1), kind="stable")
    return spots[fits][order], outwards[fits][order]


def _check_pinch(slider: Slider, spot: Array, outward: Array) -> None:
    """Raises unless the open hand can come in level, over and under the rim of the slider at that spot."""
    jaws = slider.group.limb.jaws
    gap_m = slider.group.limb.manipulator.gripper.opening_m
    there = slider.at(spot).opened(gap_m)
    depth_m = slider.half_widths_m(outward) - BITE_M + jaws.at(jaws.tip_depths_m, gap_m)
    point = np.append(spot, slider.body.center[2]) + outward * depth_m
    checker = there.checker().allow(there.limb.hand, slider.moved, -math.inf)

    def approach(closing: Array) -> Array:
        tool = Transform(point, np.column_stack([cross(closing, -outward), closing, -outward]))
        return there.approach(tool, outward, STANDOFFS_M[1:], checker)

    try:
        approach(UP)
    except Failure:
        approach(-UP)
