"""The end of an arm that has no gripper, as a linkage with no joints."""

import numpy as np

from eisa.model.gripper import Jaws

# Its tip is the tool point, whatever gap a plan asks for.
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
