"""Fixtures with a joint. Each faces the robot, and its joint's zero and sign are random."""

from dataclasses import dataclass

import numpy as np

from eisa.bench.awkward.problems.draft import Draft, Vector, numbers
from eisa.bench.awkward.problems.things import BROWN, WALL_M, WHITE, geom, open_box

HANDLE_M = 0.05  # how far a handle stands from its panel
LIGHT = 'density="450"'


@dataclass(frozen=True)
class Joint:
    """A joint, in meters or radians from closed. Its spring is relaxed at `rest`, and the part begins at `start`."""

    travel: float
    damping: float
    friction: float
    stiffness: float = 0
    rest: float = 0
    start: float = 0


@dataclass(frozen=True)
class Chest:
    """The closed drawer: the x of its front, the middle of its floor, and the height that it has room for."""

    front_m: float
    middle: tuple[float, float]
    floor_m: float
    room_m: float
    half_width_m: float
    travel_m: float


def runner(draft: Draft, *, opened: bool = False) -> Joint:
    """A random slide for a drawer."""
    travel_m = draft.uniform(0.13, 0.16)
    return Joint(travel_m, draft.uniform(5, 12), draft.uniform(0.8, 3), start=travel_m * opened)


def chest(draft: Draft, joint: Joint, room_m: float | None = None, plinth_m: float | None = None) -> Chest:
    """Adds a chest with one drawer."""
    room_m = room_m or draft.uniform(0.06, 0.09)
    plinth_m = plinth_m or draft.uniform(0.07, 0.13)
    x = draft.uniform(0.7, 0.75)
    y = draft.uniform(-0.05, 0.05)
    depth = 0.09
    width = draft.uniform(0.09, 0.12)
    top_m = plinth_m + 0.002 + WALL_M + room_m
    panels = [
        ((depth, width + 0.012, plinth_m / 2), (0, 0, plinth_m / 2)),
        ((depth, width + 0.012, 0.005), (0, 0, top_m + 0.005)),
        ((0.004, width + 0.012, top_m / 2), (depth + 0.004, 0, top_m / 2)),
        *(((depth, 0.005, top_m / 2), (0, sign * (width + 0.007), top_m / 2)) for sign in (1, -1)),
    ]
    face = -depth - 0.012
    grip = room_m / 2 + 0.005
    part = (
        f'<frame pos="-0.003 0 0">{open_box((depth, width), min(0.05, room_m - 0.005), WHITE, LIGHT)}</frame>'
        + geom("box", (0.005, width + 0.008, room_m / 2 + 0.002), (face + 0.005, 0, room_m / 2 + 0.002), WHITE, LIGHT)
        + _handle("drawer", (face - HANDLE_M, -0.055, grip), (face - HANDLE_M, 0.055, grip), (HANDLE_M, 0, 0))
    )
    drawer = _part(draft, "drawer", "slide", (0, 0, plinth_m + 0.002), (-1, 0, 0), joint, part)
    draft.fixed("chest", _carcass(panels) + drawer, (x, y))
    return Chest(x + face, (x, y), top_m - room_m, room_m, width, joint.travel)


def cupboard(draft: Draft, joint: Joint) -> tuple[tuple[float, float], float]:
    """Adds a cupboard whose door is hinged on `draft.side`. Returns the hinge's position and the door's width."""
    x = draft.uniform(0.72, 0.77)
    y = draft.uniform(-0.04, 0.04)
    half = draft.uniform(0.095, 0.12)
    side = draft.side
    panels = [
        ((0.08, half, 0.025), (0, 0, 0.025)),
        ((0.08, half, 0.005), (0, 0, 0.295)),
        ((0.004, half, 0.12), (0.076, 0, 0.17)),
        *(((0.08, 0.005, 0.12), (0, sign * (half - 0.005), 0.17)) for sign in (1, -1)),
    ]
    bar = (-0.005 - HANDLE_M, -side * (2 * half - 0.035))
    part = geom("box", (0.005, half, 0.13), (0, -side * half, 0), WHITE, LIGHT)
    part += _handle("door", (*bar, -0.04), (*bar, 0.08), (HANDLE_M, 0, 0))
    door = _part(draft, "door", "hinge", (-0.09, side * half, 0.165), (0, 0, -side), joint, part)
    draft.fixed("cupboard", _carcass(panels) + door, (x, y))
    return (x - 0.09, y + side * half), 2 * half


def trunk(draft: Draft, joint: Joint) -> tuple[tuple[float, float], float]:
    """Adds a trunk whose lid is hinged at the back. Returns the middle of the closed lid's top, and its height."""
    x = draft.uniform(0.48, 0.56)
    y = draft.uniform(-0.1, 0.1)
    half = 0.07
    height_m = draft.uniform(0.06, 0.12)
    bar_x = -2 * half + 0.012
    bar_z = 0.004 + HANDLE_M
    part = geom("box", (half, 0.09, 0.004), (-half, 0, 0), WHITE, LIGHT)
    part += _handle("lid", (bar_x, -0.05, bar_z), (bar_x, 0.05, bar_z), (0, 0, -HANDLE_M))
    lid = _part(draft, "lid", "hinge", (half, 0, height_m + 0.006), (0, 1, 0), joint, part)
    draft.fixed("trunk", open_box((half, 0.09), height_m) + lid, (x, y))
    return (x, y), height_m + 0.01


def stove(draft: Draft, joint: Joint, spot: Vector) -> float:
    """Adds a stove with a winged knob on top. Returns the height of that top."""
    height_m = draft.uniform(0.03, 0.08)
    part = geom("cylinder", (0.022, 0.004), (0, 0, 0.004)) + geom("box", (0.026, 0.006, 0.015), (0, 0, 0.023))
    knob = _part(draft, "knob", "hinge", (0, 0, height_m + 0.001), (0, 0, 1), joint, part, shifted=False)
    draft.fixed("stove", _carcass([((0.11, 0.11, height_m / 2), (0, 0, height_m / 2))]) + knob, spot)
    return height_m


def _carcass(panels: list[tuple[tuple[float, float, float], tuple[float, float, float]]]) -> str:
    return "".join(geom("box", size, position, BROWN) for size, position in panels)


def _handle(name: str, first: Vector, second: Vector, to_panel: Vector) -> str:
    """A bar between two points, with a post at each end."""
    posts = "".join(
        f'<geom type="capsule" size="0.004" fromto="{numbers([*end, *np.add(end, to_panel)])}"/>'
        for end in (first, second)
    )
    return f'<geom name="{name}_handle" type="capsule" size="0.007" fromto="{numbers([*first, *second])}"/>{posts}'


def _part(
    draft: Draft, name: str, kind: str, anchor: Vector, axis: Vector, joint: Joint, geoms: str, *, shifted: bool = True
) -> str:
    """A moving body as MJCF. `anchor` and `geoms` are as when it is closed, and it opens along or about `axis`."""
    sign = draft.choice((1, -1))
    shut = -sign * joint.travel if shifted and draft.chance(0.25) else 0.0  # zero is then wide open
    draft.shut[name] = shut
    ends = sorted((shut, shut + sign * joint.travel))
    shift = joint.start * np.array(axis)
    if kind == "slide":
        pose = f'pos="{numbers(anchor + shift)}"'
    else:
        pose = f'pos="{numbers(anchor)}" axisangle="{numbers([*axis, joint.start])}"'
    attributes = (
        f'name="{name}_joint" type="{kind}" axis="{numbers([sign * part for part in axis])}" range="{numbers(ends)}" '
        f'ref="{shut + sign * joint.start:.7g}" springref="{shut + sign * joint.rest:.7g}" '
        f'stiffness="{joint.stiffness:.5g}" damping="{joint.damping:.5g}" frictionloss="{joint.friction:.5g}"'
    )
    return f'<body name="{name}" {pose}><joint {attributes} solreflimit="0.005 1"/>{geoms}</body>'
