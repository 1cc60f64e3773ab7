"""Puts a model from an MJCF or URDF file into a scene."""

import math
from itertools import product

import mujoco
import numpy as np

from eisa.isa.errors import Code
from eisa.scene.contacts import mark_solids
from eisa.scene.draft import Draft, compile_spec
from eisa.scene.entities import FREE, fresh_name
from eisa.scene.env.asset_randomization import AssetVariation, resize
from eisa.scene.env.objects import Articulation
from eisa.scene.env.schema import Environment
from eisa.scene.keyframes import start_from_keyframe
from eisa.scene.mjcf import read_mjcf
from eisa.scene.shapes import PLANE
from eisa.scene.solidity import is_solid, solid_geoms
from eisa.scene.unused import set_aside

SUFFIXES = (".xml", ".mjcf", ".urdf")


def add_part(
    env: Environment, item: Articulation, draft: Draft, body: mujoco.MjsBody, variation: AssetVariation
) -> None:
    """Attaches a part's file under `body`, which holds all of it and takes over its free joint."""
    file = env.asset(item.uid, ("fpath",), item.fpath)
    if file.suffix.lower() not in SUFFIXES:
        cause = f"{file.name} is none of {', '.join(SUFFIXES)}; convert it, or list a mesh under rigid_object"
        raise env.error(item.uid, ("fpath",), cause, Code.FEATURE)
    part = read_mjcf(file, env.loader_version)
    start_from_keyframe(part, poses=False)  # where it stands is for `env.yaml` to say
    set_aside(part)
    spec = part.spec
    loose = [joint for joint in part.spec.joints if int(joint.type) == FREE]
    if len(loose) > 1:
        raise env.error(item.uid, ("fpath",), f"{file.name} holds {len(loose)} free bodies; give each its own file")
    if item.root_props.fixed_base is False or (loose and item.root_props.fixed_base is None):
        body.add_freejoint()
    floors = [geom for geom in spec.worldbody.geoms if int(geom.type) == PLANE]
    for element in (*loose, *floors, *spec.lights, *spec.cameras):
        spec.delete(element)
    joint_names = {joint.name for joint in spec.joints}
    for joint in spec.joints:
        joint.name = joint.name or fresh_name(f"{item.uid}_joint", joint_names)
    if env.loader_version >= 2:
        mark_solids(spec)
    _restyle(env, item, part)
    try:
        _apply_body_scale(part, item.body_scale[0])
        variation.apply(item.uid, part, spec.worldbody)
    except ValueError as error:
        raise env.error(item.uid, ("fpath",), f"{item.uid!r} {error}") from None
    positions = part.joint_positions | _set_joints(env, item, part)
    if not any(map(is_solid, spec.worldbody.geoms)):  # or MuJoCo puts the massless body's center anywhere
        model, data = compile_spec(spec.copy(), file)
        body.ipos = np.average(data.xipos, axis=0, weights=model.body_mass + 1e-12)
    names = attach(draft.spec, spec, body, f"{body.name}/")
    draft.joint_positions |= {names[name]: each for name, each in positions.items()}
    draft.unused += [f"{file.name}: {each}" for each in part.unused]
    draft.notes += [f"{file.name}: {each}" for each in part.notes]


def _apply_body_scale(part: Draft, factor: float) -> None:
    if factor != 1:
        resize(part, part.spec.worldbody, np.full(3, factor))
        for body in part.spec.bodies:  # a mass that is given stays, and so its inertia goes with the square
            body.inertia = body.inertia * factor**2
            body.fullinertia = body.fullinertia * factor**2


def attach(scene: mujoco.MjSpec, part: mujoco.MjSpec, body: mujoco.MjsBody, prefix: str) -> dict[str, str]:
    """Attaches a spec and returns its new names. Bodies and joints get the prefix only where their names are taken."""
    taken = {each.name for each in (*scene.bodies, *scene.joints, *scene.worldbody.geoms)}
    if part.tendons:  # a tendon's joints cannot be renamed
        taken |= {joint.name for joint in part.joints}
    own = [each.name for each in (*part.bodies[1:], *part.joints) if each.name]
    restored = {prefix + name: name for name in own if name not in taken}
    part.option = scene.option  # MuJoCo warns where they differ, and where there is no prefix
    scene.attach(part, prefix=prefix, frame=body.add_frame())
    mentions = (
        ((*scene.bodies, *scene.joints), ("name",)),
        (scene.excludes, ("bodyname1", "bodyname2")),
        (scene.equalities, ("name1", "name2")),
        (scene.actuators, ("target",)),
    )
    for elements, keys in mentions:
        for element, key in product(elements, keys):
            if name := restored.get(getattr(element, key)):
                setattr(element, key, name)
    return {name: restored.get(prefix + name, prefix + name) for name in own}


def _restyle(env: Environment, item: Articulation, part: Draft) -> None:
    if item.attrs.mass_props.model_fields_set:
        cause = f"a part's masses come from {part.file.name}; set them there"
        raise env.error(item.uid, ("attrs", "mass_props"), cause, Code.FEATURE)
    for geom in part.spec.geoms:
        if (friction := item.attrs.material_props.friction) is not None and is_solid(geom):
            geom.friction[0] = friction
        if item.rgba:
            geom.rgba = item.rgba


def _set_joints(env: Environment, item: Articulation, part: Draft) -> dict[str, float]:
    """Applies `qpos_limits`, and returns `init_qpos` by name."""
    joints = part.spec.joints
    for key, given in (("init_qpos", item.init_qpos), ("qpos_limits", item.qpos_limits)):
        if given is not None and len(given) != len(joints):
            names = ", ".join(joint.name for joint in joints)
            raise env.error(item.uid, (key,), f"has {len(given)} entries for {len(joints)} joints ({names})")
    for joint, limits in zip(joints, item.qpos_limits or (), strict=False):
        in_degrees = part.spec.compiler.degree and int(joint.type) == int(mujoco.mjtJoint.mjJNT_HINGE)
        joint.range = [math.degrees(limit) for limit in limits] if in_degrees else limits
        joint.limited = mujoco.mjtLimited.mjLIMITED_TRUE
    model, _ = compile_spec(part.spec.copy(), part.file)  # by itself, so that a fault names the part's file
    if not solid_geoms(model):
        raise env.error(item.uid, ("fpath",), f"{part.file.name} has nothing solid; give it collision geometry")
    positions = {joint.name: each for joint, each in zip(joints, item.init_qpos or (), strict=False)}
    for name, position in positions.items():
        low, high = model.joint(name).range
        if model.joint(name).limited[0] and not low <= position <= high:
            cause = f"the joint {name!r} starts at {position:g}, outside its range of {low:g} to {high:g}"
            raise env.error(item.uid, ("init_qpos",), cause)
    return positions
