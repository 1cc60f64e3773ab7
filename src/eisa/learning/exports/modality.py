"""GR00T's `meta/modality.json`, which names the parts of the state and the action, the videos and the texts."""

from collections.abc import Iterable
from typing import Any

from eisa.executor.learned.spaces import ACTION, STATE, TOOL_POSE
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.learning.datasets.format import Header
from eisa.learning.exports.parts import RELATIVE, Kind, Part, arms_of, parts_of

SUBTASK_INDEX = "annotation.subtask"  # a column of rows of `meta/tasks.jsonl`
TASK_KEYS = ("human.task_description", "human.action.task_description")  # GR00T's own configurations use both
NAMES: dict[Kind, str] = {
    "position": "eef_position",
    "quaternion": "eef_quaternion_xyzw",  # it has no `rotation_type`, since GR00T's `quaternion` has w first
    "shift": "eef_delta_position",
    "turn": "eef_delta_rotation",
}


def modality(header: Header, cameras: Iterable[CameraConfig]) -> dict[str, Any]:
    """The contents of the file."""
    annotations = {key: {"original_key": "task_index"} for key in TASK_KEYS}
    return {
        "state": _entries(header, STATE) | _entries(header, TOOL_POSE),
        "action": _entries(header, ACTION),
        "video": {camera.name: {"original_key": camera.key} for camera in cameras},
        "annotation": annotations | ({"subtask": {"original_key": SUBTASK_INDEX}} if header.subtasks else {}),
    }


def _entries(header: Header, key: str) -> dict[str, dict[str, Any]]:
    arms = arms_of(header.names)
    return {
        _name(part, arms): {
            "original_key": key,
            "start": part.start,
            "end": part.end,
            "dtype": "float32",
            "absolute": part.kind not in RELATIVE,
            **({"rotation_type": "axis_angle"} if part.kind == "turn" else {}),
        }
        for part in parts_of(header.names, key)
    }


def _name(part: Part, arms: list[str]) -> str:
    """A part's name. A dot in it would be taken for the end of the modality's."""
    name = NAMES.get(part.kind, part.kind)
    if part.arm is not None and len(arms) > 1:
        return f"{arms[part.arm].replace('.', '_')}_{name}"
    return "single_arm" if part.kind == "joints" else name
