"""The evidence that a hand holds an object where and how it was asked to."""

import numpy as np

from eisa.executor.predicates.measurement import UnknownError, at_least, at_most
from eisa.executor.world_model import WorldModel
from eisa.geometry.frames import Frames
from eisa.geometry.grasp_bounds import GraspBounds
from eisa.geometry.transform import norm
from eisa.isa.events import Measurement
from eisa.isa.grasp import GraspConstraints


def held_as(world: WorldModel, entity: str, resource: str, constraints: GraspConstraints) -> list[Measurement]:
    """Measures a grasp against its constraints, from the sensed contacts, or else from where the pads are."""
    if entity not in world.poses:
        raise UnknownError(f"{entity!r} is not in sight")
    limb = world.limb(resource)
    record = world.grasps.get(resource)
    taken = record.load.rest_rotation if record and record.load.entity == entity else None
    bounds = GraspBounds.of(constraints, world.scene.entities[entity], Frames(world.poses, world.base), taken)
    to_object = world.poses[entity].inverse()
    tool = to_object @ world.tool(resource)
    if world.infers_touch:
        gap_m = world.gap_m(resource)
        middle_m = limb.jaws.at(limb.jaws.middles_m, gap_m)
        pads = tool.apply(np.array([[limb.jaws.across_m, middle_m + side * gap_m / 2, 0] for side in (-1, 1)]))
        forces_n = [1.0, 1.0]
    else:
        members = world.scene.subtree(entity)
        contacts = [contact for contact in world.contacts(limb.hand) if contact.second in members]
        forces_n = [norm(np.array(contact.force_n)) for contact in contacts]
        if not sum(forces_n):
            return [at_least("contacts with the hand", 0, 1)]
        pads = to_object.apply(np.array([contact.position_m for contact in contacts]))
    return [at_most(*excess) for excess in bounds.excesses(tool, pads, np.array(forces_n))]
