"""Whether a grasp lets an arm bring its load to the point where it carries it."""

import numpy as np

from eisa.geometry.transform import Transform
from eisa.planning.group import GroupState
from eisa.planning.ik import EXACT
from eisa.planning.stages.pick import GraspTest

TURNED = 0.75  # the penalty of a grasp with which the load must be turned for that


class ReachesCarryPoint(GraspTest):
    """Prefers a grasp with which the load comes to the arm's `carry_point_m` as it stands.

    One that must be turned there leaves the wrist near its limits, so that it can hardly move the load afterwards.
    """

    def penalty(self, holding: GroupState) -> float:
        load = holding.load
        assert load
        if load.jointed or (point_m := holding.limb.manipulator.arm.carry_point_m) is None:
            return 0
        upright = np.zeros_like(holding.state.torso)
        arm = holding.scene.arm(holding.resource, holding.state.base, upright)
        tool = Transform(holding.base.apply(np.array(point_m)), load.rest_rotation @ load.grip.rotation.T)
        joints, miss = arm.solve(tool, arm.home)
        return TURNED if miss >= EXACT or holding.checker().collision(np.append(upright, joints)) else 0
