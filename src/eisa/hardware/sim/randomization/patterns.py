"""Procedural textures that tile without a seam: wood, stone, cloth, tiles and the like."""

import colorsys
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

SIDE = 256
Pattern = NDArray[np.floating]  # from 0, which has the darker color, to 1
Colors = tuple[tuple[float, float, float], tuple[float, float, float]]
ACROSS = (np.arange(SIDE, dtype=np.float32) / SIDE)[None, :]
DOWN = ACROSS.T


def noise(random: Generator, across: float, down: float) -> Pattern:
    """Smooth noise of unit deviation, with about this many cycles over the texture in each direction."""
    rows = fft.fftfreq(SIDE, 1 / SIDE).astype(np.float32)[:, None] / down
    columns = fft.rfftfreq(SIDE, 1 / SIDE).astype(np.float32) / across
    falloff = 1 / (1 + rows**2 + columns**2)
    falloff[0, 0] = 0
    phases = random.random((*falloff.shape, 2), np.float32).view(np.complex64)[..., 0] - (0.5 + 0.5j)
    values: Pattern = fft.irfft2(falloff * phases)
    return np.asarray(values / values.std())


def _cells(random: Generator, columns: int, rows: int, stagger: float, joint: float) -> tuple[Pattern, Pattern]:
    """A shade for each cell of a grid whose odd rows are staggered, and 1 on the joints between them."""
    down = DOWN * rows
    across = ACROSS * columns + stagger * (down.astype(int) % 2)
    shades = random.uniform(-1, 1, (rows, columns))[down.astype(int), across.astype(int) % columns]
    return shades, ((down % 1 < joint * rows) | (across % 1 < joint * columns)).astype(np.float32)


def wood(random: Generator) -> Pattern:
    """Grain that runs across."""
    rings = np.sin(2 * np.pi * (DOWN * random.integers(6, 16) + 0.45 * noise(random, 0.8, 3)))
    return np.asarray(0.55 + 0.16 * rings + 0.16 * noise(random, 2, 60))


def planks(random: Generator) -> Pattern:
    """Boards of different shades."""
    shades, joints = _cells(random, 1, 2 * int(random.integers(2, 5)), 0.5, 0.008)
    return np.asarray(0.6 + 0.25 * shades + 0.13 * noise(random, 2, 50) - 0.6 * joints)


def marble(random: Generator) -> Pattern:
    """Pale stone with veins."""
    clouds = noise(random, 2, 2)
    return np.asarray(0.9 + 0.07 * clouds - 0.7 * np.exp(-5 * np.abs(np.sin(np.pi * (ACROSS + 2 * DOWN) + clouds))))


def granite(random: Generator) -> Pattern:
    """Speckles."""
    return np.asarray(0.55 + 0.24 * noise(random, 45, 45) + 0.08 * noise(random, 4, 4))


def plaster(random: Generator) -> Pattern:
    """Faint clouds, as of paint or concrete."""
    return np.asarray(0.75 + 0.08 * noise(random, 3, 3) + 0.04 * noise(random, 40, 40))


def tiles(random: Generator) -> Pattern:
    """Square tiles, with grout."""
    count = int(random.integers(2, 7))
    shades, joints = _cells(random, count, count, 0, 0.012)
    return np.asarray(0.8 + 0.12 * shades + 0.05 * noise(random, 8, 8) - 0.7 * joints)


def bricks(random: Generator) -> Pattern:
    """A running bond, with pale mortar."""
    shades, joints = _cells(random, 4, 12, 0.5, 0.012)
    return np.asarray(0.3 + 0.2 * shades + 0.08 * noise(random, 30, 30) + 0.8 * joints)


def cloth(random: Generator) -> Pattern:
    """A weave: plain, striped or checked."""
    bands = [(axis * random.integers(4, 12)) % 1 < random.choice([0, 0.2, 0.5]) for axis in (ACROSS, DOWN)]
    threads = noise(random, 4, 90) + noise(random, 90, 4)
    return np.asarray(0.85 - 0.35 * bands[0] - 0.35 * bands[1] + 0.06 * threads)


Maker = Callable[[Generator], Pattern]
TOPS: tuple[Maker, ...] = (wood, wood, planks, marble, granite, cloth, plaster)
FLOORS: tuple[Maker, ...] = (planks, planks, tiles, tiles, granite, marble, plaster)
WALLS: tuple[Maker, ...] = (plaster, plaster, plaster, bricks, tiles, cloth, planks)


def colors_for(maker: Maker, random: Generator) -> Colors:
    """A darker and a lighter RGB color that suit a pattern."""
    if maker in (wood, planks, bricks) and random.random() < 0.8:
        hue, saturation, value = random.uniform((0.05, 0.25, 0.5), (0.11, 0.6, 0.92))
    else:
        hue, saturation, value = random.uniform((0, 0, 0.5), (1, 0.5, 0.95))
        saturation *= random.random() if maker is not cloth else 1
    darker = colorsys.hsv_to_rgb(hue, min(1, 1.25 * saturation), value * random.uniform(0.5, 0.75))
    return darker, colorsys.hsv_to_rgb(hue, 0.85 * saturation, value)


def painted(pattern: Pattern, colors: Colors) -> NDArray[np.uint8]:
    """A pattern's RGB pixels."""
    ramp = (255 * np.linspace(*colors, 256)).astype(np.uint8)
    return np.asarray(ramp.take((255 * pattern.clip(0, 1)).astype(np.uint8), axis=0))
