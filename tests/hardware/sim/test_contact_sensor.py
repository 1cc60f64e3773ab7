import mujoco
import numpy as np
import pytest

from eisa.hardware.sim.contact_sensor import ContactSensor

FALLING = """
<mujoco><option cone="elliptic"/><worldbody>
  <geom name="floor" type="plane" size="1 1 0.1" condim="1"/>
  <body pos="0 0 0.08" euler="20 30 0"><freejoint/><geom name="box" type="box" size=".03 .02 .02" condim="4"/></body>
  <body pos="0.01 0 0.2"><freejoint/><geom name="ball" size="0.02" condim="1"/></body>
  <body pos="-0.3 0 0.1"><freejoint/><geom name="slick" size="0.02" condim="1"/></body>
  <body pos="0.3 0 0.1"><freejoint/><geom name="shy" size="0.02" margin="0.01" gap="0.01"/></body>
</worldbody></mujoco>
"""


def test_contacts_are_mujocos_own_as_they_come_and_go():
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_string(FALLING))
    names = [model.geom(geom).name for geom in range(model.ngeom)]
    sensor, force, pairs, inactive = ContactSensor(data, names), np.zeros(6), set(), 0
    for _ in range(400):
        mujoco.mj_step(model, data)
        active = [index for index in range(data.ncon) if data.contact[index].efc_address >= 0]
        inactive += data.ncon - len(active)
        for index, sensed in zip(active, sensor.read(), strict=True):
            own = data.contact[index]
            mujoco.mj_contactForce(model, data, index, force)
            assert (sensed.second, sensed.first, *sensed.position_m) == (*(names[geom] for geom in own.geom), *own.pos)
            assert sensed.force_n == pytest.approx(force[:3] @ own.frame.reshape(3, 3))
            pairs.add(frozenset(sensed[:2]))
    assert inactive and len(pairs) >= 4
