"""A mesh file as convex geoms, checked for scale."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code
from eisa.scene.env.objects import Mesh, Rigid
from eisa.scene.env.pieces import Piece
from eisa.scene.env.scale import check_scale
from eisa.scene.env.schema import Environment

VISUAL_GROUP, COLLISION_GROUP = 2, 3


def mesh_pieces(env: Environment, item: Rigid, shape: Mesh, spec: mujoco.MjSpec, scale: Array) -> list[Piece]:
    from eisa.scene.env import hulls  # trimesh takes half a second to import, and most scenes have no mesh

    where = ("shape", "fpath")
    file = env.asset(item.uid, where, shape.fpath)
    try:
        surface = hulls.read_surface(file)
        check_scale(np.ptp(surface.vertices, axis=0), scale, movable=item.body_type == "dynamic")
        most = 1 if shape.collision.approximation == "convex_hull" else shape.collision.max_hulls
        parts = hulls.convex_parts(surface, most)
    except ValueError as error:
        raise env.error(item.uid, where, f"{file.name} {error}", Code.SCENE) from None

    def geom(name: str, vertices: Array, **mesh: object) -> dict[str, object]:
        spec.add_mesh(name=f"{item.uid}/{name}", uservert=(vertices * scale).ravel(), **mesh)
        return {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": f"{item.uid}/{name}"}

    pieces = [
        Piece(part.volume * float(scale.prod()), geom(f"hull_{index}", part.vertices) | {"group": COLLISION_GROUP})
        for index, part in enumerate(parts)
    ]
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # a surface that is only drawn need enclose no volume
    look = geom("look", surface.vertices, userface=surface.faces.ravel(), inertia=shell)
    return [*pieces, Piece(0, look | {"group": VISUAL_GROUP, "contype": 0, "conaffinity": 0})]
