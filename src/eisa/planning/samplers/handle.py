"""Grasps of a mechanism's handle: square to it, or slanted about its bar."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.articulation import JointRange
from eisa.isa.errors import Failure
from eisa.isa.world import EntityInfo, Shape
from eisa.planning.group import GroupState
from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.state import ParallelGrasp
from eisa.planning.stroke import Stroke, grip_point

SLANTS_RAD = np.radians([22, -22, 45, 12, -12, 33, -33])  # about a bar, from square on
SLENDER = 2.0  # a bar is this many times as long as it is thick
MAX_GRASPS_A_SLANT = 480


def handle_approach(group: GroupState, entity: str) -> Array:
    """The preferred direction of a hand at a handle: between straight down and against the way that it opens."""
    info = group.scene.entities[entity]
    joint = info.joints[0]
    opening = Stroke(entity, joint, 1e3 * JointRange(info, joint).sign).velocity(group, grip_point(group, entity))
    direction = -UP - opening / norm(opening) if norm(opening) > 0.01 and info.kind != "knob" else -UP
    return direction / norm(direction) if norm(direction) > 0.1 else -UP


def sample_handle_grasps(group: GroupState, query: GraspQuery) -> Iterator[ParallelGrasp]:
    """Antipodal grasps of the handle, or of the whole part if it has none."""
    return sample_antipodal_grasps(group, query, _handle(group, query.entity))


def sample_slanted_grasps(group: GroupState, query: GraspQuery) -> Iterator[ParallelGrasp]:
    """Grasps of a bar by its edges. A joint keeps its handle from rolling in the jaws, so those hold as well."""
    for box in _slanted_boxes(_handle(group, query.entity)):
        with suppress(Failure):
            yield from islice(sample_antipodal_grasps(group, query, box), MAX_GRASPS_A_SLANT)


def _handle(group: GroupState, entity: str) -> EntityInfo:
    """The handle, as an entity with the part's frame."""
    info = group.scene.entities[entity]
    middle = group.state.poses[entity].inverse().apply(grip_point(group, entity))
    return info.model_copy(update={"shapes": info.handle or info.shapes, "center_of_mass_m": tuple(middle)})


def _slanted_boxes(handle: EntityInfo) -> Iterator[EntityInfo]:
    """Boxes round the handle's longest bar, each turned about it. Pads that lie on one's faces touch the bar."""
    bar = max(handle.shapes, key=lambda shape: max(shape.half_size_m))
    order = np.argsort(bar.half_size_m)
    if bar.half_size_m[order[2]] < SLENDER * bar.half_size_m[order[1]]:
        return
    pose = Transform.from_pose(bar.pose)
    vertices = ConvexSet.of([bar]).vertices
    side = pose.rotation[:, order[0]]
    along = pose.rotation[:, order[2]]
    square = np.column_stack([side, cross(along, side), along])
    for slant_rad in SLANTS_RAD:
        rotation = rotation_about(along, slant_rad) @ square
        local: Array = vertices @ rotation
        low = local.min(axis=0)
        high = local.max(axis=0)
        frame = Transform(rotation @ (low + high) / 2, rotation)
        box = Shape(kind="box", pose=frame.to_pose(), half_size_m=((high - low) / 2).tolist())
        yield handle.model_copy(update={"shapes": (box,), "center_of_mass_m": tuple(frame.position)})
