"""Puts an obstacle where a tool is heading, early enough for the robot to stop."""

import math
from random import Random

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.obstacles import OBSTACLE
from eisa.hardware.sim.disturbances.script import POLL_S, Script
from eisa.hardware.sim.disturbances.state_view import StateView
from eisa.model.assembly import Limb

STRIDE_M = 0.25  # for each poll; a short reach is over in a second
LEAD_M = 0.05
LEAD_S = 0.15
LOOK_AHEAD_M = 0.5
CLEARANCE_M = 0.02
SIDESTEPS = list(0.03 * np.vstack([unit_circle(8), UP, -UP]))
STAY_S = (1.0, 3.0)
SMALL_M = 0.25
ELBOW_ROOM_M = 0.22


def block(view: StateView, random: Random) -> Script:
    """Moves the obstacle into a tool's path. It stays if it leaves the arm room, and otherwise withdraws."""
    body = view.model.body(OBSTACLE).id
    position = view.mocap_position(body)
    parked = position.copy()
    limb = yield from view.until_a_tool_moves(random.uniform(0.001, 0.006))
    spot = None
    while spot is None or not np.allclose(position, spot):
        if (spot := _spot(view, body, limb)) is not None:
            _stride(view, body, spot)
        yield POLL_S
    entry = view.begin("block", body)
    for_good = _leaves_room(view, position)
    entry["figures"] |= {"gap_m": view.gap_m(view.geoms(body), view.robot), "for_good": for_good}
    if for_good:
        return
    yield random.uniform(*STAY_S)
    view.end(entry)
    while not np.allclose(position, parked):
        if not _stride(view, body, parked):  # the robot is in the way back, and may itself be waiting
            aside = max(SIDESTEPS, key=lambda shift: view.gap_m(view.geoms(body), view.robot, shift))
            _stride(view, body, position + aside)
        yield POLL_S


def _spot(view: StateView, body: int, limb: Limb) -> Array | None:
    """The nearest place on the tool's present course that the robot can stop short of."""
    velocity = view.tool_velocity(limb)
    tool = view.tool(limb).position
    own = view.geoms(body)
    if (speed := float(np.linalg.norm(velocity))) < 0.01:
        return None
    lead_m = LEAD_M + LEAD_S * speed
    for ahead_m in np.arange(lead_m, LOOK_AHEAD_M, 0.02):
        spot = tool + velocity / speed * ahead_m
        shift = spot - view.data.xpos[body]
        if view.gap_m(own, view.scene, shift, CLEARANCE_M) < CLEARANCE_M:
            return None  # the robot is not going through that either
        if view.gap_m(own, view.robot, shift, lead_m) >= lead_m:
            return np.asarray(spot)
    return None


def _stride(view: StateView, body: int, goal: Array) -> bool:
    """Goes toward the goal, unless it would touch the robot or anything that can be moved."""
    own = view.geoms(body)
    shift = goal - view.data.xpos[body]
    shift *= STRIDE_M / max(float(np.linalg.norm(shift)), STRIDE_M)
    needed_m = (
        view.gap_m(own, view.movable, most_m=CLEARANCE_M) - 1e-6
    )  # it may always draw back from what has come close
    if any(view.gap_m(own, view.movable, shift * share, CLEARANCE_M) < needed_m for share in (0.25, 0.5, 0.75, 1)):
        return False
    view.mocap_position(body)[:] += shift
    return True


def _leaves_room(view: StateView, position: Array) -> bool:
    """Whether, seen from above, the arm can stretch out to each small thing in the scene without passing here."""
    base = view.assembly.mount.position
    level = 1 - UP
    for geom in view.scene:
        if 0 < view.model.geom_rbound[geom] < SMALL_M and view.assembly.owners[geom] != OBSTACLE:
            line = (view.data.geom_xpos[geom] - base) * level
            offset = (position - base) * level
            nearest = line * np.clip(offset @ line / max(line @ line, 1e-9), 0, 1)
            if math.dist(offset, nearest) < ELBOW_ROOM_M + view.model.geom_rbound[geom]:
                return False
    return True
