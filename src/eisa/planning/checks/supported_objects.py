"""Checks that the objects on a load will stay on it."""

import numpy as np

from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.stability import STEADY, corners_of, is_contained, rolls

LEAST_FRICTION = 0.25


def check_supported_objects(group: GroupState, entity: str) -> None:
    """Raises `Failure` if an object that rests on the entity would roll, tip or slide off as that is moved."""
    scene = group.scene
    poses = group.state.poses
    supported = scene.supported_objects(entity, poses)
    for upper in supported:
        if any(is_contained(scene, upper, name, poses) for name in (entity, *supported) if name != upper):
            continue
        corners = corners_of(scene, upper, poses[upper].rotation)
        if rolls(corners, STEADY):
            would = "tip" if np.ptp(corners[:, 2]) > 1.5 * np.ptp(corners[:, :2], axis=0).min() else "roll"
        elif min(scene.entities[name].friction for name in (entity, upper)) < LEAST_FRICTION:
            would = "slide"
        else:
            continue
        cause = f"{upper!r} rides on {entity!r}, and would {would} off as that is moved; move {upper!r} first"
        raise Failure(Code.UNSTABLE, cause, entity=entity, pair=[entity, upper])
