"""The end of an arm that has no gripper, as a linkage with no joints."""

from dataclasses import replace

import mujoco
import numpy as np

from eisa.model.gripper import Jaws, solid_points
from eisa.model.robot_spec import tcp_name
from eisa.robots import Manipulator
from eisa.scene.body_tree import lineage

# It is the same whatever gap a plan asks for.
NO_JAWS = Jaws(
    actuator="",
    joint_names=(),
    gaps_m=np.array([0.0, 1.0]),
    lengths=np.array([0.0, 1.0]),
    idle_effort=np.zeros(2),
    joint_positions=np.zeros((2, 0)),
    tip_depths_m=np.zeros(2),
    middles_m=np.zeros(2),
)


def measure_tip(model: mujoco.MjModel, manipulator: Manipulator) -> Jaws:
    """`NO_JAWS`, with how far the arm's last link and what is on it reach past the tool point."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    site = model.site(tcp_name(manipulator.arm_part)).id
    bodies = (body for body in range(model.nbody) if model.site_bodyid[site] in lineage(model, body))
    points = np.vstack([solid_points(model, data, body) for body in bodies])
    depths_m = (points - data.site_xpos[site]) @ data.site_xmat[site].reshape(3, 3)[:, 2]
    return replace(NO_JAWS, tip_depths_m=np.full(2, depths_m.max() if len(points) else 0.0))
