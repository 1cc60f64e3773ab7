"""A small environment on plain MuJoCo, with those members of a robosuite environment that the driver uses."""

from types import SimpleNamespace

import mujoco
import numpy as np

JOINTS = [f"joint{number}" for number in range(1, 8)]
HOME = np.array([0, 0.1, 0, 1.7, 0, 1.34, 0])
LINKS = (("0 0 1", 0.05, 0.25), ("0 1 0", 0.25, 0.2), ("0 0 1", 0.2, 0.2), ("0 1 0", 0.2, 0.2))
WRIST = (("0 0 1", 0.2, 0.2), ("0 1 0", 0.2, 0.06), ("0 0 1", 0.06, 0.04))
HAND = """
<body name="hand" pos="0 0 0.04">
  <geom name="palm" type="box" size="0.02 0.06 0.015" pos="0 0 0.015" mass="0.4"/>
  <site name="grip" pos="0 0 0.085"/>
  <body name="left_finger" pos="0 0.005 0.065">
    <joint name="left" type="slide" axis="0 1 0" range="0 0.04" damping="100" armature="1"/>
    <geom name="left_pad" type="box" size="0.01 0.005 0.03" mass="0.05" friction="2 0.05" condim="4"/>
  </body>
  <body name="right_finger" pos="0 -0.005 0.065">
    <joint name="right" type="slide" axis="0 -1 0" range="0 0.04" damping="100" armature="1"/>
    <geom name="right_pad" type="box" size="0.01 0.005 0.03" mass="0.05" friction="2 0.05" condim="4"/>
  </body>
</body>"""


def model_xml():
    arm = HAND
    for joint, (axis, at_m, length_m) in reversed(list(zip(JOINTS, LINKS + WRIST, strict=True))):
        arm = f"""<body name="link_{joint}" pos="0 0 {at_m}">
          <joint name="{joint}" axis="{axis}" range="-2.8 2.8" armature="1" damping="0.1"/>
          <geom type="capsule" size="0.02" fromto="0 0 0.025 0 0 {max(length_m - 0.025, 0.03)}" mass="1"/>
          {arm}</body>"""
    motors = "".join(f'<motor name="motor_{joint}" joint="{joint}" ctrlrange="-80 80"/>' for joint in JOINTS)
    for side in ("left", "right"):
        motors += f'<position name="servo_{side}" joint="{side}" kp="1000" ctrlrange="0 0.04" forcerange="-20 20"/>'
    return f"""<mujoco>
      <compiler angle="radian"/><option cone="elliptic" impratio="20"/>
      <asset>
        <texture name="paint" type="cube" builtin="flat" rgb1="0.9 0.1 0.1" rgb2="0.9 0.1 0.1" width="8" height="8"/>
        <material name="paint" texture="paint"/>
      </asset>
      <worldbody>
        <light pos="0 0 3"/>
        <camera name="agentview" pos="0.9 0 1.4" xyaxes="0 1 0 -0.6 0 0.8"/>
        <geom name="floor" type="plane" size="2 2 0.1"/>
        <body name="table" pos="0.1 0 0.4"><geom name="top" type="box" size="0.35 0.5 0.4"/></body>
        <body name="base" pos="-0.4 0 0.8"><geom name="foot" type="cylinder" size="0.06 0.02"/>{arm}</body>
        <body name="tray" pos="0.1 0.15 0.805"><geom name="tray" type="box" size="0.06 0.06 0.005"/></body>
        <body name="cube" pos="0.1 -0.1 0.85">
          <joint name="cube" type="free"/><geom name="cube" type="box" size="0.02 0.02 0.02" material="paint"/>
        </body>
      </worldbody>
      <actuator>{motors}</actuator>
    </mujoco>""".replace(
        '<site name="grip"', '<camera name="eye_in_hand" pos="0.05 0 0" euler="3.1416 0 0"/><site name="grip"'
    )


class Sim:
    """The simulator. Its pictures are flat, but for a white bottom row, and need no OpenGL."""

    _render_context_offscreen = object()

    def __init__(self, xml):
        self.model = SimpleNamespace(_model=mujoco.MjModel.from_xml_string(xml))
        self.data = SimpleNamespace(_data=mujoco.MjData(self.model._model))

    def forward(self):
        mujoco.mj_forward(self.model._model, self.data._data)

    def get_state(self):
        data = self.data._data
        return np.concatenate([[data.time], data.qpos, data.qvel])

    def set_state_from_flattened(self, state):
        data = self.data._data
        data.time, data.qpos, data.qvel = state[0], *np.split(state[1:], [len(data.qpos)])

    def render(self, camera_name, width, height):
        rows = np.zeros((height, width, 3), np.uint8)
        rows[..., self.model._model.camera(camera_name).id] = min(20 * self.data._data.time, 255)
        rows[: height // 4] = 255  # OpenGL's first rows are the picture's lowest
        return rows


class Environment:
    """A cube is to go on a tray. `within_m` is how near its middle the success check wants it."""

    control_freq = 20
    control_timestep = 0.05
    deterministic_reset = False

    def __init__(self, controller="OSC_POSE", within_m=0.06, breaks_at_s=None, xml=None):
        self.sim = Sim(xml or model_xml())
        self.model = SimpleNamespace(get_xml=model_xml)
        self._within_m = within_m
        self._breaks_at_s = breaks_at_s
        most = np.full(7, 0.2) if controller == "JOINT_POSITION" else np.repeat([0.05, 0.5], 3)
        ones = np.ones(len(most))
        self._controller = SimpleNamespace(
            name=controller, control_dim=len(most), impedance_mode="fixed", uncoupling=True, kp=150, kd=2 * 150**0.5
        )
        vars(self._controller).update(input_min=-ones, input_max=ones, output_min=-most, output_max=most)
        self._gripper = SimpleNamespace(
            dof=1, speed=0.01, current_action=np.zeros(1), important_sites={"grip_site": "grip"}
        )
        robot = SimpleNamespace(name="Stick", init_qpos=HOME, gripper=self._gripper, controller=self._controller)
        robot.robot_model = SimpleNamespace(root_body="base", joints=JOINTS)
        robot.initialization_noise = None
        robot.controller_config = {"type": controller, "sim": self.sim}
        self.robots = [robot]
        self.action_dim = len(most) + 1

    def reset(self):
        model, data = self.sim.model._model, self.sim.data._data
        mujoco.mj_resetData(model, data)
        data.qpos[:9] = *HOME, 0.02, 0.02
        if not self.deterministic_reset:  # as LIBERO does, it moves a fixture in the model
            data.joint("cube").qpos[:2] += np.random.uniform(-0.04, 0.04, 2)
            model.body("tray").pos[1] = np.random.uniform(0.1, 0.2)
        self.sim.forward()

    def step(self, action):
        model, data = self.sim.model._model, self.sim.data._data
        if self._breaks_at_s and data.time > self._breaks_at_s:
            raise RuntimeError("the stand-in broke")
        self.sim.forward()
        offset = np.clip(action[:-1], -1, 1) * self._controller.output_max
        law = self._toward_joints(offset) if len(offset) == 7 else self._toward_pose(offset)
        for _ in range(25):
            self.sim.forward()
            inertia = np.zeros((7, model.nv))
            for row, unit in zip(inertia, np.eye(model.nv), strict=False):
                mujoco.mj_mulM(model, data, row, unit)
            data.ctrl[:7] = law(inertia[:, :7]) + data.qfrc_bias[:7]
            self._gripper.current_action = np.clip(self._gripper.current_action - 0.01 * np.sign(action[-1]), -1, 1)
            data.ctrl[7:] = 0.02 * (1 + self._gripper.current_action)
            mujoco.mj_step(model, data)
        return self._get_observations(), 0, False, {}

    def _toward_joints(self, offset):
        data, gains = self.sim.data._data, self._controller
        goal = data.qpos[:7] + offset
        return lambda inertia: inertia @ (gains.kp * (goal - data.qpos[:7]) - gains.kd * data.qvel[:7])

    def _toward_pose(self, offset):
        model, data, gains = self.sim.model._model, self.sim.data._data, self._controller
        site = data.site("grip")
        goal_m = site.xpos + offset[:3]
        turn, rotation = np.array([1.0, 0, 0, 0]), np.empty(9)
        mujoco.mju_quatIntegrate(turn, offset[3:], 1)
        mujoco.mju_quat2Mat(rotation, turn)
        goal_axes = (rotation.reshape(3, 3) @ site.xmat.reshape(3, 3)).T

        def torques(inertia):
            full = np.zeros((6, model.nv))
            mujoco.mj_jacSite(model, data, full[:3], full[3:], site.id)
            jacobian = full[:, :7]
            error = np.append(goal_m - site.xpos, np.cross(site.xmat.reshape(3, 3).T, goal_axes).sum(axis=0) / 2)
            pull = gains.kp * error - gains.kd * jacobian @ data.qvel[:7]
            mobility = jacobian @ np.linalg.solve(inertia, jacobian.T)
            wrench = np.append(np.linalg.solve(mobility[:3, :3], pull[:3]), np.linalg.solve(mobility[3:, 3:], pull[3:]))
            homing = 10 * (HOME - data.qpos[:7]) - 6.3 * data.qvel[:7]
            return jacobian.T @ (wrench - np.linalg.solve(mobility, jacobian @ homing)) + inertia @ homing

        return torques

    def _get_observations(self, force_update=False):
        data = self.sim.data._data
        return {
            "robot0_joint_pos": data.qpos[:7].copy(),
            "robot0_gripper_qpos": data.qpos[7:9].copy(),
            "robot0_eef_pos": data.site("grip").xpos.copy(),
            "robot0_eef_quat": np.roll(data.body("hand").xquat, -1),
        }

    def _check_success(self):
        data = self.sim.data._data
        offset_m = data.body("cube").xpos - data.body("tray").xpos
        return np.linalg.norm(offset_m[:2]) < self._within_m and 0.02 < offset_m[2] < 0.03
