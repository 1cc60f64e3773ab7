"""Sliding a loose object over its support, in straight strokes."""

import math
from functools import partial

import numpy as np

from eisa.geometry.transform import UP, Array, cross, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import PoseIn
from eisa.planning.checks.scene_constraints import check_free
from eisa.planning.checks.supported_objects import check_supported_objects
from eisa.planning.collision import BOUND_MARGIN_M
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.samplers.push_pose import sample_push_approaches
from eisa.planning.stage import Rejection, Solutions
from eisa.planning.stages.press import TIPS_TOGETHER_M, Press, connect_closing, into_contact

FROM_ABOVE_RAD = tuple(np.radians([90, 65, 45]))
LONGEST_PUSH_M = 0.15  # before it looks again at where the object has got to
PUSH_HEIGHT_M = 0.008  # of the fingertips above what the object stands on: low, so that it slides and does not tip


class Push(Press):
    """One stroke toward the goal, with the jaws spread so that the object keeps between two fingertips."""

    def serves(self, group: GroupState) -> bool:
        is_loose = self.exert.target.id in group.scene.movable
        return super().serves(group) and is_loose and any(self.exert.effect_goal.find(PoseIn))

    def solutions(self, group: GroupState) -> Solutions:
        entity = self.exert.target.id
        scene = group.scene
        pose = group.state.poses[entity]
        point_m = next(self.exert.effect_goal.find(PoseIn)).point_m or (0, 0, 0)
        shift = (self._goal(group) - pose.apply(np.array(point_m))) * [1, 1, 0]
        if (length_m := norm(shift)) < 1e-4:
            yield self.solution(group, [])
            return
        check_free(scene, entity)
        check_supported_objects(group, entity)
        _check_path(group, entity, shift)
        direction = shift / length_m
        vertices = pose.apply(scene.solid(entity).vertices)
        width_m = float(np.ptp(vertices @ cross(UP, direction)))
        gap_m = float(np.clip(0.6 * width_m - 0.015, TIPS_TOGETHER_M, group.limb.manipulator.gripper.opening_m))
        height_m = vertices[:, 2].min() + min(PUSH_HEIGHT_M, np.ptp(vertices[:, 2]) / 2)
        center = scene.center(entity, group.state.poses)
        point = np.array([*center[:2], height_m]) + direction * ((vertices - center) @ direction).min() / 2
        group.check_reach(point + shift, f"the goal of {entity!r}")
        pushed = group.moving({entity: pose.shifted(shift)}).opened(gap_m)
        for approach in sample_push_approaches(group, entity, point, direction, gap_m, FROM_ABOVE_RAD):
            if isinstance(approach, Rejection):
                yield approach
                continue
            there = group.opened(gap_m).at(approach[-1])
            try:
                if scene.assembly.base and length_m > LONGEST_PUSH_M:  # its pose must allow the later strokes too
                    into_contact(there, entity, direction, length_m)
                path = into_contact(there, entity, direction, min(length_m, LONGEST_PUSH_M))
            except Failure as failure:
                yield Rejection(failure, rank=2)
                continue
            after = pushed.at(group.arm.solve(there.tool.shifted(shift), path[-1])[0])
            segments = [PathSegment("approach", approach), PathSegment("slide", path, along=direction)]
            yield self.solution(after, segments, partial(connect_closing, group, approach, gap_m))

    def _goal(self, group: GroupState) -> Array:
        goal = next(self.exert.effect_goal.find(PoseIn))
        if goal.pose:
            return group.frames.pose(goal.pose)[0]
        assert goal.region
        return group.frames.zone(goal.region).pose.position


def _check_path(group: GroupState, entity: str, shift: Array) -> None:
    """Raises if the object would hit something on its way, or have no support at its end."""
    scene = group.scene
    poses = group.state.poses
    parts = scene.subtree(entity)
    others = sorted(set(scene.entities) - scene.subtrees([entity, *scene.supported_objects(entity, poses)]))
    for share in np.linspace(0, 1, math.ceil(norm(shift) / 0.02) + 1)[1:]:
        moved = group.moving({entity: poses[entity].shifted(shift * share + UP * BOUND_MARGIN_M)}).state
        if hit := next((name for name in others if scene.distance_m(moved, parts, [name], 1) < 0), None):
            cause = f"pushed to its goal, {entity!r} would hit {hit!r}"
            raise Failure(Code.GOAL_IN_COLLISION, cause, pair=[entity, hit])
    center = scene.center(entity, poses)
    height_m = center[2] - poses[entity].apply(scene.solid(entity).vertices)[:, 2].min()
    below = (scene.solid(name).moved(pose) for name, pose in poses.items() if name not in parts)
    if min(solid.cast(center + shift, -UP)[0] for solid in below) > height_m + BOUND_MARGIN_M:
        raise Failure(Code.NO_FREE_SPOT, f"nothing would bear {entity!r} at its goal", entity=entity)
