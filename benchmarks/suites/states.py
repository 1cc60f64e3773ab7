"""The states of a run, at a suite's control rate, from stepping its physics record again."""

from pathlib import Path

import mujoco
import numpy as np

from eisa.api.config import OWN_ROBOT
from eisa.robots import load_robot

PREFIX = "robot/"


def write_states(run: Path, robot: str, period_s: float, file: Path) -> None:
    """Writes the scene's joint positions from start to end, and a bundled arm's tool pose and gap between its pads."""
    model = mujoco.MjModel.from_binary_path(str(run / "physics" / "model.mjb"))
    data = mujoco.MjData(model)
    with np.load(run / "physics" / "run.npz") as record:
        mujoco.mj_setState(model, data, record["state"], mujoco.mjtState.mjSTATE_INTEGRATION)
        controls = record["ctrl"]
    gripper = None if robot == OWN_ROBOT else next(iter(load_robot(robot).body.grippers.values()))
    pads = [model.body(PREFIX + pad).id for pad in gripper.pads] if gripper else [0, 0]
    tool = next(data.site(site) for site in range(model.nsite) if model.site(site).name.endswith("tcp"))
    joints = [data.joint(joint) for joint in range(model.njnt) if not model.joint(joint).name.startswith(PREFIX)]
    addresses = [model.jnt_qposadr[joint.id] + step for joint in joints for step in range(len(joint.qpos))]

    def sample(step: int) -> tuple:
        mujoco.mj_kinematics(model, data)
        pose = np.eye(4)
        pose[:3] = np.column_stack([tool.xmat.reshape(3, 3), tool.xpos])
        spread_m = abs((data.xpos[pads[0]] - data.xpos[pads[1]]) @ pose[:3, 1])
        return step * model.opt.timestep, data.qpos[addresses], pose, spread_m

    stride = max(1, round(period_s / model.opt.timestep))
    samples = []
    for step, control in enumerate(controls):
        if step % stride == 0:
            samples.append(sample(step))
        data.ctrl[:] = control
        mujoco.mj_step(model, data)
    samples.append(sample(len(controls)))
    time_s, qpos, tool_pose, spread_m = map(np.array, zip(*samples, strict=True))
    states = {"joints": [joint.name for joint in joints], "widths": [len(joint.qpos) for joint in joints]}
    if gripper:  # a run starts with the jaws open
        states |= {"tool_pose": tool_pose, "gap_m": np.maximum(gripper.opening_m - (spread_m[0] - spread_m), 0)}
    np.savez(file, time_s=time_s, qpos=qpos, **states)
