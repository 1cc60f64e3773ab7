"""What a body with slides or hinges is, and how it is worked."""

from typing import Any

import mujoco
import numpy as np

from eisa.isa.joints import Joint
from eisa.isa.world import Shape

SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)


def describe_mechanism(
    model: mujoco.MjModel, data: mujoco.MjData, members: list[int], shapes: dict[int, Shape]
) -> dict[str, Any]:
    """The fields of `EntityInfo` for the jointed body `members[0]`. `shapes` are its solid geoms, in its frame."""
    joints = np.flatnonzero(model.jnt_bodyid == members[0]).tolist()
    return {
        "joints": [_joint(model, joint) for joint in joints],
        "handle": [shapes[geom] for geom in _handle(model, data, members, list(shapes))],
    }


def _handle(model: mujoco.MjModel, data: mujoco.MjData, members: list[int], solid: list[int]) -> list[int]:
    """The geoms with `handle` in their name, else those of such a body, else the one nearest to such a site."""
    named = [geom for geom in solid if "handle" in model.geom(geom).name.lower()]
    owned = [geom for geom in solid if "handle" in model.body(model.geom_bodyid[geom]).name.lower()]
    sites = [
        s for s in range(model.nsite) if model.site_bodyid[s] in members and "handle" in model.site(s).name.lower()
    ]
    nearest = [
        min(solid, key=lambda geom: np.linalg.norm(data.geom_xpos[geom] - data.site_xpos[s])) for s in sites if solid
    ]
    return named or owned or nearest[:1]


def _joint(model: mujoco.MjModel, joint: int) -> Joint:
    return Joint(
        name=model.joint(joint).name,
        kind="slide" if model.jnt_type[joint] == SLIDE else "hinge",
        axis=model.jnt_axis[joint].tolist(),
        anchor_m=model.jnt_pos[joint].tolist(),
        limits=model.jnt_range[joint].tolist() if model.jnt_limited[joint] else None,
    )
