"""Whether a planned grasp meets the constraints of its GRASP, by where its pads will bear."""

from itertools import product

import numpy as np

from eisa.geometry.grasp_bounds import GraspBounds
from eisa.geometry.parts import outside_m
from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState

PAD_GRID = np.array(list(product(np.linspace(-0.5, 0.5, 5), [0.0], np.linspace(-1, 0, 13))))
BEARING_M = 0.0005  # a point of a pad that is this near to its first contact bears too
PLANNED_SHARE = 0.6  # of each bound; the rest is for the error in carrying a grasp out


def pad_contacts(group: GroupState, entity: str, tool: Transform, gap_m: float) -> list[Array]:
    """For each pad, where it first meets the entity as the jaws close from this gap. Both go by the entity's frame.

    A pad that meets nothing, or that starts within the entity, has no points.
    """
    gripper = group.limb.manipulator.gripper
    jaws = group.limb.jaws
    middle = np.array([jaws.across_m, jaws.at(jaws.middles_m, gap_m), jaws.at(jaws.tip_depths_m, gap_m)])
    face = middle + PAD_GRID * (gripper.pad_width_m, 0, gripper.pad_length_m)
    contacts = []
    for side in (-1, 1):
        starts = tool.apply(face + np.array([0, side * gap_m / 2, 0]))
        inward = -side * tool.rotation[:, 1]
        travels_m = group.scene.solid(entity).cast(starts, inward)
        bears = (travels_m <= min(travels_m.min() + BEARING_M, gap_m)) & (travels_m.min() > 0)
        contacts.append(starts[bears] + travels_m[bears, None] * inward)
    return contacts


def check_bounds(
    group: GroupState, entity: str, bounds: GraspBounds, tool: Transform, gap_m: float, share: float = PLANNED_SHARE
) -> None:
    """Raises unless jaws closing from this gap, at this pose in the entity's frame, keep to the bounds' `share`."""
    for pads in pad_contacts(group, entity, tool, gap_m) if bounds.zones else [tool.position[None]]:
        if not len(pads):
            raise Failure(Code.NO_GRASP, f"a pad has no room at the {bounds.part} of {entity!r}", entity=entity)
        # A pad that gives or tilts may bear at any one of its points.
        worst = pads[[outside_m(bounds.zones, pads).argmax()]] if bounds.zones else pads
        for name, value, bound, unit in bounds.excesses(tool, worst):
            if value > share * bound:
                cause = f"no grasp of {entity!r} is as asked: the {name} is {value:.3f} {unit}"
                raise Failure(Code.NO_GRASP, f"{cause}; a plan may have {share * bound:.3f} {unit}", entity=entity)
