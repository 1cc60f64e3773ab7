"""Foxglove's basic types, as JSON data."""

import math
from collections.abc import Iterable
from typing import Any

Message = dict[str, Any]
WORLD = "world"
IDENTITY = {"position": {"x": 0, "y": 0, "z": 0}, "orientation": {"x": 0, "y": 0, "z": 0, "w": 1}}
_PRIMITIVES = ("metadata", "arrows", "cubes", "spheres", "cylinders", "lines", "triangles", "texts", "models")


def stamp(time_s: float) -> Message:
    """A time."""
    sec, nsec = divmod(round(time_s * 1e9), 10**9)
    return {"sec": sec, "nsec": nsec}


def axes(values: Iterable[float]) -> Message:
    """A vector, or an xyzw quaternion."""
    return known(**dict(zip("xyzw", map(float, values), strict=False)))


def known(**fields: Any) -> Message:
    """The fields that have a value. JSON has no infinity and no NaN, and a plot leaves a gap for what is left out."""
    return {
        key: value
        for key, value in fields.items()
        if value is not None and (not isinstance(value, float) or math.isfinite(value))
    }


def entity(name: str, frame: str, time_s: float, **primitives: list[Message]) -> Message:
    """Shapes that follow a frame, and are shown until others of this name replace them."""
    lasting = {"timestamp": stamp(time_s), "frame_id": frame, "id": name, "lifetime": stamp(0), "frame_locked": True}
    return lasting | {kind: primitives.get(kind, []) for kind in _PRIMITIVES}
