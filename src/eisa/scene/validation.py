"""Refuses what MuJoCo can model and a run cannot honor."""

from collections.abc import Iterator

import mujoco
import numpy as np

from eisa.isa.errors import Code, InputError
from eisa.scene.draft import Draft
from eisa.scene.entities import ROBOT_PREFIX
from eisa.scene.shapes import KINDS
from eisa.scene.solidity import solid_geoms

GRAVITY_M_S2 = (9.7, 10.0)
MAX_FLUID = {"density": 2.0, "viscosity": 0.001}  # air has 1.2 kg/m3 and 0.00002 Pa s
FINITE = (
    *("body_pos", "body_quat", "body_mass", "body_ipos", "jnt_axis", "jnt_range", "site_pos", "site_quat"),
    *("geom_pos", "geom_quat", "geom_size", "geom_friction", "geom_rgba", "mat_rgba"),
)


def refuse_unsupported(draft: Draft, model: mujoco.MjModel) -> None:
    """Raises `InputError` for the first unsupported name, option or feature of a scene."""
    for cause in _faults(draft, model):
        raise InputError(cause, code=Code.FEATURE, file=draft.file)


def _faults(draft: Draft, model: mujoco.MjModel) -> Iterator[str]:
    spec = draft.spec
    for element in (*spec.bodies, *spec.geoms, *spec.joints, *spec.sites, *spec.actuators):
        if element.name.startswith(ROBOT_PREFIX):
            yield f"the name {element.name!r} begins with {ROBOT_PREFIX!r}, which is kept for the robot; rename it"
        if element.name != element.name.strip():
            yield f"the name {element.name!r} has a space at one end; remove it"
    for key in FINITE:
        if not np.isfinite(getattr(model, key)).all():
            yield f"a {key.replace('_', ' ')} is not a finite number; look for nan and inf in the included files"
    x, y, z = model.opt.gravity.tolist()
    if x or y or not GRAVITY_M_S2[0] <= -z <= GRAVITY_M_S2[1]:
        low, high = GRAVITY_M_S2
        yield f"gravity is {x:g} {y:g} {z:g}, and must be {low:g} to {high:g} m/s2 along -z; remove the option"
    if draft.loader_version >= 2:
        yield from _fluid_faults(model.opt)
    yield from _feature_faults(spec, model)


def _feature_faults(spec: mujoco.MjSpec, model: mujoco.MjModel) -> Iterator[str]:
    for flex in spec.flexes:
        yield f"the flex {flex.name!r} is deformable, and only rigid bodies are supported; use geoms"
    for body in np.flatnonzero(model.body_gravcomp):
        yield f"the body {model.body(body).name!r} has gravcomp, so nothing would bear its weight; remove that"
    for joint in np.flatnonzero(model.jnt_type == int(mujoco.mjtJoint.mjJNT_BALL)):
        yield f"the body {model.body(model.jnt_bodyid[joint]).name!r} has a ball joint; use hinges or a free joint"
    for geom in solid_geoms(model):
        if int(model.geom_type[geom]) not in KINDS:
            kind = mujoco.mjtGeom(model.geom_type[geom]).name.removeprefix("mjGEOM_").lower()
            name = model.geom(geom).name or model.body(model.geom_bodyid[geom]).name
            yield f"{name!r} has a geom of type {kind}, which is not supported; use primitives or meshes"


def _fluid_faults(option: mujoco.MjOption) -> Iterator[str]:
    """Faults of any medium but still air: it would drag on the robot and its load, which no plan allows for."""
    for key, most in MAX_FLUID.items():
        if not 0 <= getattr(option, key) <= most:
            yield f"the option {key} is {getattr(option, key):g}, and must be 0 to {most:g}, as in air; remove it"
    if option.wind.any() and (option.density or option.viscosity):
        yield "the option wind is set, and only still air is supported; remove it"
