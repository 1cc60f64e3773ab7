"""A mesh file as convex geoms, checked for scale."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code
from eisa.scene.env.objects import Mesh, Rigid
from eisa.scene.env.pieces import Piece
from eisa.scene.env.schema import Environment

SMALLEST_M = 0.004
LARGEST_MOVABLE_M, LARGEST_FIXED_M = 1.5, 10.0
UNITS = {"millimetres": 0.001, "centimetres": 0.01}
VISUAL_GROUP, COLLISION_GROUP = 2, 3


def mesh_pieces(env: Environment, item: Rigid, shape: Mesh, spec: mujoco.MjSpec, scale: Array) -> list[Piece]:
    from eisa.scene.env import hulls  # trimesh takes half a second to import, and most scenes have no mesh

    where = ("shape", "fpath")
    file = env.asset(item.uid, where, shape.fpath)
    try:
        surface = hulls.read_surface(file)
        _check_scale(np.ptp(surface.vertices, axis=0), scale, movable=item.body_type == "dynamic")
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


def _check_scale(extents: Array, scale: Array, *, movable: bool) -> None:
    longest, largest = (extents * scale).max(), LARGEST_MOVABLE_M if movable else LARGEST_FIXED_M
    if SMALLEST_M <= longest <= largest:
        return
    guesses = {"metres": 1, **UNITS}.items()
    fitting = [(unit, k) for unit, k in guesses if SMALLEST_M * 2 <= extents.max() * k <= largest]
    remedy = "; ".join(f"if it is in {unit}, set body_scale: [{k}, {k}, {k}]" for unit, k in fitting)
    size = " x ".join(f"{each:.3g}" for each in extents * scale)
    raise ValueError(
        f"measures {size} m, and the longest side of a {'movable' if movable else 'fixed'} mesh must be "
        f"{SMALLEST_M} to {largest:g} m; {remedy or 'set body_scale so that it is in metres'}"
    )
