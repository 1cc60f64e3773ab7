"""An environment's robot and controller, as robosuite 1.4 and 1.5 have them."""

from __future__ import annotations

from typing import Any

import numpy as np

from eisa.robosuite.server.requests import UnsupportedError

CONTROLLERS = ("OSC_POSE", "JOINT_POSITION")


class Arm:
    """The one arm of an environment. A reset replaces the controller, so this is made anew after each."""

    def __init__(self, env: Any) -> None:
        self._env = env
        self._robot = robot = env.robots[0]
        grippers = list(robot.gripper.values()) if isinstance(robot.gripper, dict) else [robot.gripper]
        if len(env.robots) * len(grippers) != 1:
            raise UnsupportedError(f"it has {len(env.robots) * len(grippers)} arms, and the driver takes one")
        self.gripper = grippers[0]
        self.root: str = robot.robot_model.root_body
        self._is_composite = hasattr(robot, "part_controllers")
        self.controller = robot.part_controllers[robot.arms[0]] if self._is_composite else robot.controller
        self._check()

    def _check(self) -> None:
        controller = self.controller
        remedy = f"give controller_configs of {' or '.join(CONTROLLERS)}, with deltas and fixed impedance"
        if controller.name not in CONTROLLERS:
            raise UnsupportedError(f"its controller is {controller.name}; {remedy}")
        takes_deltas = getattr(controller, "use_delta", True) and getattr(controller, "input_type", "delta") == "delta"
        if not takes_deltas or controller.impedance_mode != "fixed":
            raise UnsupportedError(f"its controller takes absolute goals or gains in its actions; {remedy}")
        if any(getattr(controller, key, None) for key in ("interpolator", "interpolator_pos", "interpolator_ori")):
            raise UnsupportedError("its controller interpolates its goals; set interpolation to null")
        if self._env.action_dim != controller.control_dim + 1:
            cause = f"its action has {self._env.action_dim} values, of which {controller.control_dim} are the arm's"
            raise UnsupportedError(f"{cause}; the driver takes a fixed base and a gripper with one")

    def description(self) -> dict[str, Any]:
        """All that it takes to invert the controller."""
        controller = self.controller
        in_base = getattr(controller, "input_ref_frame", "world") == "base"
        size = controller.control_dim
        return {
            "name": self._robot.name,
            "controller": controller.name,
            "joints": list(self._robot.robot_model.joints),
            "home": self._robot.init_qpos,
            "site": self.gripper.important_sites["grip_site"],
            "kp": np.broadcast_to(controller.kp, size),
            "kd": np.broadcast_to(controller.kd, size),
            "uncoupled": bool(getattr(controller, "uncoupling", False)),
            "inputs": [controller.input_min, controller.input_max],
            "outputs": [controller.output_min, controller.output_max],
            "action_frame": self._env.sim.data._data.body(self.root).xmat.reshape(3, 3) if in_base else np.eye(3),
            "grip_steps": self._grip_steps(),
        }

    def _grip_steps(self) -> int:
        """robosuite 1.4 moves the gripper's target by `speed` in each physics step, and 1.5 once for each action."""
        moves = 1 if self._is_composite else round(self._env.control_timestep / self._env.sim.model._model.opt.timestep)
        return max(1, round(2 / (float(self.gripper.speed) * moves)))

    def idle_action(self) -> Any:
        """The action that keeps the arm where it is, and opens the gripper."""
        return np.append((self.controller.input_min + self.controller.input_max) / 2, -1.0)

    def facts(self) -> dict[str, Any]:
        """The arguments by which robosuite makes this robot and controller again."""
        robot = self._robot
        config = getattr(robot, "composite_controller_config", None) or robot.controller_config
        return {
            "robots": [robot.name],
            "controller_configs": _plain(config),
            "control_freq": self._env.control_freq,
            "initialization_noise": robot.initialization_noise,
        }


def _plain(config: dict[str, Any]) -> dict[str, Any]:
    """A controller's settings, without what robosuite adds to them of the running simulation."""
    added = ("sim", "robot_name", "eef_name", "ref_name", "eef_rot_offset", "joint_indexes", "actuator_range")
    added_too = ("policy_freq", "ndim", "part_name", "naming_prefix", "lite_physics", "load_urdf")
    kept = {key: value for key, value in config.items() if key not in (*added, *added_too)}
    return {key: _plain(value) if isinstance(value, dict) else value for key, value in kept.items()}
