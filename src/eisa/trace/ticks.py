"""Observations and commands as JSON data and back, bit for bit."""

from typing import Any

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import (
    Command,
    Contact,
    Estimate,
    Fault,
    FloorScan,
    GripCommand,
    GripState,
    JointCommand,
    JointState,
    Observation,
    Stance,
    Wrench,
)


def dump_observation(observation: Observation) -> dict[str, Any]:
    """An observation as JSON data."""
    return {
        "time_s": observation.time_s,
        "joints": {part: _arrays(state) for part, state in observation.joints.items()},
        "grips": {part: _dump_grip(state) for part, state in observation.grips.items()},
        "poses": {name: _dump_pose(pose) for name, pose in observation.poses.items()},
        "source": observation.source,
        "scene_joints": dict(observation.scene_joints),
        "contacts": [contact._asdict() for contact in observation.contacts],
        "fault": observation.fault,
        "wrenches": {part: _arrays(wrench) for part, wrench in observation.wrenches.items()},
        "estimates": [
            {**each._asdict(), "eye": each.eye.tolist(), "pose": _dump_pose(each.pose)}
            for each in observation.estimates
        ],
        "base": observation.base and _dump_pose(observation.base),
        "floor_scans": [
            {**scan._asdict(), "points": {name: points.tolist() for name, points in scan.points.items()}}
            for scan in observation.floor_scans
        ],
        **({"stance": _dump_stance(observation.stance)} if observation.stance else {}),
    }


def load_observation(data: dict[str, Any]) -> Observation:
    """The inverse of `dump_observation`."""
    return Observation(
        time_s=data["time_s"],
        joints={part: JointState(**_load_arrays(state)) for part, state in data["joints"].items()},
        grips={part: _load_grip(**state) for part, state in data["grips"].items()},
        poses={name: _load_pose(at) for name, at in data["poses"].items()},
        estimates=[
            Estimate(**{**each, "eye": _array(each["eye"]), "pose": _load_pose(each["pose"])})
            for each in data["estimates"]
        ],
        source=data["source"],
        base=data["base"] and _load_pose(data["base"]),
        wrenches={part: Wrench(**_load_arrays(wrench)) for part, wrench in data["wrenches"].items()},
        scene_joints=data["scene_joints"],
        contacts=[Contact(**contact) for contact in data["contacts"]],
        floor_scans=[
            FloorScan(**{**scan, "points": _load_arrays(scan["points"])}) for scan in data.get("floor_scans", ())
        ],
        fault=Fault(*data["fault"]) if data["fault"] else None,
        stance=_load_stance(data["stance"]) if "stance" in data else None,
    )


def dump_command(command: Command) -> dict[str, Any]:
    """A command as JSON data. An arm has `effort` only where it was sent one."""
    return {
        "joints": {part: _dump_joint_command(target) for part, target in command.joints.items()},
        "grips": {part: _dump_grip(target) for part, target in command.grips.items()},
        "emergency_stop": command.emergency_stop,
        "controllers": {name: dict(values) for name, values in command.controllers.items()},
    }


def load_command(data: dict[str, Any]) -> Command:
    """The inverse of `dump_command`."""
    joints = {part: _load_joint_command(**target) for part, target in data["joints"].items()}
    grips = {part: GripCommand(**target) for part, target in data["grips"].items()}
    return Command(joints, grips, data["emergency_stop"], data["controllers"])


def _dump_grip(grip: GripCommand | GripState) -> dict[str, Any]:
    """Only a hand with fingers has a `synergy`, and only its state has `joints`."""
    joints = getattr(grip, "joints", None)
    more = {"synergy": grip.synergy, "joints": None if joints is None else joints.tolist()}
    return grip._asdict() | {key: value for key, value in more.items() if value is not None}


def _load_grip(joints: list[float] | None = None, **fields: Any) -> GripState:
    return GripState(**fields, joints=None if joints is None else _array(joints))


def _dump_joint_command(command: JointCommand) -> dict[str, Any]:
    if command.effort is None:
        return _arrays(command)
    return {**_arrays(command), "effort": command.effort.tolist(), **({"holds": True} if command.holds else {})}


def _load_joint_command(holds: bool = False, **arrays: Any) -> JointCommand:
    return JointCommand(**_load_arrays(arrays), holds=holds)


def _dump_stance(stance: Stance) -> dict[str, Any]:
    return {**stance._asdict(), "trunk": _dump_pose(stance.trunk), "joints": stance.joints.tolist()}


def _load_stance(data: dict[str, Any]) -> Stance:
    return Stance(**{**data, "trunk": _load_pose(data["trunk"]), "joints": _array(data["joints"])})


def _dump_pose(pose: Transform) -> dict[str, Any]:
    """A pose with its quaternion for readers, and its matrix too, since no quaternion gives back those bits."""
    return {
        "position_m": pose.position.tolist(),
        "quaternion_xyzw": pose.quaternion_xyzw.tolist(),
        "rotation": pose.rotation.tolist(),
    }


def _load_pose(data: dict[str, Any]) -> Transform:
    return Transform(_array(data["position_m"]), _array(data["rotation"]))


def _arrays(fields: JointState | JointCommand | Wrench) -> dict[str, Any]:
    return {key: None if value is None else value.tolist() for key, value in fields._asdict().items()}


def _load_arrays(data: dict[str, Any]) -> dict[str, Any]:
    return {key: None if values is None else _array(values) for key, values in data.items()}


def _array(values: Any) -> Array:
    return np.array(values, float)
