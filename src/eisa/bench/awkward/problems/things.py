"""Loose things and simple fixtures, each of a random size."""

import math

from scipy.spatial.transform import Rotation

from eisa.bench.awkward.problems.draft import Draft, Shape, Vector, numbers

RED = ".8 .2 .2 1"
BLUE = ".2 .4 .8 1"
YELLOW = ".9 .8 .2 1"
WHITE = ".92 .92 .9 1"
BROWN = ".5 .36 .24 1"
WALL_M = 0.003


def geom(kind: str, size: Vector, position: Vector, color: str = WHITE, more: str = "") -> str:
    """An MJCF geom, with `more` as further attributes."""
    return f'<geom type="{kind}" size="{numbers(size)}" pos="{numbers(position)}" rgba="{color}" {more}/>'


def material(draft: Draft, friction: float | None = None, rolling_m: float | None = None) -> str:
    """Attributes for a geom of wood or plastic. With `rolling_m` it has rolling friction."""
    friction = draft.uniform(0.5, 1) if friction is None else friction
    contact = f'friction="{friction:.3f} 0.005 {rolling_m or 0:.6f}" condim="{6 if rolling_m else 3}"'
    return f'density="{draft.uniform(400, 1100):.0f}" {contact}'


def block(draft: Draft, noun: str, half: Vector, color: str = RED, friction: float | None = None) -> Shape:
    """A box with these half extents."""
    box = geom("box", half, (0, 0, half[2]), color, material(draft, friction))
    return Shape(noun, box, math.hypot(*half[:2]), 2 * half[2])


def cube(draft: Draft, color: str = RED, half_m: float | None = None) -> Shape:
    """A cube, by default 30 to 48 mm wide."""
    return block(draft, "cube", [half_m or draft.uniform(0.015, 0.024)] * 3, color)


def cylinder(draft: Draft, noun: str, radius_m: float, height_m: float, color: str = BLUE) -> Shape:
    """An upright cylinder."""
    side = geom("cylinder", (radius_m, height_m / 2), (0, 0, height_m / 2), color, material(draft))
    return Shape(noun, side, radius_m, height_m)


def can(draft: Draft) -> Shape:
    """A squat cylinder."""
    return cylinder(draft, "can", draft.uniform(0.018, 0.027), draft.uniform(0.04, 0.08))


def bottle(draft: Draft, height_m: float | None = None) -> Shape:
    """A tall cylinder."""
    return cylinder(draft, "bottle", draft.uniform(0.014, 0.024), height_m or draft.uniform(0.09, 0.18))


def vase(draft: Draft) -> Shape:
    """A bystander that is easily toppled."""
    return cylinder(draft, "vase", draft.uniform(0.012, 0.024), draft.uniform(0.08, 0.22), YELLOW)


def sphere(draft: Draft, noun: str, radius_m: float, rolling_m: float) -> Shape:
    """A sphere with this rolling friction."""
    surface = material(draft, rolling_m=rolling_m)
    return Shape(noun, geom("sphere", (radius_m,), (0, 0, radius_m), YELLOW, surface), radius_m, 2 * radius_m)


def ball(draft: Draft) -> Shape:
    """A sphere, which one time in four has no rolling friction at all."""
    return sphere(draft, "ball", draft.uniform(0.016, 0.025), draft.risk(0.001, 0.00002) * draft.chance(0.75))


def roller(draft: Draft) -> Shape:
    """A cylinder on its side."""
    radius_m = draft.uniform(0.014, 0.022)
    half_m = draft.uniform(0.025, 0.045)
    surface = material(draft, rolling_m=draft.risk(0.002, 0.00002)) + ' zaxis="1 0 0"'
    side = geom("cylinder", (radius_m, half_m), (0, 0, radius_m), BLUE, surface)
    return Shape("roller", side, math.hypot(radius_m, half_m), 2 * radius_m)


def anything(draft: Draft) -> Shape:
    """A cube, a can, a bottle or a ball."""
    return draft.choice((cube, cube, can, bottle, ball))(draft)


def open_box(half: Vector, height_m: float, color: str = BROWN, more: str = "") -> str:
    """The geoms of a floor and four walls. `half` is that of the outside, in x and y."""
    x, y = half
    wall = WALL_M / 2
    rise = height_m / 2
    panels: list[tuple[Vector, Vector]] = [((x, y, wall), (0, 0, wall))]
    for sign in (1, -1):
        panels.append(((wall, y, rise), (sign * (x - wall), 0, rise)))
        panels.append(((x - WALL_M, wall, rise), (0, sign * (y - wall), rise)))
    return "".join(geom("box", size, position, color, more) for size, position in panels)


def vessel(draft: Draft, noun: str, half_m: float, height_m: float) -> Shape:
    """A square open box."""
    geoms = open_box((half_m, half_m), height_m, BLUE, f'density="{draft.uniform(1200, 2400):.0f}"')
    return Shape(noun, geoms, half_m * math.sqrt(2), height_m)


def filled_cup(draft: Draft, spot: Vector, height_m: float) -> Shape:
    """Adds a cup with two to four beads in it."""
    half_m = draft.uniform(0.023, 0.028)
    radius_m = draft.uniform(0.006, 0.008)
    cup = vessel(draft, "cup", half_m, height_m)
    level = Rotation.identity()
    draft.loose(cup, spot, turn=level)
    bead = sphere(draft, "bead", radius_m, draft.uniform(0.0001, 0.0005))
    for index in range(draft.choice((2, 3, 4))):
        place = draft.around(spot, 0.014, math.tau * (index + 0.5) / 4)
        draft.loose(bead, place, WALL_M, name=f"bead_{index + 1}", odd=False)
    return cup


def plate(draft: Draft, spot: Vector, radius_m: float | None = None) -> str:
    """Adds a fixed plate, 10 mm high, and returns its name."""
    size = (radius_m or draft.uniform(0.06, 0.08), 0.005)
    return draft.fixed("plate", geom("cylinder", size, (0, 0, 0.005)), spot)


def pedestal(draft: Draft, spot: Vector, half_m: float, height_m: float, turn: Rotation | None = None) -> str:
    """Adds a fixed pedestal, rotated about the middle of its top, and returns its name."""
    pillar = geom("box", (half_m, half_m, height_m / 2), (0, 0, -height_m / 2), BROWN)
    return draft.fixed("pedestal", pillar, spot, height_m, turn)
