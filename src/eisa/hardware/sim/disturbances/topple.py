"""Knocks the top off a tower that the robot is building."""

from random import Random

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.disturbances.external_force import ExternalForce
from eisa.hardware.sim.disturbances.script import NEXT_STEP, POLL_S, Script
from eisa.hardware.sim.disturbances.state_view import StateView

MOVED_M = 0.03  # since the start
AWAY_M = 0.08  # from the robot, which stays about this near as it turns to the next object
SPEED_M_S = 0.3
LONGEST_S = 0.6


def topple(view: StateView, random: Random) -> Script:
    """Waits until an object has been stacked and left, and then pushes it off."""
    starts = view.data.xipos.copy()
    while (body := _stacked(view, starts)) is None:
        yield 5 * POLL_S
    own = view.geoms(body)
    directions = list(unit_circle(8))
    random.shuffle(directions)
    size_m = view.model.geom_rbound[own].max()
    direction = max(
        directions, key=lambda option: view.gap_m(own, view.movable, option * 3 * size_m - UP * size_m, 0.05)
    )
    entry = view.begin("topple", body)
    start = view.data.xipos[body].copy()
    began_s = view.data.time
    force = ExternalForce(view.model, view.data, body)
    while (view.data.xipos[body] - start) @ direction < 2 * size_m and view.data.time - began_s < LONGEST_S:
        force.move(direction * SPEED_M_S, np.zeros(3), bearing=False)
        yield NEXT_STEP
    force.let_go()
    view.end(entry, force_n=force.peak_n)


def _stacked(view: StateView, starts: Array) -> int | None:
    """A body that has been moved, and now touches only one free body, with the robot gone."""
    loose = {view.model.body(body).name for body in view.loose}
    for body in view.loose:
        moved = np.linalg.norm(view.data.xipos[body] - starts[body]) > MOVED_M
        stacked = moved and len(touched := view.touching(body)) == 1 and touched <= loose
        if stacked and view.gap_m(view.geoms(body), view.robot, most_m=AWAY_M) >= AWAY_M:
            return body
    return None
