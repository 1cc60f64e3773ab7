"""A rigid transform as integrations write it: sixteen numbers, row by row."""

import math
from itertools import combinations_with_replacement
from typing import Annotated

from pydantic import AfterValidator, Field

from eisa.isa.base import Bounded
from eisa.isa.world import Pose

IDENTITY_MATRIX = tuple(float(row == column) for row in range(4) for column in range(4))
SLACK = 2e-3  # admits three typed digits, as in 0.707


def _rigid(numbers: tuple[float, ...]) -> tuple[float, ...]:
    if numbers[12:] != (0, 0, 0, 1):
        raise ValueError("a transform is written row by row, so its last four numbers are 0, 0, 0, 1")
    rows = (a, b, c), (d, e, f), (g, h, i) = numbers[0:3], numbers[4:7], numbers[8:11]
    pairs = combinations_with_replacement(range(3), 2)
    errors = [sum(p * q for p, q in zip(rows[m], rows[n], strict=True)) - (m == n) for m, n in pairs]
    if max(map(abs, errors)) > SLACK or a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0:
        raise ValueError("the transform scales, shears or mirrors; its upper left 3x3 must be a rotation")
    return numbers


Matrix = Annotated[tuple[Bounded, ...], Field(min_length=16, max_length=16), AfterValidator(_rigid)]


def pose_of(matrix: tuple[float, ...]) -> Pose:
    """The matrix as a pose. It does without `Transform`, so that checking a file never loads numpy."""
    a, b, c, x, d, e, f, y, g, h, i, z = matrix[:12]
    multiples = (  # of the quaternion; the longest is the most precise
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    best = max(multiples, key=lambda each: math.hypot(*each))
    return Pose(position_m=(x, y, z), quaternion_xyzw=[part / math.hypot(*best) for part in best])


def product(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, ...]:
    """The matrix product: `second`, given in the frame `first`."""
    return tuple(
        sum(first[4 * row + k] * second[4 * k + column] for k in range(4)) for row in range(4) for column in range(4)
    )


def inverse(matrix: tuple[float, ...]) -> tuple[float, ...]:
    """The inverse of a rigid transform."""
    axes = (matrix[column:12:4] for column in range(3))
    rows = ((*axis, -sum(a * b for a, b in zip(axis, matrix[3:12:4], strict=True))) for axis in axes)
    return (*(number for row in rows for number in row), *IDENTITY_MATRIX[12:])
