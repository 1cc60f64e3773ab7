"""Solids with holes, slots and shafts, made of convex parts."""

import math

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Transform, rotation_about
from eisa.isa.world import Shape


def part(kind, half, at=(0, 0, 0), yaw=0.0):
    return Shape(kind=kind, half_size_m=half, pose=Transform(np.array(at, float), rotation_about(UP, yaw)).to_pose())


def tube(sides, width, height, at=(0, 0, 0), wall=0.008):
    """The walls of a regular hole, which is `width` across twice its apothem and stands on `at`."""
    half = (wall / 2, (width / 2 + wall) * math.tan(math.pi / sides), height / 2)
    turns = (rotation_about(UP, 2 * math.pi * side / sides) for side in range(sides))
    middles = [turn @ ((width + wall) / 2, 0, height / 2) for turn in turns]
    return [part("box", half, middle + at, math.atan2(middle[1], middle[0])) for middle in middles]


def socket(sides, width, depth):
    return [*tube(sides, width, depth), part("box", (0.05, 0.05, 0.005), (0, 0, -0.005))]


def solid(*shapes):
    return ConvexSet.of(shapes)
