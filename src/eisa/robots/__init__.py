"""A robot is data: one YAML file, from which everything else about it is derived.

`eisa.model` builds it, `eisa.hardware` has its joint groups and end effectors, `eisa.executor.control` its controllers.
"""

from eisa.robots.catalog import bundled_robots, installed_robots, load_robot
from eisa.robots.descriptor import Descriptor, Manipulator
from eisa.robots.embodiment import Robot

__all__ = ["Descriptor", "Manipulator", "Robot", "bundled_robots", "installed_robots", "load_robot"]
