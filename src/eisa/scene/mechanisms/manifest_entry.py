"""A jointed body's entry in the manifest."""

from typing import Any

import mujoco
import numpy as np

from eisa.isa.articulation import SEATED
from eisa.isa.joints import Joint
from eisa.isa.world import Shape
from eisa.scene.mechanisms.handles import named_handle
from eisa.scene.mechanisms.kinds import classify
from eisa.scene.mechanisms.part import Inference, MovingPart

SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)
REBOUND = {"slide": 0.004, "hinge": 0.03}  # m/s and rad/s at which a part that is pushed shut leaves MuJoCo's soft stop


def describe_mechanism(
    model: mujoco.MjModel, data: mujoco.MjData, members: list[int], shapes: dict[int, Shape]
) -> dict[str, Any]:
    """The fields of `EntityInfo` for the jointed body `members[0]`. `shapes` are its solid geoms, in its frame."""
    joints = [_joint(model, joint) for joint in np.flatnonzero(model.jnt_bodyid == members[0]).tolist()]
    handle = named_handle(model, data, members, list(shapes))
    shut = None
    if len(joints) > 1:
        kind = Inference("", f"it has {len(joints)} joints")
    elif not shapes:
        kind = Inference("", "it has nothing solid")
    else:
        kind, handle, shut = classify(MovingPart(model, data, members, shapes, joints[0]), handle)
        joints = [joints[0].model_copy(update={"shut_at": shut.value})]
    inferences = {"kind": kind, "handle": handle, "shut": shut}
    return {
        "joints": joints,
        "kind": kind.value,
        "handle": [shapes[geom] for geom in handle.value] if handle else [],
        "reasons": [f"{topic}: {inference.reason}" for topic, inference in inferences.items() if inference],
    }


def _joint(model: mujoco.MjModel, joint: int) -> Joint:
    return Joint(
        name=model.joint(joint).name,
        kind="slide" if model.jnt_type[joint] == SLIDE else "hinge",
        axis=model.jnt_axis[joint].tolist(),
        anchor_m=model.jnt_pos[joint].tolist(),
        limits=model.jnt_range[joint].tolist() if model.jnt_limited[joint] else None,
        resistance=_resistance(model, joint),
        coasts=_coasts(model, joint),
    )


def _resistance(model: mujoco.MjModel, joint: int) -> float:
    dof = model.jnt_dofadr[joint]
    stretch = np.abs(model.jnt_range[joint] - model.qpos_spring[model.jnt_qposadr[joint]]).max()
    spring = model.jnt_stiffness[joint] * stretch
    return float(model.dof_frictionloss[dof] + spring + model.dof_damping[dof] + model.dof_M0[dof])


def _coasts(model: mujoco.MjModel, joint: int) -> bool:
    """Whether it has no spring, and would rebound from its stop by more than counts as shut."""
    dof = model.jnt_dofadr[joint]
    kind = "slide" if model.jnt_type[joint] == SLIDE else "hinge"
    speed = REBOUND[kind]
    mean_drag = model.dof_frictionloss[dof] + model.dof_damping[dof] * speed / 2
    return bool(not model.jnt_stiffness[joint] and model.dof_M0[dof] * speed**2 / 2 > mean_drag * SEATED[kind])
