"""Procedural distractors: everyday things made of primitives, each standing at its origin."""

import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from eisa.hardware.sim.randomization.decor import Kind, Primitive
from eisa.isa.base import Triple
from eisa.isa.world import Pose

PAPER = (0.9, 0.89, 0.84)
DARK = (0.15, 0.15, 0.17)
LYING = (0.0, math.sqrt(0.5), 0.0, math.sqrt(0.5))


class Form(NamedTuple):
    """A distractor's parts, the main one first, with the radius and the height that bound them."""

    primitives: tuple[Primitive, ...]
    radius_m: float
    height_m: float


def _part(kind: Kind, size_m: Triple, position_m: Triple, rgb: Triple, *, lying: bool = False) -> Primitive:
    pose = Pose(position_m=position_m, quaternion_xyzw=LYING) if lying else Pose(position_m=position_m)
    return Primitive(kind=kind, size_m=size_m, pose=pose, rgb=rgb)


def _bottle(random: Random, rgb: Triple) -> Form:
    radius = random.uniform(0.018, 0.028)
    half = random.uniform(0.035, 0.048)
    body = _part("cylinder", (radius, half, 0), (0, 0, half), rgb)
    label = _part("cylinder", (radius + 0.001, 0.35 * half, 0), (0, 0, half), PAPER)
    cap = _part("cylinder", (0.45 * radius, 0.012, 0), (0, 0, 2 * half + 0.012), DARK)
    return Form((body, label, cap), radius + 0.001, 2 * half + 0.024)


def _jar(random: Random, rgb: Triple) -> Form:
    radius = random.uniform(0.024, 0.036)
    half = radius * random.uniform(0.65, 0.95)
    body = _part("cylinder", (radius, half, 0), (0, 0, half), rgb)
    lid = _part("cylinder", (0.85 * radius, 0.004, 0), (0, 0, 2 * half + 0.004), random.choice([PAPER, DARK]))
    return Form((body, lid), radius, 2 * half + 0.008)


def _carton(random: Random, rgb: Triple) -> Form:
    size = (random.uniform(0.012, 0.018), random.uniform(0.022, 0.028), random.uniform(0.046, 0.06))
    body = _part("box", size, (0, 0, size[2]), rgb)
    label = _part("box", (size[0] + 0.001, 0.7 * size[1], 0.3 * size[2]), (0, 0, 1.1 * size[2]), PAPER)
    return Form((body, label), math.hypot(*size[:2]) + 0.001, 2 * size[2])


def _book(random: Random, rgb: Triple) -> Form:
    size = (random.uniform(0.03, 0.042), random.uniform(0.045, 0.06), random.uniform(0.006, 0.012))
    cover = _part("box", size, (0, 0, size[2]), rgb)
    pages = _part("box", (size[0] - 0.001, size[1] + 0.001, 0.7 * size[2]), (0.002, 0, size[2]), PAPER)
    return Form((cover, pages), math.hypot(*size[:2]) + 0.002, 2 * size[2])


def _fruit(random: Random, rgb: Triple) -> Form:
    radius = random.uniform(0.02, 0.032)
    size = (radius * random.uniform(1, 1.3), radius, 0.92 * radius)
    body = _part("ellipsoid", size, (0, 0, size[2]), rgb)
    stem = _part("box", (0.002, 0.002, 0.005), (0, 0, 2 * size[2] + 0.003), DARK)
    return Form((body, stem), size[0], 2 * size[2] + 0.008)


def _marker(random: Random, rgb: Triple) -> Form:
    radius = random.uniform(0.007, 0.01)
    half = random.uniform(0.04, 0.055)
    barrel = _part("cylinder", (radius, half, 0), (0, 0, radius), rgb, lying=True)
    cap = _part("cylinder", (radius + 0.001, 0.014, 0), (half - 0.012, 0, radius), DARK, lying=True)
    return Form((barrel, cap), half + radius, 2 * radius)


FORMS: tuple[Callable[[Random, Triple], Form], ...] = (_bottle, _jar, _carton, _book, _fruit, _marker)
