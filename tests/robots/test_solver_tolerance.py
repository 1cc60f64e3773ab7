import mujoco
import numpy as np

from eisa.model import assemble
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import scene_file

UNTURNABLE = """<body name="chip" pos="0.5 0.2 0.022"><freejoint/>
  <inertial pos="0 0 0" mass=".02" diaginertia="3e5 3e5 3e5"/>
  <geom type="box" size=".02 .02 .02" condim="4" solimp=".99 .99 .01"/></body>"""


def test_a_light_thing_with_a_huge_inertia_comes_to_rest(tmp_path):
    model = assemble(load_scene(scene_file(tmp_path, UNTURNABLE)), load_robot("panda")).model
    data = mujoco.MjData(model)
    data.qvel[:2] = 0.05
    mujoco.mj_step(model, data, 200)
    speeds_m_s = []
    for _ in range(200):
        mujoco.mj_step(model, data)
        speeds_m_s.append(np.abs(data.qvel[:3]).max())
    assert max(speeds_m_s) < 1e-4
