"""Catches a shape that was written in other units than metres."""

from eisa.geometry.transform import Array

SMALLEST_M = 0.004
LARGEST_MOVABLE_M = 1.5
LARGEST_FIXED_M = 10.0
UNITS = {"millimetres": 0.001, "centimetres": 0.01}


def check_scale(extents: Array, scale: Array, *, movable: bool) -> None:
    """Raises `ValueError` with the rest of a sentence that begins with the shape's name."""
    longest = (extents * scale).max()
    largest = LARGEST_MOVABLE_M if movable else LARGEST_FIXED_M
    if SMALLEST_M <= longest <= largest:
        return
    guesses = {"metres": 1, **UNITS}.items()
    fitting = [(unit, k) for unit, k in guesses if SMALLEST_M * 2 <= extents.max() * k <= largest]
    remedy = "; ".join(f"if it is in {unit}, set body_scale: [{k}, {k}, {k}]" for unit, k in fitting)
    size = " x ".join(f"{each:.3g}" for each in extents * scale)
    raise ValueError(
        f"measures {size} m, and the longest side of a {'movable' if movable else 'fixed'} object must be "
        f"{SMALLEST_M} to {largest:g} m; {remedy or 'set body_scale so that it is in metres'}"
    )
