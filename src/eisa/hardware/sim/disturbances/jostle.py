"""Shoves the trunk of a mobile robot, from any side."""

import math
from random import Random

import numpy as np

from eisa.hardware.sim.disturbances.script import POLL_S, Script
from eisa.hardware.sim.disturbances.state_view import StateView

N_PER_KG = (1.5, 2.3)  # of the robot's mass
DURATION_S = 0.2
AFTER_M = (0.1, 0.6)  # how far the base has gone when it comes


def jostle(view: StateView, random: Random) -> Script:
    """Waits until the base is on its way, and then pushes it level with a steady force."""
    base = view.assembly.base
    assert base
    start = view.data.xpos[base.body, :2].copy()
    after_m = random.uniform(*AFTER_M)
    while math.dist(view.data.xpos[base.body, :2], start) < after_m:
        yield POLL_S
    force_n = float(random.uniform(*N_PER_KG) * view.model.body_subtreemass[base.body])
    bearing_rad = random.uniform(-math.pi, math.pi)
    entry = view.begin("jostle", base.body)
    view.data.xfrc_applied[base.body, :2] = force_n * np.array([math.cos(bearing_rad), math.sin(bearing_rad)])
    yield DURATION_S
    view.data.xfrc_applied[base.body] = 0
    view.end(entry, force_n=force_n, bearing_rad=bearing_rad)
