"""Families in which a thing may not stay where, or how, it is put."""

import math
from typing import Any

from scipy.spatial.transform import Rotation

from eisa.bench.awkward.problems import things
from eisa.bench.awkward.problems.draft import Draft, Shape, Task, call, move, tipped, yaw


def table_edge(draft: Draft) -> Task:
    """The target is anywhere from well on the table to past its edge."""
    draft.edge_m = draft.uniform(0.22, 0.3)
    name = draft.loose(things.anything(draft), draft.source())
    spot = draft.uniform(0.38, 0.5), draft.side * (draft.edge_m - draft.risk(0.05, -0.05))
    zone = draft.zone(spot, draft.uniform(0.015, 0.04))
    goal = draft.target(name, (*spot, draft.risk(0.001, 0.02)))
    return Task(move(name, at=goal), f"put the {name} in the drop zone", move(name, on=zone))


def let_go_in_air(draft: Draft) -> Task:
    """The target is above the table, and tilted."""
    name = draft.loose(things.anything(draft), draft.source())
    spot = draft.destination()
    turn = tipped(draft.risk(0, 45), draft.uniform(0, math.tau))
    goal = draft.target(name, (*spot, 0.02 * turn.magnitude() + draft.risk(0.002, 0.12)), turn)
    zone = draft.zone(spot, 0.05)
    words = {"gently": [name]}
    return Task(move(name, at=goal), f"gently set the {name} in the drop zone", move(name, on=zone), words)


def slope(draft: Draft) -> Task:
    """The support is a ramp, on which the object may slide, roll or tip."""
    shape = draft.choice((things.cube, things.cube, things.can, things.bottle, things.ball, things.roller))(draft)
    name = draft.loose(shape, draft.source())
    spot = draft.destination()
    turn = tipped(draft.risk(0, 28), draft.uniform(0, math.tau))
    friction = f'friction="{draft.risk(1, 0.1):.3f}"'
    draft.fixed("ramp", things.geom("box", (0.08, 0.08, 0.005), (0, 0, -0.005), more=friction), spot, 0.06, turn)
    where = {"at": draft.target(name, (*spot, 0.062), turn)} if draft.chance(0.3) else {"on": "ramp"}
    return Task(move(name, **where), f"put the {name} on the ramp", move(name, on="ramp"))


def perch(draft: Draft) -> Task:
    """Something round on a small top that is not quite level."""
    name = draft.loose(draft.choice((things.ball, things.ball, things.roller))(draft), draft.source())
    turn = tipped(draft.risk(0, 3) * draft.chance(0.6), draft.uniform(0, math.tau))
    support = things.pedestal(draft, draft.destination(), draft.risk(0.04, 0.008), draft.uniform(0.03, 0.1), turn)
    return Task(move(name, on=support), f"put the {name} on the {support}")


def tall(draft: Draft) -> Task:
    """Something tall and thin on a narrow top."""
    shape = things.cylinder(draft, "bottle", draft.risk(0.02, 0.006), draft.uniform(0.1, 0.22))
    name = draft.loose(shape, draft.source())
    turn = tipped(draft.risk(0, 7), draft.uniform(0, math.tau))
    support = things.pedestal(draft, draft.destination(), draft.risk(0.045, 0.008), draft.uniform(0.02, 0.08), turn)
    return Task(move(name, on=support), f"stand the {name} on the {support}", words={"standing": [name]})


def posture(draft: Draft) -> Task:
    """The words ask for standing or lying, which the thing may or may not be already."""
    thick = draft.uniform(0.013, 0.02)
    long = draft.uniform(0.035, 0.06)
    standing = draft.chance(0.5)
    shape = things.block(draft, "carton", (thick, thick, long) if standing else (long, thick, thick))
    name = draft.loose(shape, draft.source())
    spot = draft.destination()
    support = things.plate(draft, spot, 0.08)
    turned = draft.chance(0.35)
    if turned:
        axis = Rotation.from_euler("y", math.pi / 2)
        middle_m = thick if standing else long
        position = spot[0] - shape.height_m / 2, spot[1], 0.012 + middle_m
        goal = draft.target(name, position, axis)
    else:
        goal = draft.target(name, (*spot, 0.012), yaw(draft.uniform(-1, 1)))
    if standing != turned:
        sentence = draft.choice(("stand the carton", "stand the carton up"))
        words = {"standing": [name]}
    else:
        sentence = draft.choice(("lay the carton", "lay the carton down"))
        words = {"lying": [name]}
    return Task(move(name, at=goal), f"{sentence} on the plate", move(name, on=support), words)


def deep_crate(draft: Draft) -> Task:
    """The container is anything from a shallow tray to a well that no gripper fits into."""
    shape = things.anything(draft)
    name = draft.loose(shape, draft.source())
    half_m = draft.risk(0.11, 0.04)
    spot = draft.destination()[0], draft.side * 0.2
    draft.fixed("crate", things.open_box((half_m, half_m), draft.risk(0.03, 0.22)), spot)
    verbs: dict[str, dict[str, Any]] = {
        "put": {},
        "gently put": {"gently": [name]},
        "drop": {"most_fall_m": {name: math.inf}},
        **({"stand": {"standing": [name]}} if name == "bottle" else {}),
    }
    verb = draft.choice(list(verbs))
    return Task(move(name, inside="crate"), f"{verb} the {name} in the crate", words=verbs[verb])


def overhang(draft: Draft) -> Task:
    """The support is a loose board that sticks out past a pedestal, and may tip under a load at its end."""
    shape = things.cube(draft)
    name = draft.loose(shape, draft.source())
    x, y = draft.destination()
    height_m = draft.uniform(0.04, 0.08)
    half_m = draft.risk(0.07, 0.015)
    things.pedestal(draft, (x, y), half_m, height_m)
    board = things.block(draft, "board", (0.09, 0.035, draft.uniform(0.002, 0.005)), things.WHITE)
    draft.loose(board, (x + half_m * draft.risk(0, 0.9), y), height_m, turn=Rotation.identity())
    goal = draft.target(name, (x + draft.risk(0, 0.08), y, height_m + board.height_m + 0.001))
    where = {"at": goal} if draft.chance(0.5) else {"on": "board"}
    return Task(move(name, **where), f"put the {name} on the board", move(name, on="board"))


def slippery(draft: Draft) -> Task:
    """The object may slide out of the grasp, or off a top that is not quite level."""
    half = [draft.uniform(0.018, 0.027) for _ in range(3)]
    surface = f'mass="{draft.risk(0.08, 1.2):.3f}" friction="{draft.risk(0.4, 0.02):.3f}"'
    geoms = things.geom("box", half, (0, 0, half[2]), things.BLUE, surface)
    name = draft.loose(Shape("soap", geoms, math.hypot(*half[:2]), 2 * half[2]), draft.source())
    turn = tipped(draft.risk(0, 10), draft.uniform(0, math.tau))
    support = things.pedestal(draft, draft.destination(), 0.06, draft.uniform(0.03, 0.1), turn)
    return Task(move(name, on=support), f"carefully put the soap on the {support}", words={"gently": [name]})


def odd_frame(draft: Draft) -> Task:
    """The body's origin and axes are far from its shape, and its weight is to one side."""
    long = draft.uniform(0.03, 0.06)
    thick = draft.uniform(0.012, 0.018)
    shape = things.block(draft, "bar", (long, thick, thick))
    ballast = f'mass="{draft.risk(0.005, 0.25):.3f}"'
    weight = things.geom("sphere", (thick / 2,), (long - thick, 0, thick), more=ballast)
    name = draft.loose(Shape("bar", shape.geoms + weight, shape.half_m, 2 * thick), draft.source(), odd=True)
    spot = draft.destination()
    height_m = draft.uniform(0.02, 0.08)
    support = things.pedestal(draft, spot, draft.risk(0.05, 0.01), height_m)
    goal = draft.target(name, (*spot, height_m + 0.001), yaw(draft.uniform(-1.5, 1.5)))
    where = {"at": goal} if draft.chance(0.5) else {"on": support}
    return Task(move(name, **where), f"put the bar on the {support}", move(name, on=support))


def beside(draft: Draft) -> Task:
    """One side of the plate is near the table's edge."""
    shape = things.anything(draft)
    name = draft.loose(shape, draft.source(), odd=False)
    x, y = draft.destination()
    things.plate(draft, (x, y), 0.05)
    draft.edge_m = abs(y) + draft.risk(0.2, 0.06)
    sign = draft.side if draft.chance(0.7) else -draft.side
    offset = [0, sign * 0.11, round(shape.height_m / 2 + 0.005, 4)]
    down = call("set_down", object=name, target="table", reference="plate", offset=offset)
    claims = {"beside": [(name, "plate", (0, sign))]}
    sentence = f"put the {name} to the {'left' if sign > 0 else 'right'} of the plate"
    return Task([{"kind": "pick", "object": name}, down], sentence, claims=claims)


FAMILIES = (table_edge, let_go_in_air, slope, perch, tall, posture, deep_crate, overhang, slippery, odd_frame, beside)
