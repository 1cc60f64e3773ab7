"""One episode of an environment, as a driver. Each period is one `env.step`."""

import base64
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, Transform, turn_between
from eisa.hardware.abilities import NativeRecord
from eisa.hardware.protocol import Command, DriverInfo, JointCommand, Observation
from eisa.model import Assembly
from eisa.robosuite.observer import Observer
from eisa.robosuite.process import ServerError, ServerProcess
from eisa.robosuite.tracking import ArmDescription
from eisa.scene.entities import ROBOT_PREFIX

OPEN = -1.0
HALT = 0.0
CLOSE = 1.0


class RobosuiteDriver:
    """Turns joint commands into the environment's actions. It has the `process` to itself until it is closed."""

    def __init__(
        self, assembly: Assembly, info: DriverInfo, arm: ArmDescription, process: ServerProcess, seed: int
    ) -> None:
        self.info = info
        self.process: ServerProcess | None = process
        self._arm = arm
        self._model = assembly.model
        self._data = mujoco.MjData(assembly.model)
        self._site = assembly.model.site(ROBOT_PREFIX + arm.site).id
        (self._limb,) = assembly.limbs.values()
        start = process.call("begin", seed=seed)
        self._observer = Observer(assembly, start["joints"], start["geoms"])
        self._periods = 0
        self._take_in(start["reading"])
        self._command = JointCommand(self._joints, np.zeros_like(self._joints))
        self._wanted_steps: float = arm.grip_steps  # of the gripper's target, from shut
        self._grip_steps = arm.grip_steps / 2

    def observe(self) -> Observation:
        """The state after the last step."""
        return self._seen

    def apply(self, command: Command) -> None:
        """Takes one step of the environment."""
        hand = self._limb.manipulator
        holding = JointCommand(self._command.position, np.zeros_like(self._command.position))
        self._command = command.joints.get(hand.arm_part, holding)
        if grip := command.grips.get(hand.gripper_part):
            self._wanted_steps = round(self._arm.grip_steps * grip.gap_m / hand.gripper.opening_m)
        goal = self._pose_goal() if self._arm.moves_pose else self._joint_goal()
        action = np.append(self._arm.action(goal), self._next_grip()).astype(np.float32)  # as a policy's would be
        reading = self._call("step", action=action.tolist())
        self._periods += 1
        self._take_in(reading)

    def check_success(self) -> bool:
        """Whether the environment's own check holds now."""
        return bool(self._call("check_success"))

    def picture(self, camera: str, width: int, height: int) -> NDArray[np.uint8]:
        """What one of the environment's cameras sees now."""
        content = base64.b64decode(self._call("picture", camera=camera, width=width, height=height))
        return np.frombuffer(content, np.uint8).reshape(height, width, 3).copy()

    def native_record(self) -> NativeRecord:
        """The environment's `actions`, with its `states` and observations before each."""
        record = self._call("record")
        return NativeRecord({key: np.array(rows) for key, rows in record["arrays"].items()}, record["attributes"])

    def close(self) -> None:
        """Leaves the process to another episode."""
        self.process = None

    def _call(self, method: str, **arguments: Any) -> Any:
        if self.process is None:
            raise ServerError("its episode has been closed")
        return self.process.call(method, **arguments)

    def _take_in(self, reading: dict[str, Any]) -> None:
        self._seen = self._observer.observe(reading, round(self._periods * self.info.period_s, 9))
        self._joints = self._seen.joints[self._limb.manipulator.arm_part].position
        self._velocity = np.array(reading["arm_velocity"])
        self._inertia = np.array(reading["arm_inertia"])

    def _next_grip(self) -> float:
        """The gripper's action. It is 1 or -1 as in a person's demonstrations, unless it is to stay half open."""
        wanted = self._wanted_steps
        most = self._arm.grip_steps
        if 0 < wanted < most and abs(wanted - self._grip_steps) <= 0.5:
            return HALT
        opens = wanted >= most or wanted > self._grip_steps
        self._grip_steps = min(self._grip_steps + 1, most) if opens else max(self._grip_steps - 1, 0)
        return OPEN if opens else CLOSE

    def _joint_goal(self) -> Array:
        position, velocity = self._command
        return self._arm.goal(position - self._joints, velocity, self._velocity, None, self.info.period_s)

    def _pose_goal(self) -> Array:
        """It follows the commanded pose. Where the elbow goes is the controller's own choice."""
        wanted, wanted_jacobian = self._site_at(self._command.position)
        pose, jacobian = self._site_at(self._joints)
        offset = np.concatenate([wanted.position - pose.position, turn_between(pose.rotation, wanted.rotation)])
        wanted_twist = wanted_jacobian @ self._command.velocity
        mobility = jacobian @ np.linalg.solve(self._inertia, jacobian.T)
        return self._arm.goal(offset, wanted_twist, jacobian @ self._velocity, mobility, self.info.period_s)

    def _site_at(self, joints: Array) -> tuple[Transform, Array]:
        """The pose and the Jacobian of the controller's site."""
        data = self._data
        self._limb.place(data.qpos, joints)
        mujoco.mj_kinematics(self._model, data)
        mujoco.mj_comPos(self._model, data)
        jacobian = np.zeros((6, self._model.nv))
        mujoco.mj_jacSite(self._model, data, jacobian[:3], jacobian[3:], self._site)
        site = data.site(self._site)
        return Transform(site.xpos.copy(), site.xmat.reshape(3, 3).copy()), self._limb.fold(jacobian)
