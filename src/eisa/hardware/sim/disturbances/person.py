"""Walks a person up to the robot, and after a while away again."""

from random import Random

import numpy as np

from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.obstacles import PARKED_M, PERSON
from eisa.hardware.sim.disturbances.script import GLANCE_S, Script
from eisa.hardware.sim.disturbances.state_view import Onlooker

NEAR_M = (0.12, 0.45)
PACE_M_S = (1.2, 1.6)
LINGER_S = (1.0, 2.5)
BERTH_M = 0.03


def person(see: Onlooker, random: Random) -> Script:
    body = see.model.body(PERSON).id
    own = see.geoms(body)
    position = see.mocap_position(body)
    near_m = random.uniform(*NEAR_M)
    linger_s = random.uniform(*LINGER_S)
    stride = see.data.xmat[body].reshape(3, 3)[:, 0] * random.uniform(*PACE_M_S) * GLANCE_S
    yield from see.until_a_tool_moves(0.001)
    yield random.uniform(0, 0.4)

    def is_free(step: Array) -> bool:
        needed_m = see.gap_m(own, see.scene, UP * BERTH_M, BERTH_M) - 1e-6  # lifted, or the floor would be in the way
        return see.gap_m(own, see.scene, step + UP * BERTH_M, BERTH_M) >= needed_m

    entry = see.begin("person", body)
    strides = 0
    while (
        strides * np.linalg.norm(stride) < PARKED_M and see.gap_m(own, see.robot, stride) > near_m and is_free(stride)
    ):
        position += stride
        strides += 1
        yield GLANCE_S
    entry["figures"] |= {"arrived_s": round(see.data.time, 3), "gap_m": see.gap_m(own, see.robot)}
    yield linger_s
    while strides:
        if see.gap_m(own, see.movable, -stride, BERTH_M) >= see.gap_m(own, see.movable, most_m=BERTH_M):
            position -= stride
            strides -= 1
        yield GLANCE_S
    see.end(entry)
