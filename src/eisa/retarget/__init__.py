"""The translation layer: from an instruction to canonical actions, and from a path to its timing. All pure."""

from eisa.retarget.action import CanonicalAction
from eisa.retarget.grip import Hold
from eisa.retarget.timing import time_scale
from eisa.retarget.translation import Grounding, Waypoint, retarget

__all__ = ["CanonicalAction", "Grounding", "Hold", "Waypoint", "retarget", "time_scale"]
