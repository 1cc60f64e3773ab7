"""Light stand-ins for what is only to be seen, which takes nine tenths of the time to compile a LIBERO scene.

Each mesh becomes a thin capsule of the same length, name and material. Each texture becomes a swatch of texels from all
over the surface, so that a sentence still finds a thing by its colors.
"""

from __future__ import annotations

import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from PIL import Image

from eisa.robosuite.server.export import Export
from eisa.robosuite.server.mjcf_text import place, section, text

SWATCH_TEXELS = 32  # along each side
RADIUS_M = 0.001
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)
HIDDEN_GROUP = "3"
RGB_ROLE = 1  # of a material's textures, since MuJoCo 3.2


def replace_visual_meshes(model: mujoco.MjModel, export: Export, folder: Path) -> None:
    """Replaces each mesh that does not collide, and writes its swatch to the folder."""
    for geom, element in export.geoms.items():
        if model.geom_type[geom] != MESH or model.geom_contype[geom] or model.geom_conaffinity[geom]:
            continue
        del element.attrib["mesh"]
        element.set("type", "capsule")
        element.set("size", text([RADIUS_M, model.geom_rbound[geom]]))
        place(element, model.geom_pos[geom], _along_longest_side(model, geom))
        if model.mesh_texcoordadr[model.geom_dataid[geom]] >= 0:
            _add_swatch(model, export, geom, folder)


def color_primitives(model: mujoco.MjModel, export: Export, folder: Path) -> None:
    """Gives each textured box, cylinder and the like that can move its swatch, and hides the solids that it covers."""
    geoms = export.geoms
    solid = (model.geom_contype | model.geom_conaffinity) > 0
    for geom in geoms:
        body = model.geom_bodyid[geom]
        if model.geom_type[geom] != MESH and model.body_weldid[body]:
            _add_swatch(model, export, geom, folder)
            if not solid[geom] and model.geom_matid[geom] >= 0:
                for covered in np.flatnonzero(solid & (model.geom_bodyid == body)):
                    geoms[int(covered)].set("group", HIDDEN_GROUP)


def _along_longest_side(model: mujoco.MjModel, geom: int) -> Any:
    rotation = np.empty(9)
    quaternion = np.empty(4)
    mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
    mujoco.mju_quatZ2Vec(quaternion, rotation.reshape(3, 3)[:, model.geom_size[geom].argmax()].copy())
    return quaternion


def _add_swatch(model: mujoco.MjModel, export: Export, geom: int, folder: Path) -> None:
    if (material := model.geom_matid[geom]) < 0 or (texels := _texels(model, material)) is None:
        return
    rng = np.random.default_rng(0)
    uv = _on_faces(model, geom, rng) if model.geom_type[geom] == MESH else rng.random((SWATCH_TEXELS**2, 2))
    size = texels.shape[1::-1]
    columns, rows = (np.floor(uv * size).astype(int) % size).T
    name = f"swatch_{geom}"
    Image.fromarray(texels[rows, columns].reshape(SWATCH_TEXELS, SWATCH_TEXELS, 3)).save(folder / f"{name}.png")
    ET.SubElement(section(export.root, "asset"), "texture", name=name, type="2d", file=f"{name}.png")
    for compiler in export.root.findall("compiler"):
        compiler.set("texturedir", ".")
    for assets in export.root.findall("asset"):
        for element in assets.findall("material"):
            if element.get("name") == model.material(material).name:
                element.set("texture", name)


def _texels(model: mujoco.MjModel, material: int) -> Any:
    """The rows of a material's texture in RGB, or None if it has none."""
    has_roles = model.mat_texid.ndim > 1
    texture = model.mat_texid[material, RGB_ROLE] if has_roles else model.mat_texid[material]
    if texture < 0:
        return None
    shape = (model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture] if has_roles else 3)
    values = (model.tex_data if has_roles else model.tex_rgb)[model.tex_adr[texture] :][: np.prod(shape)]
    return values.reshape(shape)[..., :3] if shape[2] >= 3 else None


def _on_faces(model: mujoco.MjModel, geom: int, rng: np.random.Generator) -> Any:
    """The texture coordinates of the middles of a mesh's faces, which are drawn by their area."""
    mesh = model.geom_dataid[geom]
    faces = model.mesh_faceadr[mesh] + np.arange(model.mesh_facenum[mesh])
    corners = model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces]].astype(float)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    drawn = rng.choice(faces, SWATCH_TEXELS**2, p=areas / areas.sum())
    return model.mesh_texcoord[model.mesh_texcoordadr[mesh] + model.mesh_facetexcoord[drawn]].mean(axis=1)
