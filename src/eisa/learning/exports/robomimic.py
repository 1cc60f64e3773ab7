"""robomimic's HDF5 file. Observations have robosuite's names, so that robomimic's stock configurations find them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eisa._util.extras import extra
from eisa.executor.learned.spaces import ACTION, ENVIRONMENT, STATE, TOOL_POSE
from eisa.hardware.sim.rgb_camera import CameraConfig, Modality
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.hardware.sim.segmentation import labels_in
from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import DONE, OPCODE, SUCCESS, Arrays
from eisa.learning.datasets.format import Header
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.subtasks import SUBTASK
from eisa.learning.exports.action_scaling import ActionScaling
from eisa.learning.exports.export import Written
from eisa.learning.exports.parts import Kind, parts_of
from eisa.learning.exports.source import whole_dataset

with extra("data"):
    import h5py

GYM_TYPE = 2  # of robomimic's `EnvType`
VALID_EVERY = 10  # seeds
NAMES: dict[Kind, str] = {
    "joints": "joint_pos",
    "gripper": "gripper_qpos",
    "position": "eef_pos",
    "quaternion": "eef_quat",
}
PICTURES: dict[Modality, tuple[str, str, int]] = {  # each one's suffix, type and channels
    "rgb": ("image", "uint8", 3),
    "depth": ("depth", "float32", 1),
    "segmentation": ("segmentation", "int32", 1),
}
SCALED = "`actions` are scaled to -1..1, as robomimic needs: the robot's are action_offset + action_scale * actions"


def write(source: Path, out: Path, on_progress: Progress) -> Written:
    """Writes the file."""
    dataset = whole_dataset(source)
    scaling = ActionScaling.of(dataset)
    count = len(dataset.episodes)
    with h5py.File(out, "x") as file:
        data = file.create_group("data")
        data.attrs["total"] = dataset.starts[-1]
        data.attrs["env_args"] = json.dumps(_env_args(dataset.header))
        data.attrs["names"] = json.dumps(dataset.header.names)
        data.attrs["action_offset"] = scaling.offset
        data.attrs["action_scale"] = scaling.scale
        for index in range(count):
            _write_demo(data.create_group(f"demo_{index}"), dataset, index, scaling)
            on_progress("exporting", index + 1, count)
        for name, episodes in _masks(dataset).items():
            file[f"mask/{name}"] = np.array([f"demo_{index}" for index in episodes], "S")
    return Written(count, dataset.starts[-1], (SCALED,))


def _write_demo(demo: h5py.Group, dataset: Dataset, index: int, scaling: ActionScaling) -> None:
    notes, columns, states = dataset.episode_data(index)
    episode = dataset.episode(index)
    demo.attrs["num_samples"] = episode.length
    demo.attrs["ep_meta"] = json.dumps(
        {"lang": episode.task, "seed": notes.seed, "segmentation_labels": notes.segmentation_labels}
    )
    demo["actions"] = scaling.scaled(columns[ACTION])
    demo["raw_actions"] = columns[ACTION]
    demo["rewards"] = columns[SUCCESS].astype(float)
    demo["dones"] = columns[DONE].astype(np.int64)
    demo["states"] = np.hstack([states["qpos"], states["mocap"].reshape(episode.length, -1)])
    for key in (key for key in (OPCODE, SUBTASK) if key in columns):
        demo[key] = np.char.encode(columns[key].astype(str), "utf-8")
    for name, values in _vectors(dataset.header, columns):
        demo[f"obs/{name}"] = values
    for camera in dataset.header.cameras:
        _write_pictures(demo["obs"], camera, dataset.pictures(index, camera.key), episode.length)
    for name, values in demo["obs"].items():
        demo.create_virtual_dataset(f"next_obs/{name}", _shifted(values))


def _vectors(header: Header, columns: Arrays) -> Iterator[tuple[str, NDArray[Any]]]:
    for key in (STATE, TOOL_POSE):
        for kind, arm, start, end in parts_of(header.names, key):
            yield f"robot{arm or 0}_{NAMES.get(kind, kind)}", columns[key][:, start:end]
    if ENVIRONMENT in columns:
        yield "object", columns[ENVIRONMENT]


def _write_pictures(group: h5py.Group, camera: CameraConfig, pictures: Iterator[Picture], length: int) -> None:
    """Writes an episode's pictures. Each is compressed alone, since training reads them at random."""
    suffix, dtype, channels = PICTURES[camera.modality]
    shape = (*camera.shape[:2], channels)
    name = f"{camera.viewpoint}_{suffix}"
    frames = group.create_dataset(name, (length, *shape), dtype, chunks=(1, *shape), compression=1)
    for at, picture in enumerate(pictures):
        frames[at] = labels_in(picture)[..., None] if camera.modality == "segmentation" else picture


def _shifted(values: h5py.Dataset) -> h5py.VirtualLayout:
    """A view of the observations one frame later, which takes no room. The last is repeated, as none follows it."""
    source = h5py.VirtualSource(".", values.name, values.shape, values.dtype)
    layout = h5py.VirtualLayout(values.shape, values.dtype)
    last = len(values) - 1
    if last:
        layout[:last] = source[1:]
    layout[last:] = source[last:]
    return layout


def _env_args(header: Header) -> dict[str, Any]:
    """The Gymnasium environment that has these spaces."""
    recipe = header.recipe
    options = {"robot": header.robot, "scene": header.scene, "fps": recipe.fps, "actions": recipe.actions}
    cameras = [camera.model_dump(mode="json", exclude_none=True) for camera in header.cameras]
    return {"env_name": f"eisa/{recipe.task}-v0", "type": GYM_TYPE, "env_kwargs": options | {"cameras": cameras}}


def _masks(dataset: Dataset) -> dict[str, list[int]]:
    """The filter keys. The split is by seed, so that the parts of one episode in a cut stay together."""
    seeds = list(dict.fromkeys(attempt.seed for attempt in dataset.episodes))
    held_out = set(seeds[:0:-VALID_EVERY])
    masks = dict[str, list[int]]()
    for index, attempt in enumerate(dataset.episodes):
        masks.setdefault("valid" if attempt.seed in held_out else "train", []).append(index)
        masks.setdefault("succeeded" if attempt.status == "succeeded" else "failed", []).append(index)
    return masks
