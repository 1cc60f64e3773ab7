"""Puts an obstacle where a tool is heading, early enough for the robot to stop."""

import math
from random import Random

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.obstacles import OBSTACLE
from eisa.hardware.sim.disturbances.script import GLANCE_S, Script
from eisa.hardware.sim.disturbances.state_view import Onlooker
from eisa.model.assembly import Limb

STRIDE_M = 0.25  # a glance; a short reach is over in a second
LEAD_M = 0.05
LEAD_S = 0.15
LOOK_AHEAD_M = 0.5
BERTH_M = 0.02
SIDESTEPS = list(0.03 * np.vstack([unit_circle(8), UP, -UP]))
STAY_S = (1.0, 3.0)
SMALL_M = 0.25
ELBOW_ROOM_M = 0.22


def block(see: Onlooker, random: Random) -> Script:
    body = see.model.body(OBSTACLE).id
    position = see.mocap_position(body)
    parked = position.copy()
    limb = yield from see.until_a_tool_moves(random.uniform(0.001, 0.006))
    spot = None
    while spot is None or not np.allclose(position, spot):
        if (spot := _spot(see, body, limb)) is not None:
            _stride(see, body, spot)
        yield GLANCE_S
    entry = see.begin("block", body)
    for_good = _leaves_room(see, position)
    entry["figures"] |= {"gap_m": see.gap_m(see.geoms(body), see.robot), "for_good": for_good}
    if for_good:
        return
    yield random.uniform(*STAY_S)
    see.end(entry)
    while not np.allclose(position, parked):
        if not _stride(see, body, parked):  # the robot is in the way back, and may itself be waiting
            aside = max(SIDESTEPS, key=lambda shift: see.gap_m(see.geoms(body), see.robot, shift))
            _stride(see, body, position + aside)
        yield GLANCE_S


def _spot(see: Onlooker, body: int, limb: Limb) -> Array | None:
    """The nearest place on the tool's present course that the robot can stop short of."""
    velocity = see.tool_velocity(limb)
    tool = see.tool(limb).position
    own = see.geoms(body)
    if (speed := float(np.linalg.norm(velocity))) < 0.01:
        return None
    lead_m = LEAD_M + LEAD_S * speed
    for ahead_m in np.arange(lead_m, LOOK_AHEAD_M, 0.02):
        spot = tool + velocity / speed * ahead_m
        shift = spot - see.data.xpos[body]
        if see.gap_m(own, see.scene, shift, BERTH_M) < BERTH_M:
            return None  # the robot is not going through that either
        if see.gap_m(own, see.robot, shift, lead_m) >= lead_m:
            return np.asarray(spot)
    return None


def _stride(see: Onlooker, body: int, goal: Array) -> bool:
    """Goes toward the goal, unless it would touch the robot or anything that can be moved."""
    own = see.geoms(body)
    shift = goal - see.data.xpos[body]
    shift *= STRIDE_M / max(float(np.linalg.norm(shift)), STRIDE_M)
    needed_m = see.gap_m(own, see.movable, most_m=BERTH_M) - 1e-6  # it may always draw back from what has come close
    if any(see.gap_m(own, see.movable, shift * share, BERTH_M) < needed_m for share in (0.25, 0.5, 0.75, 1)):
        return False
    see.mocap_position(body)[:] += shift
    return True


def _leaves_room(see: Onlooker, position: Array) -> bool:
    """Whether, seen from above, the arm can stretch out to each small thing in the scene without passing here."""
    base = see.assembly.mount.position
    level = 1 - UP
    for geom in see.scene:
        if 0 < see.model.geom_rbound[geom] < SMALL_M and see.assembly.owners[geom] != OBSTACLE:
            line = (see.data.geom_xpos[geom] - base) * level
            offset = (position - base) * level
            nearest = line * np.clip(offset @ line / max(line @ line, 1e-9), 0, 1)
            if math.dist(offset, nearest) < ELBOW_ROOM_M + see.model.geom_rbound[geom]:
                return False
    return True
