"""Candidate grasps, placements, push poses and base poses, best first.

To add a sampler, write a function that fits a protocol of `protocols.py`, and list it here. They are used in turn.
"""

from collections.abc import Iterator
from functools import partial

from eisa.geometry.transform import Transform
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.overhang_grasp import sample_overhang_grasps
from eisa.planning.samplers.packed_placement import sample_packed_placements
from eisa.planning.samplers.placement import sample_placements
from eisa.planning.samplers.protocols import GraspSampler, PlacementSampler, first_with_any, in_turn
from eisa.planning.samplers.rim_placement import sample_rim_placements
from eisa.planning.samplers.settled_placement import sample_leaning_placements, sample_settled_placements
from eisa.planning.state import AttachedObject

GRASP_SAMPLERS: tuple[GraspSampler, ...] = (sample_antipodal_grasps, sample_overhang_grasps)
PLACEMENT_SAMPLERS: tuple[PlacementSampler, ...] = (
    sample_rim_placements,
    sample_leaning_placements,
    sample_packed_placements,
    sample_placements,
)
LAST_RESORTS: tuple[PlacementSampler, ...] = (sample_settled_placements,)  # only if those have none


def sample_any_placements(group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    """The placements of all the samplers."""

    def of(samplers: tuple[PlacementSampler, ...]) -> Iterator[Transform]:
        return in_turn(partial(sampler, group, load, destination) for sampler in samplers)

    return first_with_any([of(PLACEMENT_SAMPLERS), of(LAST_RESORTS)])
