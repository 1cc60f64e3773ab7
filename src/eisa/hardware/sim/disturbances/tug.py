"""Pulls on what a hand holds: a little way through the fingers, or out of them."""

from collections.abc import Generator
from random import Random

import numpy as np

from eisa.hardware.sim.disturbances.external_force import Hand
from eisa.hardware.sim.disturbances.script import GLANCE_S, NEXT_STEP, Script
from eisa.hardware.sim.disturbances.state_view import Onlooker
from eisa.model.assembly import Limb

LIFTED_M = (0.03, 0.048)  # how far it has been carried when the pull begins
SHIFT_M = (0.003, 0.008)
SPEED_M_S = 0.25
MOST_N = 200.0
AT_MOST_S = 0.6
STEADYING_STEPS = 8
STILL = np.zeros(3)


def tug(see: Onlooker, random: Random) -> Script:
    out = random.random() < 0.5
    shift_m = random.uniform(*SHIFT_M)
    limb, body = yield from _until_carried(see, random.uniform(*LIFTED_M))

    def depth_m() -> float:
        return float(see.tool(limb).inverse().apply(see.data.xipos[body])[2])

    entry = see.begin("tug", body)
    hand = Hand(see.model, see.data, body, MOST_N)
    start_m = depth_m()
    end_s = see.data.time + AT_MOST_S
    while see.data.time < end_s and _is_at_hand(see, body) and (out or depth_m() - start_m < shift_m):
        hand.move(see.tool_velocity(limb) + SPEED_M_S * see.tool(limb).rotation[:, 2], STILL)
        yield NEXT_STEP
    pulled_out = not _is_at_hand(see, body)
    for _ in range(STEADYING_STEPS if pulled_out else 0):  # so that it drops, and is not thrown
        hand.move(STILL, STILL)
        yield NEXT_STEP
    hand.let_go()
    see.end(entry, moved_m=depth_m() - start_m, force_n=hand.peak_n, pulled_out=pulled_out)


def _is_at_hand(see: Onlooker, body: int) -> bool:
    """By distance, since a sliding contact comes and goes."""
    return see.gap_m(see.geoms(body), see.robot, most_m=0.01) < 0.003


def _until_carried(see: Onlooker, distance_m: float) -> Generator[float, None, tuple[Limb, int]]:
    rested = {body: see.data.xipos[body].copy() for body in see.loose}
    while True:
        yield GLANCE_S
        for body in see.loose:
            touching = see.touching(body)
            now = see.data.xipos[body]
            holder = next((limb for limb in see.limbs if touching.issuperset(limb.pads)), None)
            if not any(touching & limb.hand for limb in see.limbs):
                rested[body] = now.copy()
            elif holder and np.linalg.norm(now - rested[body]) > distance_m:
                return holder, body
