"""The judge's measure of what bears a thing."""

import mujoco
import pytest

from eisa.bench.oracle.shapes import lifts

SHAKEN = """
<mujoco>
  <default><geom solref=".004 1"/></default>
  <worldbody>
    <body>
      <joint type="slide" stiffness="9e6"/><geom name="top" type="box" size=".1 .1 .01" mass="100"/>
    </body>
    <body name="cube" pos="0 0 .03"><freejoint/><geom type="box" size=".02 .02 .02" mass=".1"/></body>
  </worldbody>
</mujoco>
"""


def test_a_trembling_top_bears_a_things_whole_weight_at_whatever_step_it_is_judged():
    model = mujoco.MjModel.from_xml_string(SHAKEN)
    data = mujoco.MjData(model)
    cube = model.body("cube").id
    mujoco.mj_step(model, data, 100)
    at_one_step = []
    for _ in range(20):
        mujoco.mj_step(model, data)
        time_s = data.time
        at_one_step.append(data.qfrc_constraint[3] / (0.1 * 9.81))
        assert lifts(model, data, cube)[model.geom("top").id] == pytest.approx(1, abs=0.1)
        assert data.time == time_s
    assert min(at_one_step) < 0.5
