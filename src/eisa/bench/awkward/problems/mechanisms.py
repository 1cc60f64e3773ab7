"""Families in which a drawer, door, lid or knob may not stay, or may hit something."""

import math
from dataclasses import replace

from eisa.bench.awkward.problems import furniture, things
from eisa.bench.awkward.problems.draft import Draft, Task, call, move
from eisa.bench.awkward.problems.furniture import Joint

LID_TORQUE_NM = 0.11  # about what gravity puts on the hinge of a level lid


def sprung_drawer(draft: Draft) -> Task:
    """A spring undoes the task, if it is stronger than the runner's friction."""
    opening = draft.chance(0.65)
    joint = furniture.runner(draft, opened=not opening)
    furniture.chest(draft, _sprung(draft, replace(joint, rest=joint.start)))
    return _work("open" if opening else "close", "drawer")


def sprung_door(draft: Draft) -> Task:
    """A spring may swing the door back to where it began."""
    opening = draft.chance(0.7)
    joint = _hinge(draft)
    ajar = 0 if opening else draft.uniform(0.6, 1.3)
    furniture.cupboard(draft, _sprung(draft, replace(joint, rest=ajar, start=ajar)))
    return _work("open" if opening else "close", "door")


def heavy_lid(draft: Draft) -> Task:
    """A lid stays up only past the vertical or by friction, and something may lie on it."""
    friction = LID_TORQUE_NM * draft.risk(0.6, 0)
    joint = Joint(math.radians(draft.risk(110, 55)), 0.01 * 100 ** draft.uniform(0, 1), friction)
    (x, y), height_m = furniture.trunk(draft, joint)
    if draft.chance(0.3):
        draft.loose(things.cube(draft, half_m=0.015), (x + 0.03, y + draft.uniform(-0.06, 0.06)), height_m)
    return _work("open", "lid")


def sprung_knob(draft: Draft) -> Task:
    """A spring may turn the knob off again, and a can may stand close to it."""
    spot = draft.uniform(0.42, 0.55), draft.uniform(-0.15, 0.15)
    joint = Joint(draft.uniform(1, 2), draft.uniform(0.003, 0.02), draft.uniform(0.01, 0.04))
    height_m = furniture.stove(draft, _sprung(draft, joint), spot)
    if draft.chance(0.5):
        draft.loose(things.can(draft), draft.around(spot, draft.risk(0.1, 0.06)), height_m)
    return Task([call("turn_on", target="knob")], "turn on the stove")


def by_the_drawer(draft: Draft) -> Task:
    """Something stands before the drawer or to one side, and may be low enough for it to pass over."""
    chest = furniture.chest(draft, furniture.runner(draft))
    shape = draft.choice((things.vase, things.vase, things.can))(draft)
    aside_m = draft.choice((1, -1)) * (chest.half_width_m + draft.risk(0.1, -0.1))
    draft.loose(shape, (chest.front_m - draft.uniform(0.09, 0.2), chest.middle[1] + aside_m))
    return _work("open", "drawer")


def by_the_door(draft: Draft) -> Task:
    """Something stands near the arc that the door sweeps, as it opens or as it closes."""
    opening = draft.chance(0.7)
    joint = _hinge(draft)
    hinge, width_m = furniture.cupboard(draft, joint if opening else replace(joint, start=1.4))
    swing = draft.uniform(0.7, 1.6) if opening else draft.uniform(0.4, 0.8)
    distance_m = width_m + draft.risk(0.13, -0.08)
    spot = hinge[0] - distance_m * math.sin(swing), hinge[1] - draft.side * distance_m * math.cos(swing)
    draft.loose(things.vase(draft), spot)
    return _work("open" if opening else "close", "door")


def too_tall(draft: Draft) -> Task:
    """What goes into the open drawer may be too tall for it to close."""
    chest = furniture.chest(draft, furniture.runner(draft, opened=True), plinth_m=draft.uniform(0.05, 0.08))
    shape = things.bottle(draft, chest.room_m * draft.risk(0.6, 1.8))
    name = draft.loose(shape, (draft.uniform(0.33, 0.42), draft.side * draft.uniform(0.22, 0.28)))
    calls = [*move(name, inside="drawer"), call("close", target="drawer")]
    return Task(calls, f"put the {name} in the drawer and close it")


def full_drawer(draft: Draft) -> Task:
    """What is in the drawer may roll, tip as it starts or stops, or be caught by the top."""
    opening = draft.chance(0.4)
    joint = furniture.runner(draft, opened=not opening)
    chest = furniture.chest(draft, joint)
    height_m = chest.room_m * draft.risk(0.6, 0.95 if opening else 1.7)
    candle = things.cylinder(draft, "candle", draft.risk(0.016, 0.003), height_m)
    x = chest.middle[0] - joint.start - 0.04
    y = chest.middle[1]
    draft.loose(candle, (x, y + 0.04), chest.floor_m)
    draft.loose(things.ball(draft) if draft.chance(0.5) else things.cube(draft), (x, y - 0.04), chest.floor_m)
    return _work("open" if opening else "close", "drawer")


def _hinge(draft: Draft) -> Joint:
    return Joint(math.radians(draft.uniform(90, 110)), draft.uniform(0.1, 0.3), draft.uniform(0.05, 0.25))


def _sprung(draft: Draft, joint: Joint) -> Joint:
    """Adds a spring whose pull at the far end is from a third of the joint's friction to four times it.

    Its damping is raised and its friction lowered, so that it may take from a moment to minutes to spring back.
    """
    friction = joint.friction * 0.01 ** draft.uniform(0, 1)
    stiffness = friction * 0.3 * 13 ** draft.risk(0, 1) / (joint.rest or joint.travel)
    return replace(joint, stiffness=stiffness, friction=friction, damping=joint.damping * 15 ** draft.uniform(0, 1))


def _work(verb: str, name: str) -> Task:
    return Task([call(verb, target=name)], f"{verb} the {name}")


FAMILIES = (sprung_drawer, sprung_door, heavy_lid, sprung_knob, by_the_drawer, by_the_door, too_tall, full_drawer)
