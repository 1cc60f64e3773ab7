"""A robot is data: one YAML file, from which everything else about it is derived."""

from eisa.robots.catalog import bundled_robots, load_robot
from eisa.robots.embodiment import Manipulator, Robot

__all__ = ["Manipulator", "Robot", "bundled_robots", "load_robot"]
