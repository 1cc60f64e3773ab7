"""Checks of contact-rich calls against a replayed physics record.

Each function takes the record and a call's arguments, and yields what is wrong.
"""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np

from eisa.bench.oracle.insertion import inserted
from eisa.bench.oracle.mechanism import Joint, joints_of
from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.placement import Spot
from eisa.bench.oracle.shapes import FORCE_WINDOW_S, corners, on_ground, rotation, tilt_degrees

FILM_M = 0.0015  # a tool covers the points of a surface to which it comes this near
FORCE_BAND = 0.2
STEADY_SHARE = 0.95
PUSH_TILT_DEGREES = 11.5
OPEN_RAD = math.radians(75)
ON_RAD = math.radians(30)


def opened(record: Record, target: str, amount: float | None = None, **_: object) -> Iterator[str]:
    """Checks that a joint is open, by `amount` of its span if that is given, and released."""
    (joint,) = joints_of(record, target)
    position = joint.opening(record.data.qpos)
    enough = abs(position - amount * joint.span) <= joint.slack if amount else position >= _least(joint, OPEN_RAD)
    if not enough:
        yield f"{target} is not open: it stands at {position:.3f} of {joint.span:.3f}"
    yield from _let_go(record, target)


def closed(record: Record, target: str, **_: object) -> Iterator[str]:
    """Checks that a joint is closed and released."""
    (joint,) = joints_of(record, target)
    if not joint.is_shut(record.data.qpos):
        yield f"{target} is not closed: it stands at {joint.opening(record.data.qpos):.3f}"
    yield from _let_go(record, target)


def turned_on(record: Record, target: str, **_: object) -> Iterator[str]:
    """Checks that a knob or switch is far enough from off, and released."""
    (joint,) = joints_of(record, target)
    if (position := joint.opening(record.data.qpos)) < _least(joint, ON_RAD):
        yield f"{target} is not on: it stands at {position:.3f} of {joint.span:.3f}"
    yield from _let_go(record, target)


def turned(record: Record, target: str, to: float, **_: object) -> Iterator[str]:
    """Checks that a hinge is at this angle from closed, and released."""
    (joint,) = joints_of(record, target)
    if abs((position := joint.opening(record.data.qpos)) - to) > joint.slack:
        yield f"{target} stands at {position:.3f} rad, not at {to:.3f}"
    yield from _let_go(record, target)


def pressed(record: Record, target: str, **_: object) -> Iterator[str]:
    """Checks that a button went through 80% of its travel at some time, and is released."""
    (joint,) = joints_of(record, target)
    if (deepest := record.farthest[joint.address]) < 0.8 * (span := np.abs(joint.limits).max()):
        yield f"{target} was not pressed: it went {deepest:.4f} of {span:.4f}"
    yield from _let_go(record, target)


def pushed(record: Record, object: str, target: str | Spot, tolerance: float = 0.02, **_: Any) -> Iterator[str]:
    """Checks that an object rests upright at `target`, which is a body's name or a position."""
    model = record.model
    body = record.model.body(object).id
    goal = record.data.body(target).xpos if isinstance(target, str) else target.in_world(model, record.data)
    if (miss := np.linalg.norm((record.data.xpos[body] - goal)[:2])) > tolerance:
        yield f"{object} is {miss:.3f} m from {target}"
    tilt = tilt_degrees(model, body, rotation(record.start, body), rotation(record.data, body))
    if tilt > PUSH_TILT_DEGREES or not record.left_alone(object):
        yield f"{object} has toppled, or is not at rest and let go"
    if on_ground(model, record.data, body) and not on_ground(model, record.idle, body):
        yield f"{object} was pushed onto the ground"


def screwed(record: Record, target: str, pitch: float, depth: float, **_: object) -> Iterator[str]:
    """Checks that a screw is at its depth to within an eighth of a turn, and was turned and not hammered in."""
    hinge, slide = sorted(joints_of(record, target), key=lambda joint: joint.slides)
    advance = abs(record.data.qpos[slide.address])
    turns = abs(record.data.qpos[hinge.address]) / math.tau
    if advance < depth - pitch / 8:
        yield f"{target} is {advance:.4f} m deep, short of {depth} m"
    if abs(turns - advance / pitch) > 0.25:
        yield f"{target} advanced {advance:.4f} m in {turns:.2f} turns"


def poured(record: Record, object: str, target: str, share: float = 1, **_: Any) -> Iterator[str]:
    """Checks that this share of the source's contents is inside the target."""
    model = record.model
    source = record.start.body(object)
    hull = corners(model, record.start, record.geoms(object))
    axes = source.xmat.reshape(3, 3)
    low = (hull @ axes).min(axis=0)
    high = (hull @ axes).max(axis=0)
    loose = [model.body(body).name for body in np.flatnonzero(model.body_dofnum == 6) if body != source.id]
    beads = [name for name in loose if ((low < (at := record.start.body(name).xipos @ axes)) & (at < high)).all()]
    if (arrived := sum(record.inside(name, target) for name in beads)) < max(1, share * len(beads) - 1e-9):
        yield f"{arrived} of the {len(beads)} things in {object} are inside {target}"


def wiped(
    record: Record,
    tool: str,
    target: str,
    region: Any = None,
    force: float = 8,
    share: float = 0.9,
    steady: bool = True,
    **_: object,
) -> Iterator[str]:
    """Checks coverage and normal force over the stroke, from first touch to last. The tool must be one box."""
    model = record.model
    (pad,), (top,) = (np.flatnonzero(record.geoms(name)) for name in (tool, target))
    forces, places, turns = (np.array(column) for column in zip(*record.rubbing[tool, target], strict=True))
    steps = (np.arange(30) + 0.5) / 30 - 0.5
    region = region or {"size": 2 * model.geom_size[top, :2]}
    flat = np.array(list(product(steps, steps))) * region["size"] + region.get("center", (0, 0))
    dirty = points = np.column_stack([flat, np.full(len(flat), model.geom_size[top, 2] + FILM_M)])
    for place, turn in zip(places[forces >= force / 2][::5], turns[forces >= force / 2][::5], strict=True):
        dirty = dirty[(np.abs((dirty - place) @ turn) > model.geom_size[pad]).any(axis=1)]
    if (clean := 1 - len(dirty) / len(points)) < share:
        yield f"{clean:.0%} of the region on {target} was wiped"
    if steady and (touching := np.flatnonzero(forces)).size > 1:
        span = slice(touching[0], touching[-1] + 1)
        speeds = np.linalg.norm(np.gradient(places[span, :2], model.opt.timestep, axis=0), axis=1)
        window = round(FORCE_WINDOW_S / model.opt.timestep)
        stroke = np.convolve(forces, np.ones(window) / window, "same")[span][speeds > 0.005]
        if stroke.size and (kept := np.mean(np.abs(stroke - force) <= FORCE_BAND * force)) < STEADY_SHARE:
            yield f"the force on {target} was within {FORCE_BAND:.0%} of {force} N for {kept:.0%} of the stroke"


def _least(joint: Joint, enough_rad: float) -> float:
    return 7 / 8 * joint.span if joint.slides else min(7 / 8 * joint.span, enough_rad)


def _let_go(record: Record, target: str) -> Iterator[str]:
    if record.in_hand(target):
        yield f"the robot still touches {target}"


JUDGES: dict[str, Callable[..., Iterator[str]]] = {
    "eisa.open": opened,
    "eisa.close": closed,
    "eisa.turn_on": turned_on,
    "eisa.turn_off": closed,
    "eisa.turn": turned,
    "eisa.press": pressed,
    "eisa.push": pushed,
    "eisa.screw": screwed,
    "eisa.insert": inserted,
    "eisa.pour": poured,
    "eisa.wipe": wiped,
}
