"""Mugs, bowls and tools of seeded shapes, as triangle meshes in metres that stand on z = 0."""

import math
from itertools import pairwise
from random import Random

import numpy as np
import trimesh

SIDES = 32


def _lathe(profile):
    return trimesh.creation.revolve(np.array(profile), sections=SIDES)


def _rod(start, end, radius):
    return trimesh.creation.cylinder(radius, segment=np.array([start, end]), sections=16)


def _slab(size, x, y=0.0):
    return trimesh.creation.box(size).apply_translation((x, y, size[2] / 2))


def mug(random: Random):
    """Straight, tapered or bellied, with a loop for a handle."""
    u = random.uniform
    top, height, wall = u(0.036, 0.047), u(0.07, 0.1), u(0.004, 0.006)
    foot, belly, shares = top * u(0.75, 1), u(0, 0.004), np.linspace(0, 1, 6)
    radii = foot + (top - foot) * shares + belly * np.sin(math.pi * shares)
    outer = list(zip(radii, height * shares, strict=True))
    inner = list(zip(radii - wall, wall + (height - wall) * shares, strict=True))
    reach, thickness = u(0.022, 0.032), u(0.004, 0.006)
    loop = [
        (np.interp(z, shares, radii) + reach * out, 0, height * z)
        for out, z in ((0, 0.8), (0.7, 0.82), (1, 0.65), (0.85, 0.4), (0, 0.25))
    ]
    handle = [_rod(a, b, thickness) for a, b in pairwise(loop)]
    return trimesh.util.concatenate([_lathe([(0, 0), *outer, *inner[::-1], (0, wall)]), *handle])


def bowl(random: Random):
    """A flat foot, and a wall that curves up from it and still flares at the rim."""
    u = random.uniform
    rim, height, wall, end = u(0.055, 0.08), u(0.04, 0.06), u(0.004, 0.006), math.radians(u(60, 88))
    foot, turns = rim * u(0.35, 0.5), np.linspace(0.15, end, 7)
    out, up = np.sin(turns) - np.sin(turns[0]), np.cos(turns[0]) - np.cos(turns)
    out, up = out / out[-1], up / up[-1]
    outer = list(zip(foot + (rim - foot) * out, height * up, strict=True))
    inner = list(zip(foot - wall / 3 + (rim - foot - wall) * out, wall + (height - wall) * up, strict=True))
    return _lathe([(0, 0), *outer, *inner[::-1], (0, wall)])


def hammer(random: Random):
    u = random.uniform
    length, shaft, head = u(0.17, 0.22), u(0.009, 0.012), u(0.024, 0.03)
    handle = _rod((-length * 0.65, 0, head / 2), (length * 0.35, 0, head / 2), shaft)
    return trimesh.util.concatenate([handle, _slab((head, u(0.07, 0.09), head), length * 0.35)])


def spanner(random: Random):
    """Flat, with an open jaw at one end and a ring at the other."""
    u = random.uniform
    half, thick, jaw = u(0.06, 0.08), u(0.008, 0.012), u(0.014, 0.02)
    ring = trimesh.creation.annulus(0.009, 0.016, thick, sections=16).apply_translation((-half - 0.012, 0, thick / 2))
    prongs = [_slab((0.03, 0.009, thick), half + 0.015, side * jaw) for side in (-1, 1)]
    bars = [_slab((2 * half, u(0.014, 0.02), thick), 0), _slab((0.014, 2 * jaw + 0.009, thick), half)]
    return trimesh.util.concatenate([ring, *prongs, *bars])


def screwdriver(random: Random):
    """A waisted handle of six flats, lying on one of them."""
    u = random.uniform
    grip, radius, blade = u(0.08, 0.1), u(0.013, 0.017), u(0.07, 0.1)
    profile = [(0, 0), (0.7, 0), (1, 0.1), (1, 0.6), (0.7, 0.8), (1, 0.93), (0.6, 1), (0, 1)]
    handle = trimesh.creation.revolve(np.array(profile) * (radius, grip), sections=6)
    whole = trimesh.util.concatenate([handle, _rod((0, 0, grip * 0.95), (0, 0, grip + blade), 0.003)])
    whole.vertices = whole.vertices[:, [2, 0, 1]] + (-grip * 0.7, 0, radius * math.sqrt(3) / 2)
    return whole


MAKERS = (mug, bowl, hammer, mug, bowl, spanner, mug, bowl, screwdriver, mug)


def shape(index: int):
    """Its kind and its mesh."""
    maker = MAKERS[index % len(MAKERS)]
    return maker.__name__, maker(Random(f"mesh {index}"))
