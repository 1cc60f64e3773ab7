"""Joins the files of two imported arms into the file of one robot."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from eisa.geometry.transform import Transform
from eisa.robot_import.draft import SIMULATION, RobotDraft, placed

SECOND = "second"  # the folder of the second arm's files, and the prefix of its names
PREFIX = f"{SECOND}/"
NAMING_KEYS = ("body", "site", "follows", "actuator", "pads", "prefix")  # whose values name things of a model
RESOURCE = "secondary_manipulator"
Settings = Mapping[str, Any]


def joined(first: Settings, second: Settings, pose: Transform) -> RobotDraft:
    """The first arm's file with the second added, whose base is at `pose` in the first one's base frame."""
    own = first[SIMULATION]
    other = second[SIMULATION]
    simulation = dict(own)
    mounted = {"model": other["model"], "prefix": "", **placed(pose)}
    added = [_prefixed(each) | {"model": _moved(each["model"])} for each in (mounted, *other.get("attachments", ()))]
    simulation["attachments"] = [*own.get("attachments", ()), *added]
    for key in ("touching", "solid_visuals", "concave"):
        if key in other:
            simulation[key] = [*own.get(key, ()), *_names(other[key])]
    if "joints" in other:
        simulation["joints"] = {
            **own.get("joints", {}),
            **{PREFIX + k: _prefixed(v) for k, v in other["joints"].items()},
        }
    for key, rename in (("control_parts", _names), ("arms", _prefixed), ("grippers", _prefixed)):
        simulation[key] = {**own[key], **{_part(name): rename(value) for name, value in other[key].items()}}
    skills = first["skill_profile"]
    (resource,) = second["skill_profile"]["resources"]
    resource = {"resource_id": RESOURCE, "endpoints": list(map(_of_second, resource["endpoints"]))}
    presets = [*skills.get("command_presets", ()), *map(_of_second, second["skill_profile"].get("command_presets", ()))]
    profile = {"contract_id": "dual_arm_parallel_gripper", "resources": [*skills["resources"], resource]}
    limits = {
        key: min(each, second["limits"][key], key=lambda limit: limit["value"]) for key, each in first["limits"].items()
    }
    changes = {
        SIMULATION: simulation,
        "limits": limits,
        "skill_profile": {**skills, **profile, "command_presets": presets},
    }
    return RobotDraft({**first, **changes})


def _names(names: Any) -> Any:
    """A name of the second arm's model, or lists of them, as the whole robot has it."""
    return PREFIX + names if isinstance(names, str) else list(map(_names, names))


def _prefixed(settings: Settings) -> dict[str, Any]:
    return {
        key: _names(value) if key in NAMING_KEYS else _prefixed(value) if isinstance(value, Mapping) else value
        for key, value in settings.items()
    }


def _moved(model: Settings) -> dict[str, Any]:
    return dict(model) if "package" in model else {**model, "path": str(PurePosixPath(SECOND, model["path"]))}


def _part(name: str) -> str:
    return f"{SECOND}_{name}"


def _of_second(settings: Settings) -> dict[str, Any]:
    """An endpoint or a preset, with the second arm's parts and presets in place of its own."""
    return {k: _part(v) if k in ("control_part", "command_preset", "preset_id") else v for k, v in settings.items()}
