"""A keyframe of an MJCF file as the state that a run starts from."""

import mujoco
import numpy as np

from eisa.geometry.transform import Transform
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.entities import FREE, name_entities
from eisa.scene.spec_edits import without_visuals

START_NAMES = ("start", "init", "initial", "home", "reset", "default")  # in order of preference
GOAL_NAMES = ("goal", "target", "final", "end")
BALL = int(mujoco.mjtJoint.mjJNT_BALL)
LIMIT_SLACK = 0.02  # of a joint's range: a state that was saved from a simulation may lie past a soft limit


def start_from_keyframe(draft: Draft, name: str | None = None, *, poses: bool = True) -> None:
    """Gives the draft the joint positions, poses and controls of one keyframe, and removes all of them from its spec.

    Without a `name`, it takes the one that is named like a start, or else the first that is not named like a goal.
    Without `poses`, free and mocap bodies stay where they are declared.
    """
    spec = draft.spec
    labels = [key.name or str(index) for index, key in enumerate(spec.keys)]
    if name is not None and name not in labels:
        raise InputError(f"has no keyframe {name!r}; {suggest(name, labels)}", code=Code.UNKNOWN_NAME, file=draft.file)
    if name is None and draft.loader_version >= 2:
        name = _default_choice(labels)
    if name is not None:
        name_entities(spec)
        if _apply_keyframe(draft, labels.index(name), move=poses):
            draft.notes.append(f"the scene starts from the keyframe {name!r}")
    start = "the poses that the bodies declare" if name is None else f"the keyframe {name!r}"
    draft.unused += [f"keyframe {label!r}: a run starts from {start}" for label in labels if label != name]
    for key in spec.keys:
        spec.delete(key)


def _default_choice(labels: list[str]) -> str | None:
    starts = (label for word in START_NAMES for label in labels if label.lower() == word)
    others = (label for label in labels if label.lower() not in GOAL_NAMES)
    return next(starts, next(others, None))


def _apply_keyframe(draft: Draft, key: int, *, move: bool) -> bool:
    """Takes a keyframe's state into the draft, and returns whether it differs from the default state."""
    model, _ = compile_spec(without_visuals(draft.spec, draft.file), draft.file)
    qpos = model.key_qpos[key]
    label = model.key(key).name or str(key)
    if not all(np.isfinite(each[key]).all() for each in (model.key_qpos, model.key_ctrl, model.key_mpos)):
        raise InputError(f"the keyframe {label!r} has a number that is not finite", code=Code.SCENE, file=draft.file)
    poses = {}
    positions = {}
    for joint in map(model.joint, range(model.njnt)):
        first = joint.qposadr[0]
        kind = int(joint.type[0])
        if kind == FREE:
            pose = qpos[first : first + 7]
            # Zeros at the origin are the padding of a keyframe that was written for a robot alone.
            if pose[:3].any() and not np.allclose(pose, model.qpos0[first : first + 7], rtol=0, atol=1e-9):
                poses[model.body(joint.bodyid[0]).name] = Transform.from_wxyz(pose[:3].copy(), pose[3:].copy())
        elif kind != BALL and qpos[first] != model.qpos0[first]:
            positions[joint.name] = float(qpos[first])
    for body in map(model.body, np.flatnonzero(model.body_mocapid >= 0)):
        position = model.key_mpos[key].reshape(-1, 3)[body.mocapid[0]]
        quaternion = model.key_mquat[key].reshape(-1, 4)[body.mocapid[0]]
        if body.name and not np.allclose([*position, *quaternion], [*body.pos, *body.quat], rtol=0, atol=1e-9):
            poses[body.name] = Transform.from_wxyz(position.copy(), quaternion.copy())
    draft.move(poses if move else {})
    draft.joint_positions |= positions
    for index, actuator in enumerate(draft.spec.actuators):
        if control := float(model.key_ctrl[key, model.actuator_ctrladr[index]]):
            actuator.name = actuator.name or f"actuator_{index}"
            draft.controls[actuator.name] = control
    if model.key_qvel[key].any():
        draft.unused.append(f"the velocities of the keyframe {label!r}: a run starts at rest")
    return bool(positions or (move and poses))


def refuse_start_outside_limits(draft: Draft, model: mujoco.MjModel) -> None:
    """Raises `InputError` for a joint that starts outside its range."""
    for name, position in draft.joint_positions.items():
        low, high = model.joint(name).range
        slack = LIMIT_SLACK * (high - low)
        if model.joint(name).limited[0] and not low - slack <= position <= high + slack:
            cause = f"the joint {name!r} starts at {position:g}, outside its range of {low:g} to {high:g}"
            raise InputError(f"{cause}; correct the keyframe, in meters and radians", code=Code.SCENE, file=draft.file)
