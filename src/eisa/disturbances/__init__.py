"""Seeded trouble for a simulated robot. It goes by what the simulator shows, and knows nothing of the executor."""

from eisa.disturbances.props import with_props
from eisa.disturbances.scenario import Scenario
from eisa.disturbances.script import KINDS, Disturbance

__all__ = ["KINDS", "Disturbance", "Scenario", "with_props"]
