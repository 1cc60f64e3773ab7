"""Where one hand sets down what it holds, so that another can pick it up and take it further."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from eisa.geometry.transform import UP, Array, norm
from eisa.isa.errors import Code, Failure
from eisa.motion.handling import ARM_TRIES_A_GRASP, HOVER_M, Rejections, lowering, takings
from eisa.motion.situation import Destination, Load
from eisa.motion.stance import Stance
from eisa.motion.surfaces import footholds

MOST_SUPPORTS = 3  # such as a bin, the mat that it stands on, and their table
MOST_SPOTS, MOST_TAKEN = 60, 12  # tried with this hand, and with the other, whose grasps are dear to go through
APART_M = 0.08  # from a spot that the other hand could not serve


def staging(
    stance: Stance, load: Load, onward: Destination | None, check_hold: Callable[[Stance, Load], object]
) -> Destination:
    """A spot on a fixed thing under the load, at which a free hand has a grasp that also suits `onward`."""
    takers = [replace(stance, resource=name) for name in stance.cell.arms if name not in stance.situation.loads]
    up = UP * -(stance.cell.solid(load.entity).vertices @ load.rest_rotation[2]).min()
    rejections = Rejections(Failure(Code.RESOURCE, "no other hand is free"))
    for support, taker in product(_below(stance, load)[:MOST_SUPPORTS], takers):
        shoulders, missed = np.array([stance.arm.shoulder, taker.arm.shoulder]), list[Array]()
        points = footholds(stance, load, Destination(support), load.rest_rotation)
        for point in sorted(points, key=lambda each: round(max(map(norm, shoulders - each)), 3))[:MOST_SPOTS]:
            if any(norm(point - each) < APART_M for each in missed):
                continue
            stage, spot = 0, Destination(support, positions=(point + up,))
            try:
                down = stance.at(lowering(stance, load, spot, tries=ARM_TRIES_A_GRASP)[-1])
                lying = {name: down.situation.poses[name].shifted(-UP * HOVER_M) for name in load.grips}
                left = down.opened(load.pinch.width_m).at(stance.arm.home).moving(lying)
                stage, missed = 1, [*missed, point]
                if next(takings(replace(left, resource=taker.resource), load.entity, check_hold, onward)).suits:
                    return spot
                raise Failure(Code.NO_GRASP, f"{taker.resource!r} has no grasp with which it could also set it down")
            except Failure as failure:
                rejections.note(stage, failure)
            if len(missed) >= MOST_TAKEN:
                break
    error = rejections.failure.error
    raise Failure(error.code, f"{load.entity!r} cannot be left for another hand: {error.message}", **error.details)


def _below(stance: Stance, load: Load) -> list[str]:
    """The fixed things under it, the nearest first."""
    cell, poses = stance.cell, stance.situation.poses
    fixed = (name for name in poses if cell.entities[name].mobility == "fixed" and name not in cell.people)
    drops = (
        (cell.drop_m(load.entity, poses[load.entity], cell.solid(name).moved(poses[name])), name) for name in fixed
    )
    return [name for drop_m, name in sorted(drops) if math.isfinite(drop_m)]
