"""A two-fingered gantry that follows waypoints blindly, to make physics records with a chosen ending."""

import mujoco
import numpy as np

HIGH = 0.3
OPEN, SHUT = 0.0, 0.045
MODEL = """
<mujoco>
  <option integrator="implicitfast" cone="elliptic" impratio="10" noslip_iterations="2"/>
  <default><position kp="20000" kv="300"/></default>
  <worldbody>
    <geom type="plane" size="3 3 .1" pos="0 0 -.7"/>
    <body name="table" pos="0 0 -.02"><geom type="box" size=".5 .5 .02"/></body>
    {scene}
    <body name="robot/hand" gravcomp="1">
      <joint name="x" type="slide" axis="1 0 0"/><joint name="y" type="slide" axis="0 1 0"/>
      <joint name="z" type="slide" axis="0 0 1"/>
      <inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/><site name="robot/tcp"/>
      <body name="robot/left" pos="0 .055 .02">
        <joint name="left" type="slide" axis="0 -1 0"/><geom type="box" size=".012 .005 .025" mass=".1"/>
      </body>
      <body name="robot/right" pos="0 -.055 .02">
        <joint name="right" type="slide" axis="0 1 0"/><geom type="box" size=".012 .005 .025" mass=".1"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="x"/><position joint="y"/><position joint="z"/>
    <position joint="left" kp="500" kv="20"/><position joint="right" kp="500" kv="20"/>
  </actuator>
</mujoco>
"""


def carry(source, goal):
    """Waypoints that grip with the fingertips at `source`, and let go with them at `goal`."""
    over_source, over_goal = (*source[:2], HIGH), (*goal[:2], HIGH)
    taking = [(*over_source, OPEN), (*source, OPEN), (*source, SHUT), (*over_source, SHUT)]
    return [*taking, (*over_goal, SHUT), (*goal, SHUT), (*goal, OPEN), (*over_goal, OPEN)]


def sweep(first, last):
    """Waypoints that take the shut fingers along a line."""
    return [(*first[:2], HIGH, SHUT), (*first, SHUT), (*last, SHUT), (*last[:2], HIGH, SHUT)]


def drive(folder, scene, waypoints=(), seconds=0.7):
    """Writes the record of going to each (x, y, z, grip) in turn, and returns its folder."""
    model = mujoco.MjModel.from_xml_string(MODEL.format(scene=scene))
    data = mujoco.MjData(model)
    data.joint("z").qpos = HIGH
    state = np.empty(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_INTEGRATION))
    mujoco.mj_getState(model, data, state, mujoco.mjtState.mjSTATE_INTEGRATION)
    points = np.array([(0, 0, HIGH, OPEN), (0, 0, HIGH, OPEN), *waypoints])[:, [0, 1, 2, 3, 3]]
    shares = (1 - np.cos(np.linspace(0, np.pi, round(seconds / model.opt.timestep))))[:, None] / 2
    controls = np.vstack([points[index] + shares * move for index, move in enumerate(np.diff(points, axis=0))])
    for row in controls:
        data.ctrl = row
        mujoco.mj_step(model, data)
    (physics := folder / "physics").mkdir(exist_ok=True)
    mujoco.mj_saveModel(model, str(physics / "model.mjb"))
    np.savez(physics / "run.npz", state=state, ctrl=controls, qpos=data.qpos)
    return folder
