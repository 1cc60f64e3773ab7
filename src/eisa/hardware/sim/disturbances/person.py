"""Walks a person up to the robot, and after a while away again."""

from random import Random

import numpy as np

from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.obstacles import PARKED_M, PERSON
from eisa.hardware.sim.disturbances.script import POLL_S, Script
from eisa.hardware.sim.disturbances.state_view import StateView

NEAR_M = (0.12, 0.45)
PACE_M_S = (1.2, 1.6)
LINGER_S = (1.0, 2.5)
CLEARANCE_M = 0.03


def person(view: StateView, random: Random) -> Script:
    """Walks the person toward the robot once it moves, lingers, and walks back."""
    body = view.model.body(PERSON).id
    own = view.geoms(body)
    position = view.mocap_position(body)
    near_m = random.uniform(*NEAR_M)
    linger_s = random.uniform(*LINGER_S)
    stride = view.data.xmat[body].reshape(3, 3)[:, 0] * random.uniform(*PACE_M_S) * POLL_S
    yield from view.until_a_tool_moves(0.001)
    yield random.uniform(0, 0.4)

    def is_free(step: Array) -> bool:
        needed_m = (
            view.gap_m(own, view.scene, UP * CLEARANCE_M, CLEARANCE_M) - 1e-6
        )  # lifted, or the floor would be in the way
        return view.gap_m(own, view.scene, step + UP * CLEARANCE_M, CLEARANCE_M) >= needed_m

    entry = view.begin("person", body)
    strides = 0
    while (
        strides * np.linalg.norm(stride) < PARKED_M and view.gap_m(own, view.robot, stride) > near_m and is_free(stride)
    ):
        position += stride
        strides += 1
        yield POLL_S
    entry["figures"] |= {"arrived_s": round(view.data.time, 3), "gap_m": view.gap_m(own, view.robot)}
    yield linger_s
    while strides:
        if view.gap_m(own, view.movable, -stride, CLEARANCE_M) >= view.gap_m(own, view.movable, most_m=CLEARANCE_M):
            position -= stride
            strides -= 1
        yield POLL_S
    view.end(entry)
