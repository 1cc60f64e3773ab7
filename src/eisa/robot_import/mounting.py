"""How an arm's model is to be placed so that it stands upright at the origin and faces along x."""

import math
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, box_center, norm, rotation_about
from eisa.model.gripper import solid_points
from eisa.robot_import.kinematic_tree import HINGE, KinematicTree, snapped, turn_onto_z
from eisa.robot_import.workspace import LOWEST_JOINT_M
from eisa.scene.body_tree import lineage

UPRIGHT = 0.7  # the least cosine between the first joint's axis and the vertical
OFF_CENTER_M = 0.15
OFF_GROUND_M = 0.02
STAND_M = 0.1  # the least height of a shoulder that the model gives no base
YAWS_RAD = (0, math.pi / 2, -math.pi / 2, math.pi)


class Mounting(NamedTuple):
    """A pose for the model's frame, and the reason for it."""

    pose: Transform
    reason: str


AS_MODELED = Mounting(Transform.of(), "")


def mountings(tree: KinematicTree) -> list[Mounting]:
    """The mountings to try, the likeliest first."""
    candidates = [AS_MODELED]
    if stood := _stood_up(tree):
        candidates.insert(0, stood)
    found = []
    for candidate, reason in candidates:
        for yaw_rad in YAWS_RAD:
            turned = f"turned by {math.degrees(yaw_rad):.0f} degrees to face along x" if yaw_rad else ""
            yaw = Transform(np.zeros(3), rotation_about(UP, yaw_rad))
            found.append(Mounting(yaw @ candidate, "; ".join(filter(None, [reason, turned]))))
    return found


def _stood_up(tree: KinematicTree) -> Mounting | None:
    """The mounting with the first hinge up from the origin and the base on the ground, or None if it stands so."""
    model = tree.model
    data = tree.data
    first = tree.arm[0]
    anchor = data.xanchor[first]
    link = model.jnt_bodyid[first]
    solids = (solid_points(model, data, body) for body in lineage(model, link)[1:])
    base = np.vstack([anchor, tree.pose(model.body_parentid[link]).position, *solids])
    up = UP
    if int(model.jnt_type[first]) == HINGE:
        rise = np.mean([data.xanchor[tree.arm[1]], data.xipos[link]], axis=0) - box_center(base)
        axis = data.xaxis[first] * math.copysign(1, rise @ data.xaxis[first])
        up = axis if axis @ UP < UPRIGHT and rise @ axis > OFF_GROUND_M else UP
    rotation = turn_onto_z(up)
    foot = np.append((rotation @ anchor)[:2], (base @ rotation[2]).min())
    shoulder_m = (rotation @ data.xanchor[tree.carriers[1]])[2]
    if shoulder_m - foot[2] < LOWEST_JOINT_M:
        turning = np.vstack([anchor, solid_points(model, data, link)]) @ rotation[2]
        foot[2] = min(shoulder_m - STAND_M, turning.min() - OFF_GROUND_M)
    if up is not UP:
        return Mounting(Transform(-foot, rotation), f"stood up, since its first joint lies along {_direction(up)}")
    if shoulder_m <= LOWEST_JOINT_M:
        return Mounting(Transform.of(-foot), "raised, since its shoulder would lie in the table")
    if norm(foot[:2]) > OFF_CENTER_M or foot[2] > OFF_GROUND_M:
        return Mounting(Transform.of(-foot * (1, 1, foot[2] > 0)), "its base is brought to the origin")
    return None


def _direction(axis: Array) -> str:
    axis = snapped(axis)
    index = int(np.abs(axis).argmax())
    return f"{'+' if axis[index] > 0 else '-'}{'xyz'[index]}" if abs(axis[index]) == 1 else str(axis.round(2).tolist())
