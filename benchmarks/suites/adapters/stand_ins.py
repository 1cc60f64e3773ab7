"""Light stand-ins for meshes that are only to be seen, which take nine tenths of the time to compile a LIBERO scene.

Each becomes a thin capsule of the same length, name and material. Its texture holds texels from all over the mesh's
surface, so that a sentence still finds a thing by its colors. Written for the model layout of MuJoCo 2.3.
"""

import xml.etree.ElementTree as ET
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

from benchmarks.suites.adapters.mjcf_text import place, text

SWATCH_TEXELS = 32  # along each side
RADIUS_M = 0.001
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)


def replace_visual_meshes(model: mujoco.MjModel, root: ET.Element, geoms: dict[int, ET.Element], folder: Path) -> None:
    """Replaces those among the `geoms`, which go by their ids, and writes their textures to the folder."""
    materials = {material.get("name"): material for material in root.iter("material")}
    for geom, element in geoms.items():
        if model.geom_type[geom] != MESH or model.geom_contype[geom] or model.geom_conaffinity[geom]:
            continue
        del element.attrib["mesh"]
        element.set("type", "capsule")
        element.set("size", text([RADIUS_M, model.geom_rbound[geom]]))
        place(element, model.geom_pos[geom], _along_longest_side(model, geom))
        material = materials.get(element.get("material"))
        if material is not None and (swatch := _swatch(model, geom)) is not None:
            name = f"swatch_{geom}"
            Image.fromarray(swatch).save(folder / f"{name}.png")
            ET.SubElement(root.find("asset"), "texture", name=name, type="2d", file=str(folder / f"{name}.png"))
            material.set("texture", name)


def _along_longest_side(model: mujoco.MjModel, geom: int) -> np.ndarray:
    rotation, quaternion = np.empty(9), np.empty(4)
    mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
    mujoco.mju_quatZ2Vec(quaternion, rotation.reshape(3, 3)[:, model.geom_size[geom].argmax()].copy())
    return quaternion


def _swatch(model: mujoco.MjModel, geom: int) -> np.ndarray | None:
    """The texels at the middle of faces that are drawn by their area, or None if the mesh has no texture."""
    mesh, texture = model.geom_dataid[geom], model.mat_texid[model.geom_matid[geom]]
    if texture < 0 or model.mesh_texcoordadr[mesh] < 0:
        return None
    faces = model.mesh_faceadr[mesh] + np.arange(model.mesh_facenum[mesh])
    corners = model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces]].astype(float)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    drawn = np.random.default_rng(0).choice(faces, SWATCH_TEXELS**2, p=areas / areas.sum())
    uv = model.mesh_texcoord[model.mesh_texcoordadr[mesh] + model.mesh_facetexcoord[drawn]].mean(axis=1)
    width, height = model.tex_width[texture], model.tex_height[texture]
    texels = model.tex_rgb[model.tex_adr[texture] :][: height * width * 3].reshape(height, width, 3)
    columns, rows = (np.floor(uv * (width, height)).astype(int) % (width, height)).T
    return texels[rows, columns].reshape(SWATCH_TEXELS, SWATCH_TEXELS, 3)
