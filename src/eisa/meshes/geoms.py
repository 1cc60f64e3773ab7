"""Replaces what a mesh geom collides with by convex parts."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.meshes.decomposition import close_fitting_parts
from eisa.meshes.surface import Surface
from eisa.meshes.visuals import add_mesh

VISUAL_GROUP = 2
COLLISION_GROUP = 3  # MuJoCo's viewers hide group 3
SPLIT_MARK = "split into convex parts: "  # begins the `info` that a split geom shares with its parts
GEOM_ATTRIBUTES = (
    *("type", "size", "fromto", "pos", "quat", "meshname", "fitscale", "mass", "density", "typeinertia"),
    *("contype", "conaffinity", "condim", "priority", "friction", "solref", "solimp", "margin", "gap"),
    *("adhesion", "surfacevel", "material", "rgba", "group"),
)
ORIENTATION_ATTRIBUTES = ("type", "axisangle", "xyaxes", "zaxis", "euler")
PAIR_ATTRIBUTES = ("condim", "friction", "solref", "solreffriction", "solimp", "margin", "gap", "adhesion")


def copy_geom(geom: mujoco.MjsGeom, body: mujoco.MjsBody | None = None, **changes: Any) -> mujoco.MjsGeom:
    """An unnamed geom like this one, at the same place: on its body, or on a new and empty child of that."""
    copy = (body or geom.parent).add_geom()
    for key, value in ({key: getattr(geom, key) for key in GEOM_ATTRIBUTES} | changes).items():
        setattr(copy, key, value)
    for key in ORIENTATION_ATTRIBUTES:
        setattr(copy.alt, key, getattr(geom.alt, key))
    if geom.frame is not None:
        (body or copy).set_frame(geom.frame)
    return copy


def split_geom(spec: mujoco.MjSpec, geom: mujoco.MjsGeom, clouds: Sequence[Array]) -> list[mujoco.MjsGeom]:
    """Makes a geom collide as the hulls of `clouds`, which are points in its frame, and returns the new geoms.

    The geom itself stays, to be rendered and to give its body the same mass and inertia, and no longer collides.
    The parts are hidden and massless, are named after it, and take its place in explicit contact pairs.
    """
    parts = []
    for index, cloud in enumerate(clouds):
        mesh = add_mesh(spec, f"{geom.meshname}_part_{index}", cloud)
        part = copy_geom(geom, meshname=mesh.name, mass=0, group=COLLISION_GROUP, material="")
        if geom.name:
            part.name = unused_geom_name(spec, f"{geom.name}_part_{index}")
        parts.append(part)
    geom.contype = geom.conaffinity = 0
    for each in (geom, *parts):
        each.info = f"{SPLIT_MARK}geom {len(geom.parent.geoms)}"  # the count differs for each split in a body
    for pair in spec.pairs:
        names = [pair.geomname1, pair.geomname2]
        if geom.name in names:
            settings = {key: getattr(pair, key) for key in PAIR_ATTRIBUTES}
            for part in parts:
                first, second = (part.name if name == geom.name else name for name in names)
                spec.add_pair(geomname1=first, geomname2=second, **settings)
            spec.delete(pair)
    return parts


def decompose_geom(
    spec: mujoco.MjSpec, geom: mujoco.MjsGeom, surface: Surface, tolerance_m: float = 0.002, max_parts: int = 64
) -> list[mujoco.MjsGeom]:
    """`split_geom` by convex decomposition. `surface` is the geom's mesh as `mesh_surface` gives it."""
    scale = np.array(spec.mesh(geom.meshname).scale)
    # In powers of two, so that a part whose scale varies with the seed is seldom decomposed anew.
    tolerance = tolerance_m / 2.0 ** np.round(np.log2(np.abs(scale).max()))
    parts = close_fitting_parts(surface, float(tolerance), max_parts)
    return split_geom(spec, geom, [part.vertices * scale for part in parts])


def unused_geom_name(spec: mujoco.MjSpec, name: str) -> str:
    """The name, with underscores appended until no geom has it."""
    while spec.geom(name):
        name += "_"
    return name
