"""Level 4: the translation layer, from an instruction to canonical actions and from a path to its timing.

All of it is pure. It retargets instructions from robot to robot, and not a person's motion.
"""

from eisa.retarget.action import CanonicalAction
from eisa.retarget.canonical import canonical_json
from eisa.retarget.grip_force import Hold
from eisa.retarget.grounding import Grounding, Waypoint
from eisa.retarget.regions import ArcRegion, Fov, PathRegion, SensorPose, SurfaceRegion, VolumeRegion
from eisa.retarget.sweeps import Sweep, sweep
from eisa.retarget.time_parameterization import time_scale
from eisa.retarget.translation import retarget

__all__ = [
    "ArcRegion",
    "CanonicalAction",
    "Fov",
    "Grounding",
    "Hold",
    "PathRegion",
    "SensorPose",
    "SurfaceRegion",
    "Sweep",
    "VolumeRegion",
    "Waypoint",
    "canonical_json",
    "retarget",
    "sweep",
    "time_scale",
]
