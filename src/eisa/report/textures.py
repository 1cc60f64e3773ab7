"""A model's textures for the viewer, as JPEG within a budget, and how each geom is covered by one."""

import base64
import io
from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from PIL import Image

from eisa.meshes.compiled import texels_of, texture_of
from eisa.report.meshes import Geom, has_uv

MOST_SIDE = 1024
LEAST_SIDE = 16
MOST_BYTES = 2 * 2**20
CUBE_FACES = 6


def packed_textures(model: mujoco.MjModel, geoms: Iterable[int]) -> dict[int, str]:
    """The textures of these geoms by id, in base64. They are made smaller until they fit the budget."""
    used = sorted({texture_of(model, geom) for geom in geoms} - {-1})
    images = {texture: Image.fromarray(texels_of(model, texture)) for texture in used}
    side = MOST_SIDE if len(used) <= 4 else MOST_SIDE // 2
    while True:
        files = {texture: _jpeg(image, side, _faces(model, texture)) for texture, image in images.items()}
        if sum(map(len, files.values())) <= MOST_BYTES or side <= LEAST_SIDE:
            return {texture: base64.b64encode(file).decode() for texture, file in files.items()}
        side //= 2


def mapping_of(model: mujoco.MjModel, geom: int) -> dict[str, Any] | None:
    """How a geom is textured, if it is: by its mesh's `uv`, along each `face`'s own axis, or as a `cube`.

    `scale` is the repeats for each unit of uv or each meter, or for a cube what turns a point into a direction.
    """
    if (texture := texture_of(model, geom)) < 0:
        return None
    material = model.geom_matid[geom]
    repeats = np.append(model.mat_texrepeat[material], 1).astype(float)
    half_m = model.geom_size[geom] if model.geom_type[geom] == Geom.mjGEOM_PLANE else model.geom_aabb[geom, 3:]
    per_m = np.ones(3) if model.mat_texuniform[material] else 1 / np.where(half_m > 0, half_m, 1)
    if model.tex_type[texture] != mujoco.mjtTexture.mjTEXTURE_2D:
        return {"id": texture, "by": "cube", "scale": per_m.tolist(), "faces": _faces(model, texture)}
    if has_uv(model, geom):
        return {"id": texture, "by": "uv", "scale": repeats.tolist(), "faces": 1}
    return {"id": texture, "by": "face", "scale": (repeats[[0, 1, 1]] * per_m / 2).tolist(), "faces": 1}


def _faces(model: mujoco.MjModel, texture: int) -> int:
    """How many faces of a cube the texture has, one below the other."""
    is_cube = model.tex_type[texture] != mujoco.mjtTexture.mjTEXTURE_2D
    return CUBE_FACES if is_cube and model.tex_height[texture] > model.tex_width[texture] else 1


def _jpeg(image: Image.Image, side: int, faces: int) -> bytes:
    image = image.resize((min(image.width, side), min(image.height // faces, side) * faces), reducing_gap=2)
    image.save(stream := io.BytesIO(), "JPEG", quality=82)
    return stream.getvalue()
