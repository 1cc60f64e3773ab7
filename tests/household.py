"""Household objects of several sizes, as MJCF geoms. Each stands on z = 0, and none of its geoms has a name."""

import math
from itertools import pairwise

import numpy as np


def numbers(*values):
    return " ".join(f"{value:.5f}" for value in values)


def block(at, half, more=""):
    return f'<geom type="box" pos="{numbers(*at)}" size="{numbers(*half)}" {more}/>'


def rod(start, end, radius, kind="cylinder", more=""):
    return f'<geom type="{kind}" fromto="{numbers(*start, *end)}" size="{radius}" {more}/>'


def vessel(radius, height, flare=0.0, wall=0.002, facets=16):
    """With `flare` its wall leans out by that angle."""
    geoms = rod((0, 0, 0), (0, 0, 2 * wall), radius)
    middle = radius + math.tan(flare) * height / 2
    half = (wall, (2 * middle - radius) * math.tan(math.pi / facets), height / 2 / math.cos(flare) - wall / 2)
    for angle in np.arange(facets) * 2 * math.pi / facets:
        c, s = math.cos(angle), math.sin(angle)
        axes = numbers(c * math.cos(flare), s * math.cos(flare), -math.sin(flare), -s, c, 0)
        geoms += block((middle * c, middle * s, height / 2 + wall / 2), half, f'xyaxes="{axes}"')
    return geoms


def chain(points, radius):
    return "".join(rod(start, end, radius, "capsule") for start, end in pairwise(points))


def loop(radius, height, out=0.035):
    corners = [(radius, 0.8), (radius + out, 0.8), (radius + out, 0.25), (radius, 0.25)]
    return chain([(x, 0, share * height) for x, share in corners], 0.005)


def mug(radius=0.035, height=0.085):
    return vessel(radius, height) + loop(radius + 0.003, height)


def pan(radius=0.07):
    return vessel(radius, 0.035) + block((radius + 0.055, 0, 0.03), (0.055, 0.01, 0.006))


def pot(radius=0.07):
    return vessel(radius, 0.08) + "".join(block((0, s * (radius + 0.015), 0.07), (0.02, 0.015, 0.004)) for s in (-1, 1))


def pail(radius=0.055):
    bail = [(radius, 0, 0.07), (0.6 * radius, 0, 0.13), (-0.6 * radius, 0, 0.13), (-radius, 0, 0.07)]
    return vessel(radius, 0.075) + chain(bail, 0.005)


def teapot():
    spout = rod((-0.04, 0, 0.03), (-0.095, 0, 0.075), 0.008)
    return rod((0, 0, 0), (0, 0, 0.08), 0.045) + loop(0.045, 0.08) + spout


def bottle(radius=0.03, height=0.12, neck=0.012):
    return rod((0, 0, 0), (0, 0, height), radius) + rod((0, 0, height), (0, 0, height + 0.05), neck)


def goblet():
    foot = rod((0, 0, 0), (0, 0, 0.005), 0.03) + rod((0, 0, 0.005), (0, 0, 0.07), 0.007)
    return foot + f'<frame pos="0 0 0.07">{vessel(0.03, 0.06)}</frame>'


def lid(radius=0.07):
    return rod((0, 0, 0), (0, 0, 0.006), radius) + rod((0, 0, 0.006), (0, 0, 0.03), 0.012)


def hammer():
    return block((0, 0, 0.012), (0.08, 0.011, 0.011)) + block((0.095, 0, 0.014), (0.015, 0.045, 0.014))


def screwdriver():
    return rod((-0.09, 0, 0.014), (0, 0, 0.014), 0.014) + rod((0, 0, 0.014), (0.11, 0, 0.014), 0.003)


def knife():
    return block((-0.05, 0, 0.008), (0.05, 0.011, 0.008)) + block((0.065, 0, 0.008), (0.065, 0.014, 0.001))


def loose(name, geoms, at=(0.5, -0.1, 0), euler=(0, 0, 0), density=500):
    """The geoms as a free body. `euler` is in degrees."""
    geoms = geoms.replace("<geom ", f'<geom density="{density}" ')
    return f'<body name="{name}" pos="{numbers(*at)}" euler="{numbers(*euler)}"><freejoint/>{geoms}</body>'
