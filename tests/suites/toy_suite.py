"""A suite of our own that needs no environment, served in the test's process."""

import mujoco
import numpy as np

from benchmarks.suites.adapters.episode import Episode

XML = """<mujoco><worldbody><geom type="plane" size="2 2 .1"/>
  <body name="base"><body name="wrist" pos=".4 0 .4"><body name="hand" quat="0 1 0 0">
    <body><joint name="left" type="slide" axis="0 1 0"/><geom size=".005" contype="0" conaffinity="0"/></body>
    <body><joint name="right" type="slide" axis="0 1 0"/><geom size=".005" contype="0" conaffinity="0"/></body>
  </body></body></body>
  <body name="cube_main"><freejoint/><geom type="box" size=".02 .02 .02" mass=".1"/></body>
  <body name="chest"><body name="drawer">
    <joint name="rail" type="slide" axis="1 0 0" range="0 .1"/><geom type="box" size=".03 .03 .03"/></body></body>
</worldbody><actuator><position joint="left"/></actuator></mujoco>"""


def tasks():
    return ["Lift", "Unwritten"]


class ToyEpisode(Episode):
    """Its check reads the gripper too: the cube must be in the air, between fingers that touch it."""

    xml = XML
    robot_base = "base"
    hand = "hand"
    fingers = ("left", "right")
    period_s = 0.05
    horizon_s = 20

    def __init__(self, task, seed):
        self.model = mujoco.MjModel.from_xml_string(XML)
        self.data = mujoco.MjData(self.model)
        self.model.body("chest").pos = 0.6, 0.4 + 0.01 * seed, 0.1
        self.data.joint("rail").qpos = 0.04
        self.data.qpos[2:5] = 0.5, 0.05 * seed, 0.05
        self.settle()

    def tool(self):
        hand = self.data.body("hand")
        return hand.xpos, hand.xmat.reshape(3, 3)[:, 2]

    def finger_positions_m(self, gap_m):
        return gap_m / 2, -gap_m / 2

    def succeeded(self):
        cube_m = self.data.body("cube_main").xpos
        gap_m = self.data.joint("left").qpos[0] - self.data.joint("right").qpos[0]
        return cube_m[2] > 0.05 and np.linalg.norm(self.tool()[0] - cube_m) < 0.03 and abs(gap_m - 0.04) < 0.004


reset = ToyEpisode
