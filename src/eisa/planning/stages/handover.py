"""Where one hand offers what it holds, so that another can take it too."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.group import TRANSIT_M, GroupState
from eisa.planning.stages.pick import STANDOFFS_M, Rejections, takings, ways_out
from eisa.planning.state import AttachedObject, Destination

# The share of the way to the taker, and the height over the shoulders.
MEETINGS = ((0.5, 0.1), (0.42, 0.2), (0.58, 0.1))
MOST_TRIED = 4  # with the taker, whose grasps are dear to go through


def offering(
    group: GroupState, destination: Destination, check_hold: Callable[[GroupState, AttachedObject], object]
) -> Array:
    """A posture in which a free hand has a grasp of the load that also suits where it is to go next."""
    load = group.load
    assert load is not None
    takers = [name for name in group.scene.arms if name not in group.state.loads]
    rejections = Rejections(Failure(Code.RESOURCE, "no other hand is free"))
    checker = group.checker(TRANSIT_M).allow_contacts_at(group.joints)
    tried = 0
    for taker in takers:
        for pose in _meetings(group, load, replace(group, resource=taker), destination):
            stage = 0
            try:
                joints = group.approach(pose @ load.grip.inverse(), UP, (), checker)[0]
                there = group.at(joints)
                there.retreat(ways_out(there), STANDOFFS_M[1:2])  # as it must, once it has let go
                stage = 1
                tried = tried + 1
                taking = replace(there, resource=taker)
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


def _meetings(
    giver: GroupState, load: AttachedObject, taker: GroupState, destination: Destination
) -> Iterator[Transform]:
    """The load stands as it stood, and is turned about the vertical by as little as will do."""
    here = giver.arm.shoulder
    there = taker.arm.shoulder
    between = [here + share * (there - here) + UP * height_m for share, height_m in MEETINGS]
    for position, quarters in product(destination.positions or between, (0, 1, -1, 2)):
        turned = rotation_about(UP, quarters * math.pi / 2) @ load.rest_rotation
        yield Transform(position, turned if destination.rotation is None else destination.rotation)
