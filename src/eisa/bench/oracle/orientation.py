"""Whether a thing ended the way up that a call asked for, and facing the asked way."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from eisa.bench.oracle.history import History
from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.placement import LEAN_DEGREES, lies, stands
from eisa.bench.oracle.shapes import Array, corners, lean_degrees, rotation, solid

Call = Mapping[str, Any]
HEADING_DEGREES = 5.0  # unless the call says
SLACK_DEGREES = 2.0  # for where exactly a part or a target is taken to be
DEEP = 0.3  # of a vessel's height
Z = np.array([0.0, 0, 1])


def misoriented(record: Record, call: Call) -> Iterator[str]:
    """What is wrong with the final orientation of a call's object, in words."""
    return CALLS[call["kind"]](record, call["object"], call)


def _stand(record: Record, name: str, call: Call) -> Iterator[str]:
    return _attitude(record, name, "upside_down" if call.get("upside_down") else "standing")


def _lay(record: Record, name: str, _: Call) -> Iterator[str]:
    return _attitude(record, name, "lying")


def _turn_over(record: Record, name: str, call: Call) -> Iterator[str]:
    up = rotation(record.data, record.model.body(name).id)[2]
    if (miss := min(_degrees(up, -start[2]) for start in _starts(record, name, call))) > LEAN_DEGREES:
        yield f"{name} is {miss:.0f} degrees from being turned over"


def _rotate(record: Record, name: str, call: Call) -> Iterator[str]:
    end = rotation(record.data, record.model.body(name).id)
    asked = Rotation.from_rotvec(Z * call["by"]).as_matrix()
    errors = [Rotation.from_matrix(end @ (asked @ start).T).as_rotvec(True) for start in _starts(record, name, call)]
    x, y, z = min(errors, key=np.linalg.norm)
    if abs(z) > _most_degrees(call) or math.hypot(x, y) > LEAN_DEGREES:
        yield f"{name} is {z:.0f} degrees off its turn, and tipped by {math.hypot(x, y):.0f}"


def _face(record: Record, name: str, call: Call) -> Iterator[str]:
    data = record.data
    body = record.model.body(name).id
    side = rotation(data, body) @ call["axis"] if "axis" in call else _to_part(record, name, call["part"])
    side = -side if call.get("away") else side
    if "toward" in call:
        box = corners(record.model, data, record.geoms(call["toward"]) & solid(record.model))
        wanted = ((box.min(axis=0) + box.max(axis=0)) / 2 - data.subtree_com[body]) * (1, 1, 0)
    else:
        frame = call.get("frame", "").removeprefix("entity/")
        is_body = mujoco.mj_name2id(record.model, mujoco.mjtObj.mjOBJ_BODY, frame) > 0 and frame
        wanted = (rotation(data, record.model.body(frame).id) if is_body else np.eye(3)) @ call["direction"]
    is_level = abs(wanted[2]) < math.hypot(*wanted[:2])
    miss = _degrees(side * (1, 1, 0), wanted * (1, 1, 0)) if is_level else _degrees(side, wanted)
    if miss > (_most_degrees(call) if is_level else LEAN_DEGREES):
        yield f"{name} faces {miss:.0f} degrees off"
    if "attitude" in call:
        yield from _attitude(record, name, call["attitude"])


def _attitude(record: Record, name: str, attitude: str) -> Iterator[str]:
    """A vessel goes by its mouth, and anything else by its long axis."""
    if (mouth := _mouth(record, name)) is not None:
        tipped = _degrees(mouth, Z)
        is_dish = np.ptp(_corners(record, name) @ mouth) < np.ptp(_corners(record, name), axis=0).max() / 2
        holds = {
            "standing": tipped <= LEAN_DEGREES,
            "upside_down": tipped >= 180 - LEAN_DEGREES,
            "lying": tipped <= LEAN_DEGREES if is_dish else 45 <= tipped <= 135,
        }[attitude]
    elif attitude == "upside_down":
        heights_m = _corners(record, name)[:, 2]
        top_heavy = record.data.body(name).subtree_com[2] > (heights_m.min() + heights_m.max()) / 2
        holds = top_heavy and (lean_degrees(record.model, record.data, record.model.body(name).id) or 0) <= LEAN_DEGREES
    else:
        holds = (stands if attitude == "standing" else lies)(record, name)
    if not holds:
        yield f"{name} is not {attitude.replace('_', ' ')}"


def _mouth(record: Record, name: str) -> Array | None:
    """The axis of its frame, in the world, along which a ray gets deep into it and has walls all round."""
    model = record.model
    data = record.data
    body = model.body(name).id
    center = data.subtree_com[body]
    model.geom_group = record.geoms(name) & solid(model)
    only_own = np.array([0, 1, 0, 0, 0, 0], np.uint8)

    def ray_m(origin: Array, direction: Array) -> float:
        return float(mujoco.mj_ray(model, data, origin, np.ascontiguousarray(direction), only_own, True, -1, None))

    axes = np.vstack([rotation(data, body).T, -rotation(data, body).T])
    for axis in axes:
        heights_m = (_corners(record, name) - center) @ axis
        above = center + axis * (heights_m.max() + 0.001)
        if (depth_m := ray_m(above, -axis)) > DEEP * np.ptp(heights_m):
            within = above - axis * depth_m * 0.7
            if all(ray_m(within, side) > 0 for side in axes if abs(side @ axis) < 0.5):
                return np.asarray(axis)
    return None


def _to_part(record: Record, name: str, part: str) -> Array:
    """The way to the geoms that have the part in their names, or else to those that stick out furthest sideways."""
    model = record.model
    geoms = np.flatnonzero(record.geoms(name) & solid(model))
    offsets = record.data.geom_xpos[geoms] - record.data.body(name).subtree_com
    named = np.array([part in f"{model.geom(geom).name} {model.body(model.geom_bodyid[geom]).name}" for geom in geoms])
    aside_m = np.linalg.norm(offsets[:, :2], axis=1)
    return np.asarray(offsets[named if named.any() else aside_m > 0.9 * aside_m.max()].mean(axis=0))


def _starts(record: Record, name: str, call: Call) -> Sequence[Array]:
    """The rotations that a turn may count from. Of a thing that was moved before, any that it was taken at."""
    body = record.model.body(name).id
    if not call.get("moved_before"):
        return [rotation(record.idle, body)]
    taken = np.flatnonzero(np.diff(History(record, body).touched.astype(int)) > 0)
    return [rotation(record.state_at(step), body) for step in taken[1:]] or [rotation(record.idle, body)]


def _corners(record: Record, name: str) -> Array:
    return corners(record.model, record.data, record.geoms(name) & solid(record.model))


def _most_degrees(call: Call) -> float:
    return (math.degrees(call["tolerance"]) if "tolerance" in call else HEADING_DEGREES) + SLACK_DEGREES


def _degrees(first: Array, second: Array) -> float:
    return math.degrees(math.atan2(np.linalg.norm(np.cross(first, second)), first @ second)) if first.any() else 180.0


CALLS: dict[str, Callable[[Record, str, Call], Iterator[str]]] = {
    "eisa.stand": _stand,
    "eisa.lay": _lay,
    "eisa.turn_over": _turn_over,
    "eisa.rotate": _rotate,
    "eisa.face": _face,
}
