"""Antipodal grasps in fine steps, for an object whose neighbors leave the fingers only a few gaps."""

from collections.abc import Iterator

import numpy as np

from eisa.geometry.convex import ConvexSet, unit_circle
from eisa.geometry.transform import UP, Array, cross
from eisa.planning.collision import HAND_RADIUS_M
from eisa.planning.group import GroupState
from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.state import ParallelGrasp

TILTS_RAD = np.radians([0, 12, -12, 25, -25, 40, -40])
HEADINGS = 24  # of the closing axis, in half a turn
STEP_M = 0.006  # between points along the object, and from the last of them to its end
MOST_STEPS = 6  # each way from the center of mass
BESIDE_M = 0.01  # what rises this far above an object's underside is no support of it


def sample_crowded_grasps(group: GroupState, query: GraspQuery) -> Iterator[ParallelGrasp]:
    """From above, with level axes. There are none for an object with nothing beside it."""
    scene = group.scene
    entity = query.entity
    poses = group.state.poses
    solid = scene.solid(entity).moved(poses[entity])
    if query.bounds.position is not None or not _is_crowded(group, entity, solid):
        return
    seeds = _seeds(solid, scene.center(entity, poses))
    yield from sample_antipodal_grasps(group, query, seeds=seeds, tilts_rad=TILTS_RAD)


def _is_crowded(group: GroupState, entity: str, solid: ConvexSet) -> bool:
    scene = group.scene
    level_m = solid.vertices[:, 2].min() + BESIDE_M
    others = ((name, pose) for name, pose in group.state.poses.items() if name not in scene.subtree(entity))
    beside = [name for name, pose in others if (pose.apply(scene.solid(name).vertices)[:, 2] > level_m).any()]
    return bool(beside) and scene.distance_m(group.state, [entity], beside, HAND_RADIUS_M) < HAND_RADIUS_M


def _seeds(solid: ConvexSet, center: Array) -> tuple[Array, Array]:
    """Closing axes, each with points along the object. They are its sides' normals, unless it has too many."""
    normals = np.concatenate([part.normals for part in solid.parts])
    sides = normals[np.abs(normals[:, 2]) < 0.1]
    headings = np.unique((np.arctan2(sides[:, 1], sides[:, 0]).round(3) % np.pi).round(2))
    axes = np.column_stack([np.cos(headings), np.sin(headings), np.zeros(len(headings))])
    seeds = []
    for axis in axes if 0 < len(axes) <= HEADINGS else unit_circle(2 * HEADINGS)[:HEADINGS]:
        along = cross(axis, UP)
        extent_m = (solid.vertices - center) @ along
        steps_m = STEP_M * np.arange(-MOST_STEPS, MOST_STEPS + 1)
        within = (steps_m == 0) | ((extent_m.min() + STEP_M < steps_m) & (steps_m < extent_m.max() - STEP_M))
        seeds += [(axis, center + step_m * along) for step_m in steps_m[within]]
    closing, points = np.reshape(seeds, (-1, 2, 3)).swapaxes(0, 1)
    return closing, points
