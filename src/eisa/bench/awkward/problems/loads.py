"""Families in which the thing that is moved has something on it or in it."""

import math

from scipy.spatial.transform import Rotation

from eisa.bench.awkward.problems import things
from eisa.bench.awkward.problems.draft import Draft, Shape, Task, call, move, tipped, yaw


def flat_rider(draft: Draft) -> Task:
    """A coin, which may be slippery, lies on the slab to be moved."""
    half_m = draft.uniform(0.008, 0.014)
    coin = things.block(draft, "coin", (half_m, half_m, 0.003), things.YELLOW, friction=draft.risk(0.8, 0.02))
    return _loaded_slab(draft, coin)


def round_rider(draft: Draft) -> Task:
    """A ball lies on the slab. Without its rolling friction, the slab's sag would start it before the robot did."""
    return _loaded_slab(draft, things.sphere(draft, "ball", draft.uniform(0.008, 0.016), draft.risk(0.002, 0.0001)))


def tall_rider(draft: Draft) -> Task:
    """A thin candle stands on the slab to be moved."""
    return _loaded_slab(draft, things.cylinder(draft, "candle", draft.risk(0.015, 0.004), draft.risk(0.03, 0.14)))


def full_cup(draft: Draft) -> Task:
    """A cup of beads, from a beaker to a saucer in depth, is put down level or tilted."""
    things.filled_cup(draft, draft.source(), draft.risk(0.06, 0.008))
    spot = draft.destination()
    heading = draft.uniform(0, math.tau)
    height_m = 0.04
    support = things.pedestal(draft, spot, 0.06, height_m, tipped(draft.risk(0, 15), heading))
    turn = tipped(draft.risk(0, 100), heading)
    goal = draft.target("cup", (*spot, height_m + 0.004 + 0.035 * math.sin(turn.magnitude())), turn)
    where = {"at": goal} if draft.chance(0.5) else {"on": support}
    return Task(move("cup", **where), f"put the cup on the {support}", move("cup", on=support))


def lid_onto_pot(draft: Draft) -> Task:
    """A lid goes on a pot, which it may cover well or drop into."""
    half_m = draft.uniform(0.035, 0.05)
    draft.loose(things.vessel(draft, "pot", half_m, draft.uniform(0.04, 0.07)), draft.destination())
    draft.loose(_lid(draft, half_m * draft.risk(1.35, 0.85)), draft.source())
    return Task(move("lid", on="pot"), "put the lid on the pot")


def lidded_pot(draft: Draft) -> Task:
    """The lid lies loose on the pot, and not in the middle."""
    half_m = draft.uniform(0.022, 0.028)
    spot = draft.source()
    pot = things.vessel(draft, "pot", half_m, draft.uniform(0.06, 0.09))
    draft.loose(pot, spot, turn=Rotation.identity())
    lid = _lid(draft, half_m * 1.15, draft.risk(0.8, 0.03))
    draft.loose(lid, draft.around(spot, half_m * draft.risk(0, 0.4)), pot.height_m)
    turn = tipped(draft.risk(0, 12), draft.uniform(0, math.tau))
    support = things.pedestal(draft, draft.destination(), 0.06, 0.03, turn)
    return Task(move("pot", on=support), f"put the pot on the {support}")


def pour(draft: Draft) -> Task:
    """Beads are poured into a bowl that may be narrow, shallow or loose."""
    source = draft.source()
    spot = draft.destination()
    things.filled_cup(draft, source, draft.uniform(0.07, 0.1))
    bowl = things.vessel(draft, "bowl", draft.risk(0.075, 0.02), draft.risk(0.06, 0.012))
    if draft.chance(0.5):
        draft.loose(bowl, spot)
    else:
        draft.fixed("bowl", bowl.geoms, spot)
    pick, place = move("cup", on="table")
    return Task([pick, call("pour", object="cup", target="bowl"), place], "pour the cup into the bowl")


def _loaded_slab(draft: Draft, load: Shape) -> Task:
    """Moves a slab that has this load toward one end, which leaves room to grasp it by the other."""
    long = draft.uniform(0.05, 0.08)
    x, y = draft.source()
    slab = things.block(draft, "slab", (long, draft.uniform(0.018, 0.026), draft.uniform(0.01, 0.016)))
    heading = draft.uniform(0, math.tau)
    draft.loose(slab, (x, y), turn=yaw(heading))
    draft.loose(load, draft.around((x, y), (long - 0.012) * draft.uniform(0.5, 1), heading), slab.height_m)
    spot = draft.destination()
    support = things.plate(draft, spot, 0.08)
    goal = draft.target("slab", (*spot, 0.011 + draft.risk(0, 0.03)), yaw(heading))
    where = {"at": goal} if draft.chance(0.3) else {"on": support}
    return Task(move("slab", **where), "put the slab on the plate", move("slab", on=support))


def _lid(draft: Draft, radius_m: float, friction: float | None = None) -> Shape:
    surface = things.material(draft, friction)
    disc = things.geom("cylinder", (radius_m, 0.003), (0, 0, 0.003), more=surface)
    grip = things.geom("box", (0.009, 0.009, 0.013), (0, 0, 0.019), things.BROWN, things.material(draft))
    return Shape("lid", disc + grip, radius_m, 0.032)


FAMILIES = (flat_rider, round_rider, tall_rider, full_cup, lid_onto_pot, lidded_pot, pour)
