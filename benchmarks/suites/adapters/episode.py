"""One reset of a suite's task, which can be exported as a scene and then judge states that come from elsewhere."""

from abc import ABC, abstractmethod
from pathlib import Path

import mujoco
import numpy as np

from eisa.robosuite.server.export import Export, joint_name

SETTLE_S = 0.5


class Episode(ABC):
    """A subclass resets the suite's environment, and sets these members."""

    model: mujoco.MjModel
    data: mujoco.MjData
    xml: str  # of `model`, with no includes
    robot_base: str  # the body that the arm starts from
    hand: str  # the body that carries the gripper
    fingers: tuple[str, str]  # the gripper's slides
    period_s: float  # of the suite's control, at which it checks for success
    horizon_s: float  # the time that the suite gives a policy
    left_out: tuple[str, ...] = ()  # bodies besides the robot that are no part of the task
    keeps_robots = False  # whether its own arms stay in the scene, for `eisa` to drive

    def bases(self) -> list[str]:
        """The body that each arm starts from."""
        return [self.robot_base]

    def sentence(self) -> str | None:
        """The task in words, if the suite has them."""
        return None

    def goal_m(self) -> np.ndarray | None:
        """The goal's position in the world, if the suite gives one."""
        return None

    def lighten(self, export: Export, folder: Path) -> None:  # noqa: B027
        """May make what is only to be seen cheaper to compile, in the exported scene."""

    @abstractmethod
    def tool(self) -> tuple[np.ndarray, np.ndarray]:
        """The suite's tool point in the world, and the direction in which its fingers point."""

    @abstractmethod
    def finger_positions_m(self, gap_m: float) -> tuple[float, float]:
        """The positions of `fingers` that leave this gap between the pads."""

    @abstractmethod
    def succeeded(self) -> bool:
        """The suite's own check of the present state."""

    def settle(self) -> None:
        """Lets the objects come to rest while the robot stays still, since a reset leaves them in the air."""
        model, data = self.model, self.data
        in_robot = np.isin(model.body_rootid[model.jnt_bodyid], [model.body(name).rootid[0] for name in self.bases()])
        positions, velocities = model.jnt_qposadr[in_robot], model.jnt_dofadr[in_robot]
        posture = data.qpos[positions]
        for _ in range(round(SETTLE_S / model.opt.timestep)):
            mujoco.mj_step(model, data)
            data.qpos[positions] = posture
            data.qvel[velocities] = 0
        data.qvel[:] = 0
        mujoco.mj_forward(model, data)

    def judge(self, record: dict[str, np.ndarray]) -> dict:
        """Writes each recorded state into the suite's simulator, and asks its check.

        Returns whether it held before anything moved, the time at which it first held, and whether it holds at the end.
        """
        addresses = self._addresses(record["joints"], record["widths"])
        hand_in_tool = np.linalg.inv(self._tool_pose()) @ _body_pose(self.data.body(self.hand))
        world_in_wrist = np.linalg.inv(_body_pose(self.data.body(self.model.body(self.hand).parentid[0])))

        def holds_at(index: int) -> bool:
            self.data.qpos[addresses] = record["qpos"][index]
            if not self.keeps_robots:
                self._put_gripper(world_in_wrist, record["tool_pose"][index] @ hand_in_tool, record["gap_m"][index])
            mujoco.mj_forward(self.model, self.data)
            return bool(self.succeeded())

        times_s = record["time_s"]
        hand = self.model.body(self.hand)
        on_wrist = hand.pos.copy(), hand.quat.copy()
        try:
            first = next((index for index in range(len(times_s)) if holds_at(index)), None)
            at_end = holds_at(-1)
        finally:
            hand.pos, hand.quat = on_wrist  # the model may serve another episode
        first_s = None if first is None else float(times_s[first])
        return {"at_start": first == 0, "first_success_s": first_s, "at_end": at_end}

    def _addresses(self, joints: np.ndarray, widths: np.ndarray) -> np.ndarray:
        starts = [self.model.jnt_qposadr[joint_id(self.model, str(name))] for name in joints]
        return np.array(
            [start + step for start, width in zip(starts, widths, strict=True) for step in range(width)], int
        )

    def _tool_pose(self) -> np.ndarray:
        """In `eisa`'s convention: z points at the work, and the jaws close along y."""
        position, forward = self.tool()
        across = self.data.joint(self.fingers[0]).xaxis
        pose = np.eye(4)
        pose[:3] = np.column_stack([np.cross(across, forward), across, forward, position])
        return pose

    def _put_gripper(self, world_in_wrist: np.ndarray, hand_pose: np.ndarray, gap_m: float) -> None:
        """Some checks read the gripper's place or contacts, so it is taken off its wrist and put where ours was."""
        hand = self.model.body(self.hand)
        local = world_in_wrist @ hand_pose
        hand.pos = local[:3, 3]
        mujoco.mju_mat2Quat(hand.quat, local[:3, :3].flatten())
        for finger, position_m in zip(self.fingers, self.finger_positions_m(gap_m), strict=True):
            self.data.joint(finger).qpos = position_m


def joint_id(model: mujoco.MjModel, name: str) -> int:
    """The inverse of `joint_name`."""
    return [joint_name(model, joint) for joint in range(model.njnt)].index(name)


def _body_pose(body) -> np.ndarray:
    pose = np.eye(4)
    pose[:3] = np.column_stack([body.xmat.reshape(3, 3), body.xpos])
    return pose
