"""Meta-World's 50 tasks, with their goals observable."""

import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

import mujoco
import numpy as np
from metaworld.env_dict import ALL_V3_ENVIRONMENTS, ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE

from benchmarks.suites.adapters.episode import Episode

OPEN_GAP_M = 0.088
CLOSE = np.array([0.0, 0.0, 0.0, 1.0])  # an action; the rewards need one, and no success depends on it


def tasks() -> list[str]:
    """The tasks' names, without their version."""
    return [name.removesuffix("-v3") for name in ALL_V3_ENVIRONMENTS]


class MetaWorldEpisode(Episode):
    """The suite's first reset of a task with this seed."""

    robot_base = "base"
    hand = "hand"
    fingers = ("r_close", "l_close")
    left_out = ("mocap",)

    def __init__(self, task: str, seed: int) -> None:
        self.env = ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE[f"{task}-v3-goal-observable"](seed=seed)
        self.model, self.data = self.env.model, self.env.data
        self.period_s = self.env.dt
        self.horizon_s = self.env.max_path_length * self.env.dt
        self.xml = self._flat_xml()
        self.settle()
        self.data.eq_active[self.model.eq_type == mujoco.mjtEq.mjEQ_WELD] = False  # the hand is to follow ours
        self.data.ctrl[:] = 0

    def goal_m(self) -> np.ndarray:
        return self.env._get_obs()[-3:]

    def tool(self) -> tuple[np.ndarray, np.ndarray]:
        return self.env.tcp_center, self.data.body(self.hand).xmat.reshape(3, 3)[:, 0]

    def finger_positions_m(self, gap_m: float) -> tuple[float, float]:
        travel_m = (OPEN_GAP_M - gap_m) / 2
        self.data.ctrl[:] = travel_m, -travel_m
        return travel_m, -travel_m

    def succeeded(self) -> bool:
        _, info = self.env.evaluate_state(self.env._get_obs(), CLOSE)
        return bool(info["success"])

    def _flat_xml(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "model.xml"
            mujoco.mj_saveLastXML(str(file), self.model)
            root = ET.parse(file).getroot()
        compiler = root.find("compiler")
        compiler.set("meshdir", str(Path(self.env.fullpath).parent / compiler.get("meshdir", "")))
        return ET.tostring(root, encoding="unicode")


reset = MetaWorldEpisode
