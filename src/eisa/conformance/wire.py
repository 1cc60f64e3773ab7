"""Builders of plain JSON. Nothing here is validated, so that a case can send what no model would allow."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

Wire = dict[str, Any]
Point = Sequence[float]
UNHEARD_OF = "org.example.unheard_of"  # a name that no executor has


def q(value: Any, unit: str) -> Wire:
    """A quantity."""
    return {"value": value, "unit": unit}


def node(opcode: str, parameters: Wire, **more: Any) -> Wire:
    """A graph node with a new id. `more` are its other fields."""
    return {"instruction_id": str(uuid4()), "opcode": opcode, "parameters": parameters, **more}


def wait(seconds: float = 0.1, **more: Any) -> Wire:
    """A WAIT for a duration."""
    return node("WAIT", {"duration": q(seconds, "s")}, **more)


def until(predicate: Wire, timeout_s: float = 0.4) -> Wire:
    """A WAIT for a predicate, with a timeout."""
    return node("WAIT", {"until": predicate}, contract={"timeout": q(timeout_s, "s")})


def claiming(success: Wire) -> Wire:
    """An instruction that does nothing, and so may succeed only if `success` is true already."""
    return wait(contract={"success": success, "verify_within": q(0.2, "s")})


def edge(kind: str, sources: Sequence[Wire], target: Wire, **more: Any) -> Wire:
    """An edge between nodes."""
    names = [source["instruction_id"] for source in sources]
    return {"type": kind, "sources": names, "target": target["instruction_id"], **more}


def pose(
    frame: str, position_m: Point, tolerance_m: float, quaternion_xyzw: Point | None = None, tolerance_rad: float = 0.05
) -> Wire:
    """A pose with its tolerance. With no quaternion, any orientation does."""
    value: Wire = {"position": q(list(position_m), "m")}
    tolerance = {"position": q(tolerance_m, "m")}
    if quaternion_xyzw:
        value["quaternion_xyzw"] = list(quaternion_xyzw)
        tolerance["orientation"] = q(tolerance_rad, "rad")
    return {"frame": frame, "value": value, "tolerance": tolerance}


def ball(frame: str, center_m: Point, radius_m: float) -> Wire:
    """A spherical region."""
    return {"frame": frame, "value": {"type": "sphere", "center": q(list(center_m), "m"), "radius": q(radius_m, "m")}}


def limited(key: str, value: float, unit: str) -> Wire:
    """A safety envelope with one kinematic limit."""
    return {"kinematic_limits": {key: q(value, unit)}}


def without(message: Wire, key: str) -> Wire:
    """A copy of a message without one field."""
    return {name: value for name, value in message.items() if name != key}
