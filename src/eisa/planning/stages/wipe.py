"""Wiping a surface with a held tool."""

import math
from itertools import pairwise

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import CollisionChecker
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.samplers.push_pose import surface_point
from eisa.planning.samplers.stable_poses import heading_of
from eisa.planning.stage import Rejection, Solutions
from eisa.planning.stages.contact import ContactStage, force_direction
from eisa.planning.stages.lower import HOVER_M

OVERLAP = 0.25  # of one pass on the next
MAX_PASSES = 200
BACK_OFFS_M = (0, 0.001, 0.002)


class Wipe(ContactStage):
    """Passes to and fro along the region's longer side, with the tool square to it."""

    def serves(self, group: GroupState) -> bool:
        return bool(group.load and not group.load.jointed and self.exert.interaction == "wipe")

    def solutions(self, group: GroupState) -> Solutions:
        load = group.load
        assert load and self.exert.contact_region
        direction = force_direction(group, self.exert)
        zone = group.frames.zone(self.exert.contact_region)
        sides = sorted(range(3), key=lambda k: abs(zone.pose.rotation[:, k] @ direction))[:2]
        sides.sort(key=lambda k: -zone.half_size_m[k])
        along = zone.pose.rotation[:, sides[0]] - direction * (zone.pose.rotation[:, sides[0]] @ direction)
        axes = np.column_stack([along / norm(along), cross(-direction, along / norm(along)), -direction])
        patch = Transform(zone.pose.position, axes)
        heading_rad = heading_of(load.rest_rotation)
        squared = [rotation_about(UP, k * math.pi / 2 - heading_rad) @ load.rest_rotation for k in range(4)]
        now = Transform(UP, group.state.poses[load.entity].rotation)
        checker = tool_checker(group, self.exert.target.id)
        for turn in sorted(squared, key=lambda rotation: now.angle_to(Transform(UP, axes @ rotation))):
            tools = self._corners(group, patch, zone.half_size_m[sides] + zone.radius_m, turn)
            try:
                approach = group.approach(
                    _clear_of_surface(group, tools[0], -direction), -direction, STANDOFFS_M[1:], checker
                )
                segments = [PathSegment("approach", approach), PathSegment("bear", approach[-1:], along=direction)]
                here = group.at(approach[-1])
                for tool in (end for start, end in pairwise(tools) if start.distance_to(end) > 1e-4):
                    segments.append(PathSegment("bear", here.cartesian_path(tool, checker), along=direction))
                    here = here.at(segments[-1].path[-1])
            except Failure as failure:
                yield Rejection(failure, cost=2)
                continue
            yield self.solution(here, segments, group.transit(approach[0]))

    def _corners(self, group: GroupState, patch: Transform, half_size_m: Array, turn: Array) -> list[Transform]:
        """The tool's poses at the ends of each pass, with the load turned so in the patch's frame."""
        load = group.load
        assert load
        standing = group.scene.solid(load.entity).vertices @ turn.T
        face = standing[standing[:, 2] < standing[:, 2].min() + 0.002]
        middle = (face.min(axis=0) + face.max(axis=0)) / 2
        half = np.ptp(face, axis=0)[:2] / 2
        if half.min() < 0.004:
            raise Failure(Code.PARAMETER, f"{load.entity!r} has no flat underside to wipe with", entity=load.entity)
        reach = np.maximum(half_size_m - half * (1 - OVERLAP), 0)
        passes = math.ceil(reach[1] / (half[1] * (1 - OVERLAP))) + 1
        if passes > MAX_PASSES:
            raise Failure(Code.TOO_LARGE, f"the region takes {passes} passes; the most is {MAX_PASSES}")
        rows = enumerate(np.linspace(-reach[1], reach[1], passes))
        corners = [(end * (-1) ** row * reach[0], across, 0) for row, across in rows for end in (-1, 1)]
        normal = patch.rotation[:, 2]
        offset = normal * HOVER_M - patch.rotation @ (*middle[:2], standing[:, 2].min())
        points = (
            surface_point(group, self.exert.target.id, point, -normal) for point in patch.apply(np.array(corners))
        )
        return [Transform(point + offset, patch.rotation @ turn) @ load.grip.inverse() for point in points]


def _clear_of_surface(group: GroupState, tool: Transform, normal: Array) -> Transform:
    """The pose, backed off until the load touches nothing. On an uneven surface, force control makes the contact."""
    checker = group.checker(HOVER_M / 2, "load")
    poses = (tool.shifted(normal * back_m) for back_m in BACK_OFFS_M)
    return next((pose for pose in poses if not checker.collision_at(pose)), tool)


def tool_checker(group: GroupState, target: str) -> CollisionChecker:
    """A checker that lets the held tool touch its target."""
    return group.checker().allow(group.carried, group.scene.subtree(target), -0.0005)
