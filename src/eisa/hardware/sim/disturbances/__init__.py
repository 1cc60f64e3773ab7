"""Seeded trouble for a simulated robot. It goes by what the simulator shows, and knows nothing of the executor."""

from eisa.hardware.sim.disturbances.obstacles import with_props
from eisa.hardware.sim.disturbances.scenario import Scenario
from eisa.hardware.sim.disturbances.script import KINDS, Disturbance

__all__ = ["KINDS", "Disturbance", "Scenario", "with_props"]
