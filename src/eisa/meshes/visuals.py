"""Triangles that are only rendered, with their color or texture."""

from dataclasses import dataclass, replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array
from eisa.meshes.surface import Faces

UNSET_RGBA = (0.5, 0.5, 0.5, 1.0)  # with any other, a geom's own color hides its material's


@dataclass(frozen=True, eq=False)
class Visual:
    """Triangles of one material. `rgba` is None if the file gives none. `uv` is by vertex, v up. `texture` is RGB."""

    vertices: Array
    faces: Faces
    rgba: tuple[float, ...] | None = None
    uv: Array | None = None
    texture: NDArray[np.uint8] | None = None

    @staticmethod
    def joined(visuals: list["Visual"]) -> "Visual":
        """Merges several of one material."""
        offsets = np.cumsum([0, *(len(visual.vertices) for visual in visuals[:-1])])
        uvs = [visual.uv for visual in visuals if visual.uv is not None]
        return replace(
            visuals[0],
            vertices=np.vstack([visual.vertices for visual in visuals]),
            faces=np.vstack([visual.faces + offset for visual, offset in zip(visuals, offsets, strict=True)]),
            uv=np.vstack(uvs) if uvs else None,
        )


def add_mesh(spec: mujoco.MjSpec, name: str, vertices: Array, **attributes: Any) -> mujoco.MjsMesh:
    """A mesh held in memory, which inherits nothing from the defaults of the file."""
    while spec.mesh(name):
        name += "_"
    plain = {"scale": (1, 1, 1), "refpos": (0, 0, 0), "refquat": (1, 0, 0, 0), "maxhullvert": -1}
    return spec.add_mesh(name=name, uservert=vertices.ravel(), **plain | attributes)


def add_visual(spec: mujoco.MjSpec, name: str, visual: Visual, **placement: Any) -> dict[str, Any]:
    """Adds the assets, and returns the attributes of a geom that renders them and has no mass.

    `placement` may hold the mesh's `scale`, `refpos` and `refquat`.
    """
    padding = ((0, max(0, 4 - len(visual.vertices))), (0, 0))  # MuJoCo takes no fewer than four vertices
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # so that it need enclose no volume
    vertices = np.pad(visual.vertices, padding, "edge")
    mesh = add_mesh(spec, name, vertices, userface=visual.faces.ravel(), inertia=shell, **placement)
    geom = {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": mesh.name, "contype": 0, "conaffinity": 0, "mass": 0}
    if visual.uv is not None and visual.texture is not None:
        mesh.usertexcoord = np.pad(visual.uv * (1, -1) + (0, 1), padding, "edge").ravel()  # MuJoCo's v is downward
        material = add_textured_material(spec, f"{mesh.name}_texture", visual.texture)
        return geom | {"material": material, "rgba": UNSET_RGBA}
    return geom | ({"rgba": visual.rgba, "material": ""} if visual.rgba else {})


def add_textured_material(spec: mujoco.MjSpec, name: str, pixels: NDArray[np.uint8]) -> str:
    """Adds a 2D texture and a material that shows it, both of this name, which it returns."""
    height, width, channels = pixels.shape
    kind = mujoco.mjtTexture.mjTEXTURE_2D
    spec.add_texture(name=name, type=kind, width=width, height=height, nchannel=channels).data = pixels.tobytes()
    material = spec.add_material(name=name, rgba=(1, 1, 1, 1), texrepeat=(1, 1), texuniform=False)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return name
