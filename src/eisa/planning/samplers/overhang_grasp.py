"""Grasps of the part of a flat thing that sticks out over an edge."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from eisa.geometry.overhang import overhang_of
from eisa.geometry.parts import outside_m
from eisa.geometry.transform import UP, Transform, cross, rotation_about
from eisa.planning.group import GroupState
from eisa.planning.samplers.antipodal import JAW_ROOM_M
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.state import ParallelGrasp

SLANTS_RAD = np.radians([0, 20, -20, 40, -40])  # about the vertical, from square to the edge
BITES = (0.8, 0.5)  # shares of the overhang, that the fingertips go in by
DEEPEST_M = 0.03


def sample_overhang_grasps(group: GroupState, query: GraspQuery) -> Iterator[ParallelGrasp]:
    """With the hand level and the jaws closing vertically, whichever way the edge runs. The deepest come first."""
    scene = group.scene
    entity = query.entity
    pose = group.state.poses[entity]
    body = scene.body(entity, pose)
    found = overhang_of(body, scene.bodies(group.state.poses, without=scene.subtree(entity)))
    if found is None:
        return
    jaws = group.limb.jaws
    to_object = pose.inverse()
    for share, slant_rad, closing in product(BITES, SLANTS_RAD, (UP, -UP)):
        bite_m = share * min(found.length_m, DEEPEST_M)
        approach = rotation_about(UP, slant_rad) @ -found.outward
        middle = found.point + approach * bite_m / 2
        spans = body.solid.spans(middle, UP)
        width_m = float(spans.leave.max() - spans.enter.min())
        if not 0 < width_m <= group.limb.manipulator.gripper.opening_m - JAW_ROOM_M:
            continue
        contact = middle + UP * (spans.enter.min() + width_m / 2)
        if query.zones and outside_m(query.zones, contact[None])[0] > 0:
            continue
        depth_m = bite_m / 2 - jaws.at(jaws.tip_depths_m, width_m)
        position = contact + depth_m * approach - jaws.at(jaws.middles_m, width_m) * closing
        tool = Transform(position, np.column_stack([cross(closing, approach), closing, approach]))
        yield ParallelGrasp(to_object @ tool, to_object.apply(contact), width_m)
