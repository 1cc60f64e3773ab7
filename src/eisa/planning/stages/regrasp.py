"""Where one hand sets down what it holds, so that another can pick it up and take it further."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from eisa.geometry.transform import UP, Array, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.samplers.support_points import support_points
from eisa.planning.stages.pick import ARM_TRIES_A_GRASP, HOVER_M, Rejections, lowering, takings
from eisa.planning.state import AttachedObject, Destination

MOST_SUPPORTS = 3  # such as a bin, the mat that it stands on, and their table
MOST_SPOTS = 60
MOST_TAKEN = 12  # tried with this hand, and with the other, whose grasps are dear to go through
APART_M = 0.08  # from a spot that the other hand could not serve


def staging(
    group: GroupState,
    load: AttachedObject,
    onward: Destination | None,
    check_hold: Callable[[GroupState, AttachedObject], object],
) -> Destination:
    """A spot on a fixed thing under the load, at which a free hand has a grasp that also suits `onward`."""
    takers = [replace(group, resource=name) for name in group.scene.arms if name not in group.state.loads]
    up = UP * -(group.scene.solid(load.entity).vertices @ load.rest_rotation[2]).min()
    rejections = Rejections(Failure(Code.RESOURCE, "no other hand is free"))
    for support, taker in product(_below(group, load)[:MOST_SUPPORTS], takers):
        shoulders = np.array([group.arm.shoulder, taker.arm.shoulder])
        missed = list[Array]()
        points = support_points(group, load, Destination(support), load.rest_rotation)
        for point in sorted(points, key=lambda each: round(max(map(norm, shoulders - each)), 3))[:MOST_SPOTS]:
            if any(norm(point - each) < APART_M for each in missed):
                continue
            stage = 0
            spot = Destination(support, positions=(point + up,))
            try:
                down = group.at(lowering(group, load, spot, tries=ARM_TRIES_A_GRASP)[-1])
                lying = {name: down.state.poses[name].shifted(-UP * HOVER_M) for name in load.grips}
                left = down.opened(load.grasp.width_m).at(group.arm.home).moving(lying)
                stage = 1
                missed = [*missed, point]
                if next(takings(replace(left, resource=taker.resource), load.entity, check_hold, onward)).suits:
                    return spot
                raise Failure(Code.NO_GRASP, f"{taker.resource!r} has no grasp with which it could also set it down")
            except Failure as failure:
                rejections.note(stage, failure)
            if len(missed) >= MOST_TAKEN:
                break
    error = rejections.failure.error
    raise Failure(error.code, f"{load.entity!r} cannot be left for another hand: {error.message}", **error.details)


def _below(group: GroupState, load: AttachedObject) -> list[str]:
    """The fixed things under it, the nearest first."""
    scene = group.scene
    poses = group.state.poses
    fixed = (name for name in poses if scene.entities[name].mobility == "fixed" and name not in scene.people)
    drops = (
        (scene.drop_m(load.entity, poses[load.entity], scene.solid(name).moved(poses[name])), name) for name in fixed
    )
    return [name for drop_m, name in sorted(drops) if math.isfinite(drop_m)]
