"""The parts of a loose object that its file has names for."""

from collections import defaultdict
from collections.abc import Iterator

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.world import NamedPart
from eisa.scene.body_tree import lineage
from eisa.scene.shapes import MESH, box_corners

COVER_SLACK_M = 0.005  # by which a solid geom may stick out of the visual one that it stands for


def named_parts(model: mujoco.MjModel, data: mujoco.MjData, members: list[int], solid: list[int]) -> list[NamedPart]:
    """The names that single out some of a rigid group's `solid` geoms, but not all of them."""
    named = defaultdict[str, set[int]](set)
    for name, geoms in _names(model, data, members, solid) if len(solid) > 1 else ():
        named[name].update(map(solid.index, geoms))
    return [
        NamedPart(name=name, shapes=sorted(shapes))
        for name, shapes in named.items()
        if name and 0 < len(shapes) < len(solid)
    ]


def _names(
    model: mujoco.MjModel, data: mujoco.MjData, members: list[int], solid: list[int]
) -> Iterator[tuple[str, list[int]]]:
    """Those of bodies, geoms, meshes and sites. A visual geom names what it covers, and a site the nearest geom."""
    for body in members[1:]:
        yield model.body(body).name, [geom for geom in solid if body in lineage(model, model.geom_bodyid[geom])]
    corners = box_corners(model, data, solid)
    for geom in np.flatnonzero(np.isin(model.geom_bodyid, members)).tolist():
        if geom in solid:
            geoms = [geom]
        else:
            geoms = np.compress((_outside_m(model, data, geom, corners) <= COVER_SLACK_M).all(axis=1), solid).tolist()
        yield model.geom(geom).name, geoms
        if model.geom_type[geom] == MESH:
            yield model.mesh(model.geom_dataid[geom]).name, geoms
    for site in np.flatnonzero(np.isin(model.site_bodyid, members)):
        gaps_m = [float(_outside_m(model, data, geom, data.site_xpos[site])) for geom in solid]
        if min(gaps_m) <= COVER_SLACK_M:
            yield model.site(site).name, [solid[int(np.argmin(gaps_m))]]


def _outside_m(model: mujoco.MjModel, data: mujoco.MjData, geom: int, points: Array) -> Array:
    """How far each point is outside a geom's bounding box, along the axis on which that is most."""
    offsets = (points - data.geom_xpos[geom]) @ data.geom_xmat[geom].reshape(3, 3) - model.geom_aabb[geom, :3]
    return np.asarray((np.abs(offsets) - model.geom_aabb[geom, 3:]).max(axis=-1))
