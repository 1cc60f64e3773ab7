"""Candidate grasps, placements, push poses and base poses, best first.

To add a sampler, write a function that fits a protocol of `protocols.py`, and list it here. They are used in turn.
"""

from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.placement import sample_placements
from eisa.planning.samplers.protocols import GraspSampler, PlacementSampler

GRASP_SAMPLERS: tuple[GraspSampler, ...] = (sample_antipodal_grasps,)
PLACEMENT_SAMPLERS: tuple[PlacementSampler, ...] = (sample_placements,)
