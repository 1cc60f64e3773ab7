"""A flat foot on the ground. Points in the plane are complex numbers, x + iy."""

import cmath
from typing import NamedTuple

RIM_M = 0.004 + 0.004j  # of a sole, along and across, which the center of pressure avoids so that the foot stays flat


class Foothold(NamedTuple):
    """The pose of a level sole's middle."""

    position: complex
    heading_rad: float
    height_m: float

    @property
    def facing(self) -> complex:
        """The unit vector from its heel to its toe."""
        return cmath.rect(1, self.heading_rad)

    def ahead(self, distance_m: float) -> complex:
        """The point this far toward its toe."""
        return self.position + cmath.rect(distance_m, self.heading_rad)


class Pressure(NamedTuple):
    """The share of the robot's weight that a foot bears, and its center of pressure."""

    share: float
    center: complex
    height_m: float


def clip(value: float, low: float, high: float) -> float:
    """The nearest value within bounds."""
    return low if value < low else high if value > high else value


def within(offset: complex, facing: complex, half: complex) -> complex:
    """The nearest offset inside a rectangle of these half sides, whose length lies along `facing`."""
    own = offset / facing
    return complex(clip(own.real, -half.real, half.real), clip(own.imag, -half.imag, half.imag)) * facing


def shortened(vector: complex, most: float) -> complex:
    """The vector, cut to a length."""
    length = abs(vector)
    return vector if length <= most else vector * most / length


def on_one_foot(foot: Foothold, zmp: complex, half: complex) -> Pressure:
    """The pressure under one foot that comes nearest to a zero-moment point (ZMP)."""
    return Pressure(1.0, foot.position + within(zmp - foot.position, foot.facing, half), foot.height_m)


def on_both_feet(feet: list[Foothold], zmp: complex, half: complex) -> list[Pressure]:
    """The pressures under two feet that come nearest to a ZMP, by turns solving for the shares and for the centers."""
    first, second = feet
    facings = first.facing, second.facing
    near = first.position
    far = second.position
    for _ in range(3):
        share = clip(((zmp - near) / (far - near)).real, 0, 1)
        offset = zmp - (first.position + share * (second.position - first.position))
        near = first.position + within(offset, facings[0], half)
        far = second.position + within(offset, facings[1], half)
    return [Pressure(1 - share, near, first.height_m), Pressure(share, far, second.height_m)]


def center_of(pressures: list[Pressure]) -> complex:
    """The ZMP of these pressures."""
    return sum(each.share * each.center for each in pressures)
