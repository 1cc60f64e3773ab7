"""A mesh file as convex geoms, checked for scale."""

from dataclasses import replace

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code
from eisa.meshes import COLLISION_GROUP, VISUAL_GROUP, Visual, add_visual, convex_parts, read_surface, read_visuals
from eisa.scene.env.convex_pieces import Piece
from eisa.scene.env.objects import Mesh, Rigid
from eisa.scene.env.scale import check_scale
from eisa.scene.env.schema import Environment


def mesh_pieces(env: Environment, item: Rigid, shape: Mesh, spec: mujoco.MjSpec, scale: Array) -> list[Piece]:
    """What collides, and then what is drawn: in the file's own materials, unless the object is given a colour."""
    where = ("shape", "fpath")
    file = env.asset(item.uid, where, shape.fpath)
    max_parts = 1 if shape.collision.approximation == "convex_hull" else shape.collision.max_hulls
    try:
        surface = read_surface(file, env.loader_version)
        check_scale(np.ptp(surface.vertices, axis=0), scale, movable=item.body_type == "dynamic")
        is_plain = item.rgba or file.suffix.lower() == ".stl" or env.loader_version < 2
        visuals = [] if is_plain else read_visuals(file)
        if not any(visual.rgba for visual in visuals):
            visuals = [Visual(surface.vertices, surface.faces)]
        if surface.is_flat:
            parts = convex_parts(surface.scaled(scale).thickened(), max_parts)
            part_scale = np.ones(3)
        else:
            parts = convex_parts(surface, max_parts)
            part_scale = scale
    except ValueError as error:
        raise env.error(item.uid, where, f"{file.name} {error}", Code.SCENE) from None

    pieces = []
    for index, part in enumerate(parts):
        mesh = spec.add_mesh(name=f"{item.uid}/hull_{index}", uservert=(part.vertices * part_scale).ravel())
        geom = {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": mesh.name, "group": COLLISION_GROUP}
        pieces.append(Piece(part.volume * float(part_scale.prod()), geom))
    for visual in visuals:
        geom = add_visual(spec, f"{item.uid}/look", replace(visual, vertices=visual.vertices * scale))
        pieces.append(Piece(0, geom | {"group": VISUAL_GROUP}))
    return pieces
