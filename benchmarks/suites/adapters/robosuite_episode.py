"""robosuite's tasks, with the suite's Panda, or with two of them."""

import numpy as np
import robosuite

from benchmarks.suites.adapters.episode import Episode

TASKS = ("Lift", "Stack", "PickPlaceCan", "NutAssemblySquare", "Door", "ToolHang", "TwoArmLift")
PUT_AWAY_M = 5.0  # the suite moves the objects that a task does not use farther than this from the origin


def tasks() -> list[str]:
    """The tasks' names."""
    return list(TASKS)


class RobosuiteEpisode(Episode):
    """An environment of robosuite, or of a suite that is built on it, just after its reset."""

    def __init__(self, env) -> None:
        self.env = env
        self.model, self.data = env.sim.model._model, env.sim.data._data
        self.xml = env.model.get_xml()
        self.period_s = env.control_timestep
        self.horizon_s = env.horizon * env.control_timestep
        robot = env.robots[0]
        gripper = robot.gripper["right"] if isinstance(robot.gripper, dict) else robot.gripper  # 1.5, or 1.4
        self.robot_base = robot.robot_model.root_body
        self.keeps_robots = len(env.robots) > 1
        self.hand = gripper.root_body
        self.fingers = tuple(gripper.joints)
        self._tool_site = gripper.important_sites["grip_site"]
        env.sim.forward()
        roots = map(self.data.body, np.flatnonzero(self.model.body_parentid == 0))
        self.left_out = tuple(body.name for body in roots if np.linalg.norm(body.xpos) > PUT_AWAY_M)
        self.settle()

    def bases(self) -> list[str]:
        return [robot.robot_model.root_body for robot in self.env.robots]

    def goal_m(self) -> np.ndarray | None:
        placements = getattr(self.env, "target_bin_placements", None)
        return None if placements is None else placements[self.env.object_id]

    def tool(self) -> tuple[np.ndarray, np.ndarray]:
        site = self.data.site(self._tool_site)
        return site.xpos, site.xmat.reshape(3, 3)[:, 2]

    def finger_positions_m(self, gap_m: float) -> tuple[float, float]:
        return gap_m / 2, -gap_m / 2

    def succeeded(self) -> bool:
        return bool(self.env._check_success())


def reset(task: str, seed: int) -> RobosuiteEpisode:
    """The suite's first reset of a task with this seed."""
    np.random.seed(seed)
    robots = ["Panda"] * (2 if task.startswith("TwoArm") else 1)
    env = robosuite.make(
        task, robots=robots, has_offscreen_renderer=False, use_camera_obs=False, hard_reset=False, seed=seed
    )
    env.reset()
    return RobosuiteEpisode(env)
