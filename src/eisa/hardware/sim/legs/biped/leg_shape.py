"""A leg as a thigh and a shin, found from where its joints are."""

import math
from typing import NamedTuple, Self

import mujoco
import numpy as np

from eisa.geometry.transform import Array, cross
from eisa.hardware.sim.legs.gait import Walker


class LegShape(NamedTuple):
    """`hip` is in the trunk's frame, `ankle` is from the sole, and `length_m` is between them with the leg straight.

    `knee` is an index among all legs' joints. It is straight at `straight_rad`, and bends by the sign of `flexion`.
    """

    hip: Array
    ankle: list[float]
    length_m: float
    knee: int
    straight_rad: float
    flexion: float

    @classmethod
    def measure(cls, walker: Walker, qpos: Array, side: int) -> Self:
        """From a robot that stands with bent knees. The leg is taken to lie in the plane over its foot."""
        model = walker.model
        legs = walker.legs
        data = mujoco.MjData(model)
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        to_trunk = walker.base.trunk_pose(data).inverse()
        own = np.arange(len(legs.dofs)).reshape(2, -1)[side]
        joints = model.dof_jntid[legs.dofs[own]]
        sole = to_trunk.apply(data.site_xpos[legs.soles[side]])
        anchors = to_trunk.apply(data.xanchor[joints])
        anchors[:, 1] = sole[1]
        hip = anchors[0]
        ankle = anchors[-1]
        axes = data.xaxis[joints] @ to_trunk.rotation.T
        lengths_m = [math.dist(hip, anchor) + math.dist(anchor, ankle) for anchor in anchors]
        knee = int(np.argmax(lengths_m * (np.abs(axes[:, 1]) > 0.7)))
        thigh = anchors[knee] - hip
        shin = ankle - anchors[knee]
        bend_rad = math.atan2(cross(thigh, shin) @ axes[knee], thigh @ shin)
        straight_rad = float(qpos[legs.qpos[own[knee]]] - bend_rad)
        return cls(hip, (ankle - sole).tolist(), lengths_m[knee], own[knee], straight_rad, math.copysign(1, bend_rad))
