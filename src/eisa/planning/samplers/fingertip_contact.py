"""Where the fingertips can push a slider: behind it, on the far wall within it, or on its top."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import UP, Array, cross
from eisa.planning.group import GroupState
from eisa.planning.pushing.slider import Slider
from eisa.planning.pushing.tipping import tipping_check
from eisa.planning.samplers.push_pose import sample_push_approaches
from eisa.planning.settling import GRAVITY
from eisa.planning.stage import Rejection
from eisa.planning.stages.press import TIPS_TOGETHER_M

FROM_ABOVE_RAD = tuple(np.radians([90, 65, 45]))
TIPS_FIRST_RAD = tuple(np.radians([70, 45, 90]))  # upright, a knuckle may meet the slider before the fingertips do
FROM_WITHIN_RAD = tuple(np.radians([90, 110, 70]))
OVER_THE_TOP_RAD = tuple(np.radians([115, 135, 155]))  # the hand is over the slider, and hooks it toward itself
TRAILING_RAD = tuple(np.radians([0, 25, 45]))  # from straight down, with the wrist ahead of the fingertips
PUSH_HEIGHT_M = 0.008  # of the fingertips above what the slider stands on: low, so that it slides and does not tip
SKIM_M = 0.0001  # over the clearance that they must keep from it
DEEPEST_M = 0.04  # by which a corner of the slider may come between the fingertips
RIM_BITE_M = 0.015
LEAST_RIM_M = 0.004  # above the fingertips
ON_THE_TOP_M = 0.015  # the least from its edge
DRAG_FACTOR = 1.25  # by which the fingertips' friction must exceed that of the support


class Approach(NamedTuple):
    """A straight path that ends just short of the slider, and the group `there`, with its jaws as they push.

    One that `drags` ends over the slider, which is then taken along by friction.
    """

    path: Array
    there: GroupState
    drags: bool = False


def sample_fingertip_contacts(slider: Slider, direction: Array, bearing_n: float) -> Iterator[Approach | Rejection]:
    """The approaches for a push along this level direction, best first, or why each was turned down."""
    group = slider.group
    for point, gap_m, tilts_rad in _contacts(slider, direction):
        check = tipping_check(slider, group.opened(gap_m), point, direction)
        for path in sample_push_approaches(group, slider.entity, point, direction, gap_m, tilts_rad, check=check):
            yield path if isinstance(path, Rejection) else Approach(path, group.opened(gap_m).at(path[-1]))
    if _can_drag(slider, bearing_n):
        yield from _on_top(slider, direction)


def _contacts(slider: Slider, direction: Array) -> Iterator[tuple[Array, float, tuple[float, ...]]]:
    """Each point to push at, with the gap of the jaws and the tilts of the hand to try."""
    body = slider.body
    rear_m = float(slider.half_widths_m(-direction))
    lowest_m = slider.group.tolerances.approach_clearance_m + SKIM_M
    height_m = slider.bottom_m + max(lowest_m, min(PUSH_HEIGHT_M, (body.high[2] - slider.bottom_m) / 2))
    behind = np.append(slider.spot, height_m) - direction * max(rear_m / 2, rear_m - DEEPEST_M)
    # Spread, the fingertips keep a loose object between them. Slides guide their body themselves.
    width_m = float(np.ptp(body.corners @ cross(UP, direction)))
    spread_m = float(np.clip(0.6 * width_m - 0.015, TIPS_TOGETHER_M, slider.group.limb.manipulator.gripper.opening_m))
    spread_m = max(slider.group.limb.manipulator.gripper.attainable_gap_m(spread_m), TIPS_TOGETHER_M)
    gap_m = TIPS_TOGETHER_M if slider.slides else spread_m
    yield behind, gap_m, TIPS_FIRST_RAD if body.high[2] > slider.tipping_height_m(direction) else FROM_ABOVE_RAD
    for point in _far_wall(slider, direction):
        yield point, TIPS_TOGETHER_M, FROM_WITHIN_RAD
    yield behind, gap_m, OVER_THE_TOP_RAD


def _can_drag(slider: Slider, bearing_n: float) -> bool:
    """Whether fingertips that bear on its top with this force have more hold on it than its support has."""
    group = slider.group
    manipulator = group.limb.manipulator
    weight_n = GRAVITY * group.scene.mass_kg(slider.moved)
    drag_n = slider.friction * (bearing_n + weight_n)
    holds = manipulator.gripper.pad_friction * bearing_n > DRAG_FACTOR * drag_n
    return holds and manipulator.arm.compliance == "active"


def _on_top(slider: Slider, direction: Array) -> Iterator[Approach | Rejection]:
    """Approaches from above: over its center of mass and, where slides keep it from turning, near its front too."""
    group = slider.group
    front_m = float(slider.half_widths_m(direction)) - ON_THE_TOP_M
    for ahead_m in (0, front_m) if slider.slides and front_m > 0 else (0,):
        above = np.append(slider.spot, slider.body.high[2] + LEAST_RIM_M) + direction * ahead_m
        point = above - UP * slider.solid.cast(above, -UP)[0].clip(max=1)
        if not slider.bottom_m < point[2] < slider.tipping_height_m(direction):
            continue
        for path in sample_push_approaches(
            group, slider.entity, point, -UP, TIPS_TOGETHER_M, TRAILING_RAD, lean_to=-direction
        ):
            if isinstance(path, Rejection):
                yield path
            else:
                yield Approach(path, group.opened(TIPS_TOGETHER_M).at(path[-1]), drags=True)


def _far_wall(slider: Slider, direction: Array) -> Iterator[Array]:
    """Points on the inside of a dish or a box. Pushed there it trails the fingertips, and so keeps its course."""
    top_m = slider.body.high[2]
    above = np.append(slider.spot, top_m + LEAST_RIM_M)
    floor_m = max(above[2] - slider.solid.cast(above, -UP)[0], slider.bottom_m)
    low_m = floor_m + 2 * slider.group.tolerances.approach_clearance_m
    for height_m in sorted({low_m, max(low_m, top_m - RIM_BITE_M)}):
        origin = np.append(slider.spot, height_m)
        if height_m < top_m - LEAST_RIM_M and np.isfinite(distance_m := slider.solid.cast(origin, direction)[0]):
            yield origin + direction * distance_m
