"""Slides and turns the object that a gripper is about to grasp."""

import math
from collections.abc import Generator
from random import Random

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.external_force import ExternalForce
from eisa.hardware.sim.disturbances.script import NEXT_STEP, POLL_S, Script
from eisa.hardware.sim.disturbances.state_view import StateView
from eisa.model.assembly import Limb

DISTANCE_M = (0.022, 0.058)
EARLY_M = (0.05, 0.2)
LATE_M = 0.012  # from the tool point to the object's bounding sphere
TURN_RAD = 0.6
DURATION_S = 0.2
STEADYING_S = 0.04
ROOM_M = 0.025
EDGE_M = 0.03  # to leave beside it for the fingers, and to the edge of its support


def shove(view: StateView, random: Random) -> Script:
    """Waits until a tool approaches an object, and then pushes that aside."""
    late = random.random() < 0.4
    limb, body = yield from _until_approached(view, LATE_M if late else random.uniform(*EARLY_M))
    shift = _clear_shift(view, limb, body, random)
    turn = UP * random.uniform(-TURN_RAD, TURN_RAD)
    entry = view.begin("shove", body)
    start = view.data.xipos[body].copy()
    force = ExternalForce(view.model, view.data, body)
    began_s = view.data.time
    while (share := (view.data.time - began_s) / DURATION_S) < 1 + STEADYING_S / DURATION_S:
        rate = (1 - math.cos(2 * math.pi * min(share, 1))) / DURATION_S
        force.move(shift * rate, turn * rate, bearing=False)
        yield NEXT_STEP
    force.let_go()
    view.end(entry, moved_m=math.dist(view.data.xipos[body], start), force_n=force.peak_n)


def _until_approached(view: StateView, within_m: float) -> Generator[float, None, tuple[Limb, int]]:
    """Gives the body that a tool is heading for, or that its fingers have come upon."""
    radii = {body: view.model.geom_rbound[view.geoms(body)].max(initial=0) for body in view.loose}
    while True:
        yield POLL_S
        for limb in view.limbs:
            tool = view.tool(limb).position
            velocity = view.tool_velocity(limb)
            for body in sorted(radii, key=lambda each: math.dist(view.data.xipos[each], tool))[:1]:
                line = view.data.xipos[body] - tool
                distance_m = np.linalg.norm(line)
                speed = np.linalg.norm(velocity)
                heading = speed > 0.005 and velocity @ line > 0.8 * speed * distance_m
                if (heading and distance_m - radii[body] < within_m) or view.touching(body) & limb.hand:
                    return limb, body


def _clear_shift(view: StateView, limb: Limb, body: int, random: Random) -> Array:
    """A shift that keeps the body on its support, and as clear as may be of other things and the fingers."""
    own = view.geoms(body)
    center = view.data.xipos[body]
    beside = np.array([g for g in view.scene if view.gap_m(own, np.array([g]), UP * 0.002, 0.01) > 0.0035], int)
    depth_m = view.depth_m(center, body)
    size_m = view.model.geom_rbound[own].max(initial=0)
    length_m = random.uniform(*DISTANCE_M)
    directions = list(unit_circle(16))
    random.shuffle(directions)
    arrived = view.tool(limb).position - center  # to see the body as it will lie between the fingers

    def merit(direction: Array) -> tuple[bool, bool, float]:
        borne = 0 < view.depth_m(center + direction * (length_m + size_m + EDGE_M), body) < depth_m + 0.003
        shifts = [direction * length_m * share for share in (0.3, 0.6, 1)]
        free = all(
            view.gap_m(own, view.robot, shift + ahead, 0.01) > 0.002 for shift in shifts for ahead in (0, arrived)
        )
        return borne, free, min(view.gap_m(own, beside, shift, ROOM_M) for shift in shifts[1:])

    return np.asarray(max(directions, key=merit) * length_m)
