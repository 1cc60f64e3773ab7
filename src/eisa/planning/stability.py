"""Static stability of a loose thing, from its shape and center of mass alone."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from eisa.geometry.convex import WALLED, ConvexSet, Polytope, unit_circle
from eisa.geometry.posture import FEET_M
from eisa.geometry.support import containment
from eisa.geometry.transform import Array, Transform, tilt_between
from eisa.planning.scene import PlanningScene

HEADINGS = 720  # so fine that a long roller's line of contact is narrow whichever way it points
FIRM = 0.28  # the least width of its feet, over the height of its center of mass, on which a thing does not roll
FLAT = 0.37  # and of a face that is no mere facet of a ball or a cylinder
STEADY = 0.5  # and on which it does not topple at a slight jolt
TALL = 4 / 3  # its center of mass is this many times as high as it would be on its steadiest face
SAME_HEIGHT_M = 0.002
FLOOR_FALL_M = 0.05  # what drops this far onto the floor has fallen, and was not put there
ROUND = 1.03  # a ball's farthest point is no further from its center than this many times its nearest face
ROLLING_CONDIM = 6  # of a MuJoCo contact that has rolling friction


def corners_of(scene: PlanningScene, entity: str, rotation: Array) -> Array:
    """An entity's vertices about its center of mass, along the world's axes."""
    return np.asarray((scene.solid(entity).vertices - scene.entities[entity].center_of_mass_m) @ rotation.T)


def center_height_m(scene: PlanningScene, entity: str, rotation: Array) -> float:
    """The height of an entity's center of mass above its lowest point."""
    return -float(corners_of(scene, entity, rotation)[:, 2].min(initial=0))


def rolls(corners: Array, least: float = FIRM) -> bool:
    """Whether a thing with these corners, about its center of mass, stands on a point or a line."""
    feet = corners[corners[:, 2] < corners[:, 2].min() + FEET_M]
    return bool(np.ptp(feet @ unit_circle(HEADINGS)[: HEADINGS // 2].T, axis=0).min() < -least * feet[0, 2])


def could_tip(scene: PlanningScene, entity: str, rotation: Array) -> bool:
    """Whether it stands so tall that it would lie markedly lower on another face. A cube or a ball does not."""
    return center_height_m(scene, entity, rotation) > TALL * _lowest_center_m(scene, entity)


def is_rolling_shape(scene: PlanningScene, entity: str, rotation: Array) -> bool:
    """Whether it is a ball or lies on a round side, and is no thin thing that stands."""
    return rolls(corners_of(scene, entity, rotation)) and not could_tip(scene, entity, rotation)


def rolls_freely(scene: PlanningScene, entity: str, rotation: Array) -> bool:
    """Whether it is a loose thing of rolling shape with no rolling friction, so that only an obstacle stops it."""
    if entity not in scene.movable or not is_rolling_shape(scene, entity, rotation):
        return False
    model = scene.assembly.model
    geoms = scene.geoms_of(scene.subtree(entity))
    return not ((model.geom_condim[geoms] == ROLLING_CONDIM) & (model.geom_friction[geoms, 2] > 0)).all()


def is_ball(scene: PlanningScene, entity: str) -> bool:
    """Whether it is about equally far from its center of mass in every direction."""
    center = np.array(scene.entities[entity].center_of_mass_m)
    return scene.solid(entity).radius_about(center) < ROUND * _lowest_center_m(scene, entity)


def tilt_rad(scene: PlanningScene, entity: str, before: Array, after: Array) -> float:
    """An entity's tilt between two rotations. Rolling is no tilt."""
    angle_rad = tilt_between(before, after)
    if angle_rad < 0.01 or not scene.solid(entity).parts:
        return angle_rad
    corners = [corners_of(scene, entity, rotation) for rotation in (before, after)]
    same_height = abs(corners[0][:, 2].min() - corners[1][:, 2].min()) < SAME_HEIGHT_M
    return 0.0 if is_ball(scene, entity) or (same_height and all(map(rolls, corners))) else angle_rad


def above_floor_m(scene: PlanningScene, entity: str, pose: Transform, poses: Mapping[str, Transform]) -> float:
    """The height of its lowest point over the room's floor. A plane that a fixed arm stands on is a bench, no floor."""
    planes = (
        (poses[name] @ Transform.from_pose(shape.pose)).position[2]
        for name, info in scene.entities.items()
        for shape in info.shapes
        if shape.kind == "plane" and name in poses
    )
    floor_m = min(planes, default=-math.inf)
    if not scene.assembly.base and floor_m > scene.assembly.mount.position[2] - FLOOR_FALL_M:
        return math.inf
    return float(pose.apply(scene.solid(entity).vertices)[:, 2].min(initial=math.inf) - floor_m)


def is_contained(
    scene: PlanningScene, entity: str, container: str, poses: Mapping[str, Transform], walled: float = WALLED
) -> bool:
    """Whether it is over the container's floor, with walls on this share of its underside's sides."""
    return containment(scene.body(entity, poses[entity]), scene.body(container, poses[container])) >= walled


def _lowest_center_m(scene: PlanningScene, entity: str) -> float:
    return _nearest_face_m(scene.solid(entity), scene.entities[entity].center_of_mass_m)


@lru_cache(maxsize=256)
def _nearest_face_m(solid: ConvexSet, point: tuple[float, float, float]) -> float:
    """The distance from a point to the nearest face of the solid's convex hull."""
    return float(Polytope.around(solid.vertices - point).offsets.min()) if solid.parts else 0.0
