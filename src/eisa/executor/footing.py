"""Tells a mobile robot's footing from a collision."""

import numpy as np

from eisa.executor.world_model import WorldModel
from eisa.hardware.protocol import Contact
from eisa.planning.base.ground import ground_of
from eisa.planning.base.treads import FLOOR_M


def is_footing(world: WorldModel, contact: Contact) -> bool:
    """Whether a contact is of a wheel with the floor, or of a foot with the floor or a step."""
    base = world.assembly.base
    if base is None or base.rolling.isdisjoint(contact[:2]):
        return False
    above_m = contact.position_m[2] - world.base.position[2]
    ground = ground_of(world.scene, world.poses)
    if ground is None or ground.is_level:
        return bool(above_m < FLOOR_M)
    if ground.entities.isdisjoint(contact[:2]):
        return bool(contact.position_m[2] < ground.height_m(np.array(contact.position_m)) + FLOOR_M)
    return bool(above_m < ground.max_step_m + FLOOR_M)
