"""The colors in which a viewer shows a body: of its geoms, their materials and their textures."""

from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.meshes import COLLISION_GROUP
from eisa.meshes.compiled import texels_of, texture_of, tint_of
from eisa.meshes.visuals import UNSET_RGBA
from eisa.scene.shapes import MESH

FLAT_TEXTURE = int(mujoco.mjtTexture.mjTEXTURE_2D)
MOST_SAMPLES = 2000
SAME_COLOR = 0.3  # the distance in RGB within which samples count as one color
LEVELS = 4  # of each channel, in the histogram whose peaks are the colors
ACCENT_SHARE = 0.2  # of the surface


class Colors(NamedTuple):
    """The color that covers most of a surface, and the others that cover much of it."""

    rgba: list[float]
    accents_rgb: list[list[float]]


def colors_of(model: mujoco.MjModel, geoms: list[int]) -> Colors:
    """The colors of the largest geom that a viewer shows. A texture is tinted by its geom's color, as in MuJoCo."""
    if not geoms:
        return Colors(list(UNSET_RGBA), [])
    shown = [geom for geom in geoms if model.geom_group[geom] < COLLISION_GROUP and tint_of(model, geom)[3]]
    opaque = [geom for geom in shown if tint_of(model, geom)[3] > 0.5]  # exporters leave collision shapes translucent
    geom = max(opaque or shown or geoms, key=lambda candidate: model.geom_rbound[candidate])
    tint = tint_of(model, geom)
    texture = texture_of(model, geom)
    if texture < 0:
        return Colors(_rounded(tint), [])
    samples_rgb, weights = _samples(model, geom, texture)
    main, *accents = _dominant(samples_rgb * tint[:3], weights)
    return Colors(_rounded(np.append(main, tint[3])), [_rounded(accent) for accent in accents])


def _samples(model: mujoco.MjModel, geom: int, texture: int) -> tuple[Array, Array]:
    """Texels, each with the area that it stands for. Of an atlas, only those that the mesh's faces use."""
    texels = texels_of(model, texture)
    height, width, _ = texels.shape
    mesh = model.geom_dataid[geom] if model.geom_type[geom] == MESH else -1
    if mesh >= 0 and model.mesh_texcoordadr[mesh] >= 0 and model.tex_type[texture] == FLAT_TEXTURE:
        uv, weights = _face_centers_uv(model, mesh)
    else:
        uv = np.random.default_rng(0).random((MOST_SAMPLES, 2))
        weights = np.ones(MOST_SAMPLES)
    columns, rows = (np.floor(uv * (width, height)).astype(int) % (width, height)).T
    return texels[rows, columns] / 255, weights


def _face_centers_uv(model: mujoco.MjModel, mesh: int) -> tuple[Array, Array]:
    """The texture coordinates at the middle of a mesh's faces, and their areas."""
    first = model.mesh_faceadr[mesh]
    count = model.mesh_facenum[mesh]
    faces = slice(first, first + count, 1 + count // MOST_SAMPLES)
    corners = model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces]]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    uv = model.mesh_texcoord[model.mesh_texcoordadr[mesh] + model.mesh_facetexcoord[faces]].mean(axis=1)
    return uv, areas + 1e-15


def _dominant(samples_rgb: Array, weights: Array) -> list[Array]:
    """The mean round each peak of the histogram, the largest first, down to those too small for an accent."""
    least = ACCENT_SHARE * weights.sum()
    colors = list[Array]()
    while len(weights):
        bins = np.minimum(samples_rgb * LEVELS, LEVELS - 1).astype(int) @ (LEVELS**2, LEVELS, 1)
        in_peak = bins == np.bincount(bins, weights).argmax()
        peak = np.average(samples_rgb[in_peak], axis=0, weights=weights[in_peak])
        alike = in_peak | (np.linalg.norm(samples_rgb - peak, axis=1) < SAME_COLOR)
        if colors and weights[alike].sum() < least:
            break
        colors.append(np.average(samples_rgb[alike], axis=0, weights=weights[alike]))
        samples_rgb = samples_rgb[~alike]
        weights = weights[~alike]
    return colors


def _rounded(color: Array) -> list[float]:
    return [round(channel, 4) for channel in color.tolist()]
