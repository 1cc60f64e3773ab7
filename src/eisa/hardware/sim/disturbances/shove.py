"""Slides and turns the object that a hand is about to take."""

import math
from collections.abc import Generator
from random import Random

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.external_force import Hand
from eisa.hardware.sim.disturbances.script import GLANCE_S, NEXT_STEP, Script
from eisa.hardware.sim.disturbances.state_view import Onlooker
from eisa.model.assembly import Limb

DISTANCE_M = (0.022, 0.058)
EARLY_M = (0.05, 0.2)
LATE_M = 0.012  # from the tool point to the object's bounding sphere
TURN_RAD = 0.6
DURATION_S = 0.2
STEADYING_S = 0.04
ROOM_M = 0.025
EDGE_M = 0.03  # to leave beside it for the fingers, and to the edge of its support


def shove(see: Onlooker, random: Random) -> Script:
    late = random.random() < 0.4
    limb, body = yield from _until_approached(see, LATE_M if late else random.uniform(*EARLY_M))
    shift = _way(see, limb, body, random)
    turn = UP * random.uniform(-TURN_RAD, TURN_RAD)
    entry = see.begin("shove", body)
    start = see.data.xipos[body].copy()
    hand = Hand(see.model, see.data, body)
    began_s = see.data.time
    while (share := (see.data.time - began_s) / DURATION_S) < 1 + STEADYING_S / DURATION_S:
        rate = (1 - math.cos(2 * math.pi * min(share, 1))) / DURATION_S
        hand.move(shift * rate, turn * rate, bearing=False)
        yield NEXT_STEP
    hand.let_go()
    see.end(entry, moved_m=math.dist(see.data.xipos[body], start), force_n=hand.peak_n)


def _until_approached(see: Onlooker, within_m: float) -> Generator[float, None, tuple[Limb, int]]:
    """Gives the body that a tool is heading for, or that its fingers have come upon."""
    radii = {body: see.model.geom_rbound[see.geoms(body)].max(initial=0) for body in see.loose}
    while True:
        yield GLANCE_S
        for limb in see.limbs:
            tool = see.tool(limb).position
            velocity = see.tool_velocity(limb)
            for body in sorted(radii, key=lambda each: math.dist(see.data.xipos[each], tool))[:1]:
                line = see.data.xipos[body] - tool
                distance_m = np.linalg.norm(line)
                speed = np.linalg.norm(velocity)
                heading = speed > 0.005 and velocity @ line > 0.8 * speed * distance_m
                if (heading and distance_m - radii[body] < within_m) or see.touching(body) & limb.hand:
                    return limb, body


def _way(see: Onlooker, limb: Limb, body: int, random: Random) -> Array:
    """A shift that keeps the body on its support, and as clear as may be of other things and the fingers."""
    own = see.geoms(body)
    centre = see.data.xipos[body]
    beside = np.array([g for g in see.scene if see.gap_m(own, np.array([g]), UP * 0.002, 0.01) > 0.0035], int)
    depth_m = see.depth_m(centre, body)
    size_m = see.model.geom_rbound[own].max(initial=0)
    length_m = random.uniform(*DISTANCE_M)
    ways = list(unit_circle(16))
    random.shuffle(ways)
    arrived = see.tool(limb).position - centre  # to see the body as it will lie between the fingers

    def merit(way: Array) -> tuple[bool, bool, float]:
        borne = 0 < see.depth_m(centre + way * (length_m + size_m + EDGE_M), body) < depth_m + 0.003
        shifts = [way * length_m * share for share in (0.3, 0.6, 1)]
        free = all(see.gap_m(own, see.robot, shift + ahead, 0.01) > 0.002 for shift in shifts for ahead in (0, arrived))
        return borne, free, min(see.gap_m(own, beside, shift, ROOM_M) for shift in shifts[1:])

    return np.asarray(max(ways, key=merit) * length_m)
