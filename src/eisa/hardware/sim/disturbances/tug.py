"""Pulls on what a gripper holds: a short distance through the fingers, or out of them."""

from collections.abc import Generator
from random import Random

import numpy as np

from eisa.hardware.sim.disturbances.external_force import ExternalForce
from eisa.hardware.sim.disturbances.script import NEXT_STEP, POLL_S, Script
from eisa.hardware.sim.disturbances.state_view import StateView
from eisa.model.assembly import Limb

LIFTED_M = (0.03, 0.048)  # how far it has been carried when the pull begins
SHIFT_M = (0.003, 0.008)
SPEED_M_S = 0.25
MOST_N = 200.0
AT_MOST_S = 0.6
STEADYING_STEPS = 8
STILL = np.zeros(3)


def tug(view: StateView, random: Random) -> Script:
    """Waits until an object is carried, and then pulls it along the tool's axis."""
    out = random.random() < 0.5
    shift_m = random.uniform(*SHIFT_M)
    limb, body = yield from _until_carried(view, random.uniform(*LIFTED_M))

    def depth_m() -> float:
        return float(view.tool(limb).inverse().apply(view.data.xipos[body])[2])

    entry = view.begin("tug", body)
    force = ExternalForce(view.model, view.data, body, MOST_N)
    start_m = depth_m()
    end_s = view.data.time + AT_MOST_S
    while view.data.time < end_s and _is_at_hand(view, body) and (out or depth_m() - start_m < shift_m):
        force.move(view.tool_velocity(limb) + SPEED_M_S * view.tool(limb).rotation[:, 2], STILL)
        yield NEXT_STEP
    pulled_out = not _is_at_hand(view, body)
    for _ in range(STEADYING_STEPS if pulled_out else 0):  # so that it drops, and is not thrown
        force.move(STILL, STILL)
        yield NEXT_STEP
    force.let_go()
    view.end(entry, moved_m=depth_m() - start_m, force_n=force.peak_n, pulled_out=pulled_out)


def _is_at_hand(view: StateView, body: int) -> bool:
    """Whether the body is still in the gripper. It goes by distance, since a sliding contact comes and goes."""
    return view.gap_m(view.geoms(body), view.robot, most_m=0.01) < 0.003


def _until_carried(view: StateView, distance_m: float) -> Generator[float, None, tuple[Limb, int]]:
    rested = {body: view.data.xipos[body].copy() for body in view.loose}
    while True:
        yield POLL_S
        for body in view.loose:
            touching = view.touching(body)
            now = view.data.xipos[body]
            holder = next((limb for limb in view.limbs if touching.issuperset(limb.pads)), None)
            if not any(touching & limb.hand for limb in view.limbs):
                rested[body] = now.copy()
            elif holder and np.linalg.norm(now - rested[body]) > distance_m:
                return holder, body
