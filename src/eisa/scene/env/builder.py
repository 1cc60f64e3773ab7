"""Turns the objects of `env.yaml` into bodies, each at its written pose."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.scene.concavity import split_concave_meshes
from eisa.scene.draft import Draft
from eisa.scene.env.asset_randomization import AssetVariation
from eisa.scene.env.assets import add_part
from eisa.scene.env.base_scene import BaseScene
from eisa.scene.env.convex_pieces import check_scale, mesh_pieces, outer_size, primitive_pieces
from eisa.scene.env.objects import Articulation, Cylinder, Mesh, Rigid, Sphere
from eisa.scene.env.schema import Environment
from eisa.scene.ground import add_ground
from eisa.scene.people import mark_people

# Meters. A contact takes the lower coefficient of its two geoms, so what a ball rolls on needs them too.
SPIN_AND_ROLL_FRICTION = (0.005, 0.001)
MOVABLE_RGBA = (0.85, 0.45, 0.2, 1)
FIXED_RGBA = (0.6, 0.6, 0.62, 1)


def build(env: Environment, base_scene: BaseScene | None, variation: AssetVariation) -> Draft:
    """Builds the scene with each object at its written pose, in the size, mass and shape that were sampled."""
    content = env.content
    draft = Draft(mujoco.MjSpec(), env.file, content.environment_id, loader_version=env.loader_version)
    draft.mount = content.robot_mount.pose() if content.robot_mount else None
    draft.work_area = content.work_area.pose() if content.work_area else None
    draft.spec.modelname = content.environment_id
    bodies = {}
    for uid, item in env.items.items():
        pose = item.pose()
        bodies[uid] = draft.spec.worldbody.add_body(name=uid, pos=pose.position, quat=pose.quaternion_wxyz)
    if not base_scene:
        draft.spec.worldbody.add_light(pos=(0, 0, 3), dir=(0.2, 0.1, -1), type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
        add_ground(draft.spec, 0).friction = (1, *SPIN_AND_ROLL_FRICTION)
    for uid, item in env.items.items():
        if isinstance(item, Rigid):
            item = item.model_copy(update={"shape": variation.shapes[uid]}) if uid in variation.shapes else item
            scale = variation.scales.get(uid, np.ones(3)) * item.body_scale
            _fill(env, item, draft.spec, bodies[uid], scale, variation.masses.get(uid, item.attrs.mass_props.mass))
        elif isinstance(item, Articulation):
            add_part(env, item, draft, bodies[uid], variation)
    if env.loader_version >= 2:
        split_concave_meshes(draft)  # before the layout, which must see the hollows that things stand in
    draft = base_scene.with_objects(env, draft, variation) if base_scene else draft
    mark_people(draft.spec, [uid for uid, item in env.items.items() if item.person])
    return draft


def _fill(
    env: Environment, item: Rigid, spec: mujoco.MjSpec, body: mujoco.MjsBody, scale: Array, mass_kg: float | None
) -> None:
    movable = item.body_type == "dynamic"
    if movable:
        body.add_freejoint()
    if isinstance(item.shape, Mesh):
        pieces = mesh_pieces(env, item, item.shape, spec, scale)
    else:
        try:
            if movable:  # a fixed slab may well be a whole floor
                check_scale(outer_size(item.shape), scale, movable=True)
            pieces = primitive_pieces(item.shape, scale)
        except ValueError as error:
            raise env.error(item.uid, ("shape",), f"{item.uid!r} {error}") from None
    volume = sum(piece.volume_m3 for piece in pieces)
    density = mass_kg / volume if mass_kg else item.attrs.mass_props.density
    friction = item.attrs.material_props.friction
    solid = int(item.body_type != "marker")
    rgba = item.rgba or (MOVABLE_RGBA if movable else FIXED_RGBA)
    for piece in pieces:
        body.add_geom(
            **{"contype": solid, "conaffinity": solid, "rgba": rgba, "mass": density * piece.volume_m3} | piece.geom,
            friction=(1 if friction is None else friction, *SPIN_AND_ROLL_FRICTION),
            condim=6 if movable and isinstance(item.shape, Sphere | Cylinder | Mesh) else 3,  # or it rolls for ever
        )
