"""Where the fingertips can push a slider: behind it, or on the far wall within it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eisa.geometry.posture import FEET_M
from eisa.geometry.transform import UP, Array, cross
from eisa.planning.group import GroupState
from eisa.planning.pushing.slider import Slider
from eisa.planning.samplers.push_pose import sample_push_approaches
from eisa.planning.stage import Rejection
from eisa.planning.stages.press import TIPS_TOGETHER_M

FROM_ABOVE_RAD = tuple(np.radians([90, 65, 45]))
TIPS_FIRST_RAD = tuple(np.radians([70, 45, 90]))  # upright, a knuckle may meet the slider before the fingertips do
FROM_WITHIN_RAD = tuple(np.radians([90, 110, 70]))
OVER_THE_TOP_RAD = tuple(np.radians([115, 135, 155]))  # the hand is over the slider, and hooks it toward itself
PUSH_HEIGHT_M = 0.008  # of the fingertips above what the slider stands on: low, so that it slides and does not tip
DEEPEST_M = 0.04  # by which a corner of the slider may come between the fingertips
RIM_BITE_M = 0.015
LEAST_RIM_M = 0.004  # above the fingertips


class Approach(NamedTuple):
    """A straight path that ends just short of the slider, and the group `there`, with its jaws as they push."""

    path: Array
    there: GroupState


def sample_fingertip_contacts(slider: Slider, direction: Array) -> Iterator[Approach | Rejection]:
    """The approaches for a push along this level direction, best first, or why each was turned down."""
    group = slider.group
    for point, gap_m, tilts_rad in _contacts(slider, direction):
        for path in sample_push_approaches(group, slider.entity, point, direction, gap_m, tilts_rad):
            yield path if isinstance(path, Rejection) else Approach(path, group.opened(gap_m).at(path[-1]))


def _contacts(slider: Slider, direction: Array) -> Iterator[tuple[Array, float, tuple[float, ...]]]:
    """Each point to push at, with the gap of the jaws and the tilts of the hand to try."""
    body = slider.body
    rear_m = float(slider.half_widths_m(-direction))
    height_m = slider.bottom_m + min(PUSH_HEIGHT_M, (body.high[2] - slider.bottom_m) / 2)
    behind = np.append(slider.spot, height_m) - direction * max(rear_m / 2, rear_m - DEEPEST_M)
    # Spread, the fingertips keep a loose object between them. Slides guide their body themselves.
    width_m = float(np.ptp(body.corners @ cross(UP, direction)))
    spread_m = float(np.clip(0.6 * width_m - 0.015, TIPS_TOGETHER_M, slider.group.limb.manipulator.gripper.opening_m))
    gap_m = TIPS_TOGETHER_M if slider.slides else spread_m
    yield behind, gap_m, TIPS_FIRST_RAD if _would_tip(slider, direction) else FROM_ABOVE_RAD
    for point in _far_wall(slider, direction):
        yield point, TIPS_TOGETHER_M, FROM_WITHIN_RAD
    yield behind, gap_m, OVER_THE_TOP_RAD


def _would_tip(slider: Slider, direction: Array) -> bool:
    """Whether a push at its top would tip it over its front feet, and not slide it."""
    corners = slider.body.corners
    feet = corners[corners[:, 2] < slider.bottom_m + FEET_M, :2] - slider.spot
    friction = slider.group.scene.entities[slider.entity].friction
    return not slider.slides and bool(friction * np.ptp(corners[:, 2]) > (feet @ direction[:2]).max())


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
