"""LIBERO's HDF5 file of demonstrations, from the native record of a dataset that `--driver robosuite` collected."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eisa._util.extras import extra
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import Arrays
from eisa.learning.datasets.driver_episode import NATIVE
from eisa.learning.datasets.notes import Notes
from eisa.learning.datasets.reader import Dataset
from eisa.learning.exports.export import Written
from eisa.learning.exports.source import whole_dataset

with extra("data"):
    import h5py

ROBOSUITE_TYPE = 1  # of robomimic's `EnvType`
VIEWS = ("agentview", "robot0_eye_in_hand")
RENAMED = {"scene": "agentview", "wrist": "eye_in_hand", "robot0_eye_in_hand": "eye_in_hand"}
NEEDED = ("actions", "states", "success", "robot0_gripper_qpos", "robot0_eef_pos", "robot0_eef_quat")


def write(source: Path, out: Path, on_progress: Progress) -> Written:
    """Writes the file, of the episodes that succeeded."""
    dataset = whole_dataset(source)
    chosen = [index for index, attempt in enumerate(dataset.episodes) if attempt.status == "succeeded"]
    if not chosen:
        raise InputError("has no episode that succeeded", code=Code.FILE, file=source)
    first = dataset.episode_data(chosen[0])
    if not first.states.keys() >= {NATIVE + key for key in NEEDED}:
        cause = "lacks a robosuite environment's own actions and states; collect it with --driver robosuite, uncut"
        raise InputError(cause, code=Code.FEATURE, file=source)
    total = 0
    with h5py.File(out, "x") as file:
        data = file.create_group("data")
        for number, index in enumerate(chosen):
            total += _write_demo(data.create_group(f"demo_{number}"), dataset, index)
            on_progress("exporting", number + 1, len(chosen))
        data.attrs.update(_attributes(dataset, first.notes.native), num_demos=len(chosen), total=total)
    shown = {RENAMED.get(camera.name, camera.name) for camera in dataset.header.cameras}
    notes = []
    if missing := [view for view in VIEWS if RENAMED.get(view, view) not in shown]:
        notes.append(f"LIBERO's policies need pictures from {' and '.join(missing)}, which the dataset lacks")
    if left_out := len(dataset.episodes) - len(chosen):
        notes.append(f"episodes that failed are left out: {left_out}")
    return Written(len(chosen), total, tuple(notes))


def _attributes(dataset: Dataset, native: dict[str, Any]) -> dict[str, str]:
    """What says how to make the environment. The instruction is the one that was demonstrated."""
    cameras = dataset.header.cameras
    width, height = cameras[0].pixels if cameras else (128, 128)
    arguments = native["env_kwargs"] | {"has_renderer": False, "has_offscreen_renderer": True, "ignore_done": True}
    arguments |= {"use_camera_obs": True, "camera_names": VIEWS, "camera_heights": height, "camera_widths": width}
    env_args = {"type": ROBOSUITE_TYPE, "env_name": native["env_name"], "env_kwargs": arguments}
    problem: dict[str, str] = native.get("problem_info", {})
    problem = problem | {"language_instruction": native["instruction"]}
    bddl: dict[str, str] = {key: native[key] for key in ("bddl_file_name", "bddl_file_content") if key in native}
    if bddl:
        arguments["bddl_file_name"] = bddl["bddl_file_name"]
        env_args |= {"problem_name": problem["problem_name"], "bddl_file": bddl["bddl_file_name"]}
    texts: dict[str, str] = {"env_name": native["env_name"], "macros_image_convention": "opengl", **bddl}
    return texts | {"env_args": json.dumps(env_args), "problem_info": json.dumps(problem)}


def _write_demo(demo: h5py.Group, dataset: Dataset, index: int) -> int:
    """Writes an episode, and returns its number of steps."""
    notes, _, states = dataset.episode_data(index)
    frames = _frames_of_steps(notes, dataset.episode(index).length, states[NATIVE + "success"])
    steps = {key.removeprefix(NATIVE): rows[: len(frames)] for key, rows in states.items() if key.startswith(NATIVE)}
    demo.attrs.update(num_samples=len(frames), model_file=notes.native["model_file"], init_state=steps["states"][0])
    demo.attrs["seed"] = notes.seed
    demo["actions"] = steps["actions"]
    demo["states"] = steps["states"]
    demo["rewards"] = demo["dones"] = (np.arange(len(frames)) == len(frames) - 1).astype(np.uint8)
    demo["robot_states"] = np.hstack([steps[f"robot0_{key}"] for key in ("gripper_qpos", "eef_pos", "eef_quat")])
    for name, rows in _observations(steps).items():
        demo[f"obs/{name}"] = rows
    for camera in dataset.header.cameras:
        name = f"obs/{RENAMED.get(camera.name, camera.name)}_rgb"
        if name not in demo:
            pictures = demo.create_dataset(name, (len(frames), *camera.shape), np.uint8)
            for frame, picture in enumerate(dataset.pictures(index, camera.key)):
                for step in np.flatnonzero(frames == frame):
                    pictures[step] = picture[::-1]  # bottom row first, as robosuite gives them
    return len(frames)


def _frames_of_steps(notes: Notes, length: int, success: NDArray[Any]) -> NDArray[np.intp]:
    """The frame that shows each step. A wait is shown by the frame after it.

    Waits are kept, or the actions would not replay; but the last ends as soon as the environment's check holds.
    """
    frames = np.repeat(np.arange(length), [1 + notes.waits.get(frame, 0) for frame in range(length)])
    awaited = int(np.argmax(success[len(frames) - 1 :]))
    return np.append(frames, np.full(awaited, length - 1))


def _observations(steps: Arrays) -> Arrays:
    quaternions = steps["robot0_eef_quat"]
    sines = np.linalg.norm(quaternions[:, :3], axis=1, keepdims=True)
    # As in robosuite, the angle runs to 2 pi: a hand that points down is near pi, and so does not flip its sign.
    turns = quaternions[:, :3] / sines.clip(min=1e-12) * 2 * np.arctan2(sines, quaternions[:, 3:])
    joints = {"joint_states": steps["robot0_joint_pos"]} if "robot0_joint_pos" in steps else {}
    return joints | {
        "gripper_states": steps["robot0_gripper_qpos"],
        "ee_pos": steps["robot0_eef_pos"],
        "ee_ori": turns,
        "ee_states": np.hstack([steps["robot0_eef_pos"], turns]),
    }
