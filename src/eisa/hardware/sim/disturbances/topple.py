"""Knocks the top off a tower that the robot is building."""

from random import Random

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.external_force import Hand
from eisa.hardware.sim.disturbances.script import GLANCE_S, NEXT_STEP, Script
from eisa.hardware.sim.disturbances.state_view import Onlooker

MOVED_M = 0.03
AWAY_M = 0.12  # since the start, and from the robot
SPEED_M_S = 0.3
LONGEST_S = 0.6


def topple(see: Onlooker, random: Random) -> Script:
    starts = see.data.xipos.copy()
    while (body := _stacked(see, starts)) is None:
        yield 5 * GLANCE_S
    own = see.geoms(body)
    ways = list(unit_circle(8))
    random.shuffle(ways)
    size_m = see.model.geom_rbound[own].max()
    way = max(ways, key=lambda each: see.gap_m(own, see.movable, each * 3 * size_m - UP * size_m, 0.05))
    entry = see.begin("topple", body)
    start = see.data.xipos[body].copy()
    began_s = see.data.time
    hand = Hand(see.model, see.data, body)
    while (see.data.xipos[body] - start) @ way < 2 * size_m and see.data.time - began_s < LONGEST_S:
        hand.move(way * SPEED_M_S, np.zeros(3), bearing=False)
        yield NEXT_STEP
    hand.let_go()
    see.end(entry, force_n=hand.peak_n)


def _stacked(see: Onlooker, starts: Array) -> int | None:
    """One that has been moved, and now touches only a loose thing, with the robot gone."""
    loose = {see.model.body(body).name for body in see.loose}
    for body in see.loose:
        moved = np.linalg.norm(see.data.xipos[body] - starts[body]) > MOVED_M
        stacked = moved and len(touched := see.touching(body)) == 1 and touched <= loose
        if stacked and see.gap_m(see.geoms(body), see.robot, most_m=AWAY_M) >= AWAY_M:
            return body
    return None
