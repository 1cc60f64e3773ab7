"""Where one hand offers what it holds, so that another can take it too."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.motion.handling import STANDOFFS_M, Rejections, takings, ways_out
from eisa.motion.situation import Destination, Load
from eisa.motion.stance import TRANSIT_M, Stance

# The share of the way to the taker, and the height over the shoulders.
MEETINGS = ((0.5, 0.1), (0.42, 0.2), (0.58, 0.1))
MOST_TRIED = 4  # with the taker, whose grasps are dear to go through


def offering(stance: Stance, destination: Destination, check_hold: Callable[[Stance, Load], object]) -> Array:
    """A posture in which a free hand has a grasp of the load that also suits where it is to go next."""
    load = stance.load
    assert load is not None
    takers = [name for name in stance.cell.arms if name not in stance.situation.loads]
    rejections = Rejections(Failure(Code.RESOURCE, "no other hand is free"))
    space, tried = stance.space(TRANSIT_M).excusing(stance.joints), 0
    for taker in takers:
        for pose in _meetings(stance, load, replace(stance, resource=taker), destination):
            stage = 0
            try:
                joints = stance.arrive(pose @ load.grip.inverse(), UP, (), space)[0]
                there = stance.at(joints)
                there.withdraw(ways_out(there), STANDOFFS_M[1:2])  # as it must, once it has let go
                stage, tried, taking = 1, tried + 1, replace(there, resource=taker)
                first = next(takings(taking, load.entity, check_hold, destination.onward))
                if first.suits:
                    return np.asarray(joints)
                raise Failure(Code.NO_GRASP, f"{taker!r} has no grasp with which it could also set it down")
            except Failure as failure:
                rejections.note(stage, failure)
            if tried >= MOST_TRIED:
                break
    error = rejections.failure.error
    raise Failure(error.code, f"{load.entity!r} cannot be handed over: {error.message}", **error.details)


def _meetings(giver: Stance, load: Load, taker: Stance, destination: Destination) -> Iterator[Transform]:
    """The load stands as it stood, and is turned about the vertical by as little as will do."""
    here, there = giver.arm.shoulder, taker.arm.shoulder
    between = [here + share * (there - here) + UP * height_m for share, height_m in MEETINGS]
    for position, quarters in product(destination.positions or between, (0, 1, -1, 2)):
        turned = rotation_about(UP, quarters * math.pi / 2) @ load.rest_rotation
        yield Transform(position, turned if destination.rotation is None else destination.rotation)
