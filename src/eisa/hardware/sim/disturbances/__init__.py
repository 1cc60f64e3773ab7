"""Seeded disturbances of a simulated robot. They go by the simulator's state, and know nothing of the executor."""

from eisa.hardware.sim.disturbances.obstacles import with_props
from eisa.hardware.sim.disturbances.scenario import Scenario
from eisa.hardware.sim.disturbances.script import KINDS, Disturbance

__all__ = ["KINDS", "Disturbance", "Scenario", "with_props"]
