"""Families in which a late step can undo an early one."""

from scipy.spatial.transform import Rotation

from eisa.bench.awkward.problems import furniture, things
from eisa.bench.awkward.problems.draft import Draft, Task, call, move


def tower(draft: Draft) -> Task:
    """Two blocks go on a base that may be narrow."""
    half_m = draft.risk(0.025, 0.005)
    base = things.block(draft, "cube", (half_m, half_m, draft.uniform(0.012, 0.03)), things.BLUE)
    draft.loose(base, draft.destination(), name="blue_block")
    x, y = draft.source()
    draft.loose(things.cube(draft), (x - 0.06, y), name="red_block")
    draft.loose(things.cube(draft, things.YELLOW), (x + 0.06, y), name="yellow_block")
    calls = [*move("red_block", on="blue_block"), *move("yellow_block", on="red_block")]
    return Task(calls, "put the red block on the blue block, then put the yellow block on the red block")


def shared_top(draft: Draft) -> Task:
    """Two things go on a top that may have room for one."""
    x, y = draft.source()
    first = draft.loose(draft.choice((things.bottle, things.ball, things.can))(draft), (x - 0.07, y))
    second = draft.loose(things.cube(draft), (x + 0.07, y))
    spot = draft.destination()
    half_m = draft.risk(0.08, 0.025)
    height_m = draft.uniform(0.02, 0.06)
    support = things.pedestal(draft, spot, half_m, height_m)
    both = [*move(first, on=support), *move(second, on=support)]
    posed = [
        step
        for name, sign in ((first, 1), (second, -1))
        for step in move(name, at=draft.target(name, (spot[0] + sign * 0.6 * half_m, spot[1], height_m + 0.001)))
    ]
    return Task(posed if draft.chance(0.5) else both, f"put the {first} and the {second} on the {support}", both)


def load_then_carry(draft: Draft) -> Task:
    """Something is put on a slab, and then the slab is moved."""
    x, y = draft.source()
    tall = things.cylinder(draft, "candle", draft.risk(0.016, 0.006), draft.risk(0.03, 0.12))
    name = draft.loose(draft.choice((tall, things.ball(draft), things.cube(draft, half_m=0.014))), (x, y))
    slab = things.block(draft, "slab", (draft.uniform(0.07, 0.1), 0.024, 0.012), things.BROWN)
    draft.loose(slab, (draft.uniform(0.42, 0.5), 0), turn=Rotation.identity())
    support = things.plate(draft, (x, draft.side * 0.2), 0.08)
    calls = [*move(name, on="slab"), *move("slab", on=support)]
    return Task(calls, f"put the {name} on the slab, then put the slab on the plate")


def place_then_open(draft: Draft) -> Task:
    """Something is put where the drawer that is opened next may sweep it."""
    chest = furniture.chest(draft, furniture.runner(draft), plinth_m=draft.uniform(0.06, 0.09))
    name = draft.loose(things.bottle(draft), (draft.uniform(0.33, 0.4), -draft.side * 0.25))
    aside_m = draft.side * (chest.half_width_m + draft.risk(0.12, -0.08))
    support = things.plate(draft, (chest.front_m - draft.uniform(0.13, 0.18), chest.middle[1] + aside_m), 0.035)
    calls = [*move(name, on=support), call("open", target="drawer")]
    return Task(calls, f"put the {name} on the plate, then open the drawer")


FAMILIES = (tower, shared_top, load_then_carry, place_then_open)
