"""The evidence that a hand with fingers holds an object in a pinch, or in a power grasp."""

from collections.abc import Mapping

import mujoco
import numpy as np

from eisa.executor.predicates.measurement import at_least, at_most
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import norm
from eisa.isa.events import Measurement
from eisa.model.assembly import Limb
from eisa.scene.body_tree import lineage


def held_with(world: WorldModel, entity: str, resource: str, intent: str) -> list[Measurement]:
    """Measures which links press on the entity.

    A pinch has a pad of each group on it, and not the palm. A wrap has both groups on it too, and the palm or an inner
    link. A hand that senses no contacts can show only the synergy that it is in. Two jaws always pinch.
    """
    limb = world.limb(resource)
    hand = limb.manipulator.hand
    if hand is None:
        return [at_least("synergies of this hand for a power grasp", 0, 1)] if intent == "power" else []
    synergy = hand.synergies[limb.manipulator.synergy or hand.first]
    if world.infers_touch or synergy.intent != intent:
        return [at_least(f"synergies in use that are for {intent}", int(synergy.intent == intent), 1)]
    members = world.scene.subtree(entity)
    forces_n = dict.fromkeys(limb.hand, 0.0)
    for contact in world.contacts(limb.hand):
        forces_n[contact.first] += norm(np.array(contact.force_n)) * (contact.second in members)
    return links_in_use(world.assembly.model, limb, forces_n)


def links_in_use(model: mujoco.MjModel, limb: Limb, forces_n: Mapping[str, float]) -> list[Measurement]:
    """Measures whether the links that press on something, with these forces, are those of the synergy's intent."""
    hand = limb.manipulator.hand
    assert hand
    synergy = hand.synergies[limb.manipulator.synergy or hand.first]
    pressing = {name for name, force_n in forces_n.items() if force_n >= hand.tolerances.felt_n}
    first = len(synergy.pads[0])
    groups = sum(not pressing.isdisjoint(group) for group in (limb.pads[:first], limb.pads[first:]))
    opposed = at_least("opposing groups of digits that press on it", groups, 2)
    links = [int(model.body(name).weldid[0]) for name in pressing]
    if synergy.intent == "pinch":
        return [
            opposed,
            at_most("contacts with the palm", links.count(model.body_weldid[model.site_bodyid[limb.site]]), 0),
        ]
    inner = {model.body_weldid[body] for pad in limb.pads for body in lineage(model, model.body(pad).id)[1:]}
    return [opposed, at_least("inner links or palm that press on it", sum(link in inner for link in links), 1)]
