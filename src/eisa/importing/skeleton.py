"""Reads a model's tree: which joints are the arm, which are the jaws, and where a gripper would go."""

import math
from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, cross, norm
from eisa.model.jaws import lineage, solid_points
from eisa.scene.entities import SLIDE

HINGE = int(mujoco.mjtJoint.mjJNT_HINGE)
TIPS_MEET = 0.3  # of a jaw's length
LEAST_ARM_JOINTS = 4


@dataclass(frozen=True)
class Skeleton:
    """`arm` and `hand` are joints. `wrist` is the body of the arm's last."""

    model: mujoco.MjModel
    data: mujoco.MjData
    arm: list[int]
    hand: list[int]

    @classmethod
    def of(cls, model: mujoco.MjModel) -> Self:
        """The arm is the joints that every other hangs from. Raises `ValueError`."""
        if odd := [model.joint(j).name for j in range(model.njnt) if int(model.jnt_type[j]) not in (HINGE, SLIDE)]:
            raise ValueError(
                f"the joint {odd[0]!r} is neither a hinge nor a slide; only an arm on a fixed base is found"
            )
        data, joints = mujoco.MjData(model), range(model.njnt)
        above = [lineage(model, body) for body in model.jnt_bodyid]
        arm = [j for j in joints if all(model.jnt_bodyid[j] in above[k] for k in joints if k > j)]
        arm = [j for index, j in enumerate(arm) if index == j]
        if len(arm) == model.njnt and len(arm) > 1 and _is_jaw(model, data, arm[-1]):
            arm.pop()
        mujoco.mj_resetData(model, data)
        mujoco.mj_kinematics(model, data)
        return cls(model, data, arm, [j for j in joints if j not in arm])

    @property
    def wrist(self) -> int:
        return int(self.model.jnt_bodyid[self.arm[-1]])

    def names(self, joints: list[int]) -> list[str]:
        return [self.model.joint(joint).name for joint in joints]

    def pose(self, body: int) -> Transform:
        return Transform(self.data.xpos[body].copy(), self.data.xmat[body].reshape(3, 3).copy())

    def flange(self) -> tuple[str, Transform, bool]:
        """A body and a pose on it whose z leads out along the last joint, and whether the model has that frame."""
        model, data, last = self.model, self.data, self.arm[-1]
        welded = [body for body in range(model.nbody) if model.body_weldid[body] == self.wrist]
        anchor, axis = data.xanchor[last], data.xaxis[last]
        points = np.vstack([anchor, *(solid_points(model, data, body) for body in welded)])
        before = np.vstack([data.xanchor[self.arm[-2]], solid_points(model, data, model.jnt_bodyid[self.arm[-2]])])
        outward = axis * math.copysign(1, (points.mean(axis=0) - before.mean(axis=0)) @ axis)
        frames = [(body, Transform.of()) for body in welded[1:]] + [
            (body, Transform.from_wxyz(model.site_pos[site], model.site_quat[site]))
            for site, body in enumerate(model.site_bodyid)
            if body in welded
        ]
        if facing := [each for each in frames if (self.pose(each[0]) @ each[1]).rotation[:, 2] @ outward > 0.999]:
            body, pose = max(facing, key=lambda each: round((self.pose(each[0]) @ each[1]).position @ outward, 4))
            return model.body(body).name, pose, True
        side = cross(outward, min(self.pose(self.wrist).rotation.T, key=lambda each: abs(each @ outward)))
        face = Transform(anchor + outward * ((points - anchor) @ outward).max(), frame_of(side / norm(side), outward))
        return model.body(self.wrist).name, self.pose(self.wrist).inverse() @ face, False


def frame_of(y: Array, z: Array) -> Array:
    return np.column_stack([cross(y, z), y, z])


def _is_jaw(model: mujoco.MjModel, data: mujoco.MjData, joint: int) -> bool:
    """Whether at one end of its short range it brings its link's tip up to a tip of the link before."""
    if not model.jnt_limited[joint] or np.ptp(model.jnt_range[joint]) > 0.9 * math.pi:
        return False
    own = model.jnt_bodyid[joint]
    welds = (own, model.body_weldid[model.body_parentid[own]])
    for position in model.jnt_range[joint]:
        data.qpos[model.jnt_qposadr[joint]] = position
        mujoco.mj_kinematics(model, data)
        anchor = data.xanchor[joint]
        moving, fixed = (
            np.vstack(
                [anchor, *(solid_points(model, data, int(body)) for body in np.flatnonzero(model.body_weldid == weld))]
            )
            for weld in welds
        )
        tip = moving[np.linalg.norm(moving - anchor, axis=1).argmax()]
        if np.linalg.norm(fixed - tip, axis=1).min() < TIPS_MEET * norm(tip - anchor):
            return True
    return False
