"""What a compiled model holds of a mesh or a texture, as arrays."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.meshes.visuals import UNSET_RGBA, Visual

COLOR_ROLES = [int(mujoco.mjtTextureRole.mjTEXROLE_RGB), int(mujoco.mjtTextureRole.mjTEXROLE_RGBA)]


def texture_of(model: mujoco.MjModel, geom: int) -> int:
    """The id of the texture that colors a geom, or -1."""
    material = model.geom_matid[geom]
    return -1 if material < 0 else int(model.mat_texid[material, COLOR_ROLES].max())


def tint_of(model: mujoco.MjModel, geom: int) -> NDArray[np.float64]:
    """A geom's own RGBA color, or its material's if its own is the default. It multiplies any texture."""
    rgba = model.geom_rgba[geom]
    material = model.geom_matid[geom]
    return np.array(model.mat_rgba[material] if material >= 0 and np.array_equal(rgba, UNSET_RGBA) else rgba, float)


def texels_of(model: mujoco.MjModel, texture: int) -> NDArray[np.uint8]:
    """A texture's RGB rows from the top. A cube's six faces are one below the other, unless they are all alike."""
    shape = model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture]
    texels = model.tex_data[model.tex_adr[texture] :][: np.prod(shape)].reshape(shape)
    return np.asarray(texels[..., :3] if shape[2] >= 3 else texels[..., :1].repeat(3, axis=2))


def compiled_visual(model: mujoco.MjModel, mesh: int, *, textured: bool) -> Visual:
    """A mesh's triangles in its compiled geom's frame. Its texture coordinates, if any, come only if `textured`."""
    span = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]].astype(float)
    faces = model.mesh_face[span].astype(np.int64)
    if not textured or model.mesh_texcoordadr[mesh] < 0:
        return Visual(vertices, faces)
    pairs, corners = np.unique(faces << 32 | model.mesh_facetexcoord[span], return_inverse=True)
    uv = model.mesh_texcoord[model.mesh_texcoordadr[mesh] + (pairs & 0xFFFFFFFF)]
    return Visual(vertices[pairs >> 32], corners.reshape(-1, 3), uv=uv * (1, -1) + (0, 1))
