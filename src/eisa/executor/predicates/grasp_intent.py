"""The evidence that a hand with fingers holds an object in a pinch, or in a power grasp."""

import numpy as np

from eisa.executor.predicates.measurement import at_least, at_most
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import norm
from eisa.isa.events import Measurement
from eisa.scene.body_tree import lineage
from eisa.scene.entities import ROBOT_PREFIX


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
    pressing = {name for name, force_n in forces_n.items() if force_n >= hand.tolerances.felt_n}
    groups = sum(any(ROBOT_PREFIX + pad in pressing for pad in group) for group in synergy.pads)
    opposed = at_least("opposing groups of digits that press on it", groups, 2)
    model = world.assembly.model
    if intent == "pinch":
        palm = model.body_weldid[model.site_bodyid[limb.site]]
        return [opposed, at_most("contacts with the palm", sum(model.body(n).weldid[0] == palm for n in pressing), 0)]
    pads = (model.body(ROBOT_PREFIX + pad).id for pad in hand.pads)
    inner = {model.body_weldid[body] for pad in pads for body in lineage(model, pad)[1:]}
    behind = sum(model.body(name).weldid[0] in inner for name in pressing)
    return [opposed, at_least("inner links or palm that press on it", int(behind), 1)]
