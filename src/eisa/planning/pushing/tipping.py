"""Whether a pusher would meet a slider so high that this tips, or wedges under it, and does not slide."""

import math
from collections.abc import Callable

from eisa.geometry.transform import UP, Array, Transform, cross
from eisa.isa.errors import Code, Failure
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.group import GroupState
from eisa.planning.pushing.slider import Slider

PROBE_RAD = 0.05
NEAR_M = 0.02  # within which distances are measured


def tipping_check(slider: Slider, group: GroupState, point: Array, direction: Array) -> Callable[[Transform], None]:
    """A check of a pose of the tool, for a push at about this point by the group's hand, or by its load if it has one.

    It tilts the pusher back a little, about a line at the tipping height. That takes it away from the slider only if
    what is nearest lies above the line.
    """
    most_m = slider.tipping_height_m(direction)
    if most_m >= slider.body.high[2]:
        return lambda tool: None
    names = group.scene.collider.names
    checker = group.checker(NEAR_M, "load" if group.load else "hand").allow(names, names, -math.inf)
    checker.allow(group.carried or group.limb.hand, slider.moved, NEAR_M)
    tilt = ConstrainedMotion(cross(direction, UP), 0, 1, point + UP * (most_m - point[2])).shift(PROBE_RAD)

    def check(tool: Transform) -> None:
        upright, tilted = (checker.collision_at(pose) for pose in (tool, tilt @ tool))
        if upright and not (tilted and tilted.distance_m < upright.distance_m):
            height_m = most_m - slider.bottom_m
            cause = f"{upright.mover!r} would push {slider.entity!r} over {height_m:.3f} m above its feet, and tip it"
            raise Failure(Code.UNSTABLE, f"{cause}; pick it up instead", entity=slider.entity, distance_m=height_m)

    return check
