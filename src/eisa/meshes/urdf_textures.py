"""The textures that a URDF's materials name, which MuJoCo's parser passes over."""

from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
from PIL import Image

from eisa.meshes.paths import resolve_asset
from eisa.meshes.reader import MAX_TEXTURE_PIXELS, as_rgb
from eisa.meshes.visuals import UNSET_RGBA, add_textured_material


def add_urdf_textures(spec: mujoco.MjSpec, robot: ElementTree.Element, folder: Path) -> None:
    """Textures the visuals of the spec that was parsed from `robot`. A Collada or glTF mesh keeps its own materials."""
    named = {each.get("name"): each for each in robot.iter("material") if each.find("texture") is not None}
    added: dict[str, str | None] = {}
    for link in robot.findall("link"):
        body = spec.body(link.get("name", ""))
        geoms = [geom for geom in body.geoms if not (geom.contype or geom.conaffinity)] if body else []
        for visual, geom in zip(link.findall("visual"), geoms, strict=False):
            material = visual.find("material")
            if material is not None and len(material) == 0:
                material = named.get(material.get("name"))
            texture = None if material is None else material.find("texture")
            if texture is None or not _takes_texture(spec, geom):
                continue
            if (name := texture.get("filename", "")) not in added:
                added[name] = _add_material(spec, f"urdf_texture_{len(added)}", name, folder)
            if added[name]:
                geom.material = added[name]
                geom.rgba = UNSET_RGBA


def _takes_texture(spec: mujoco.MjSpec, geom: mujoco.MjsGeom) -> bool:
    mesh = spec.mesh(geom.meshname) if geom.meshname else None
    return mesh is None or Path(mesh.file).suffix.lower() in (".obj", ".stl")


def _add_material(spec: mujoco.MjSpec, material: str, name: str, folder: Path) -> str | None:
    try:
        with Image.open(resolve_asset(name, folder)) as file:
            image = as_rgb(file)
    except (OSError, ValueError, Image.DecompressionBombError):  # a missing or damaged picture costs only looks
        return None
    image.thumbnail((MAX_TEXTURE_PIXELS, MAX_TEXTURE_PIXELS))
    return add_textured_material(spec, material, np.array(image))
