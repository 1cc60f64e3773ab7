"""What a robot collides with: each mesh's hull, but thin slices of a jaw, whose hull would fill the hand."""

import hashlib
from collections.abc import Collection, Container, Iterator
from itertools import pairwise
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from eisa.geometry.transform import Array, Transform
from eisa.meshes import COLLISION_GROUP
from eisa.meshes.visuals import add_mesh
from eisa.scene.body_tree import welded_below
from eisa.scene.solidity import is_solid

SLICE_M = 0.006
MERGED_SWELLING = 1.03  # two slices become one if their hull is no larger than this
MOST_VERTICES = 64
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)
CONTACT_SETTINGS = ("contype", "conaffinity", "condim", "friction", "solref", "solimp", "margin", "gap")


def simplify_solids(spec: mujoco.MjSpec, jaws: Container[str]) -> None:
    """Cuts a URDF's solid meshes down to hulls. An MJCF's, which are not held in memory, stay as chosen."""
    for geom in filter(is_solid, spec.geoms):
        if not geom.meshname or (mesh := spec.mesh(geom.meshname)) is None or not len(mesh.userface):
            continue
        points = np.reshape(mesh.uservert, (-1, 3))
        faces = np.reshape(mesh.userface, (-1, 3))
        is_jaw = geom.parent.name in jaws
        first, *rest = _slices(points, faces, int(np.ptp(points, axis=0).argmax())) if is_jaw else [points]
        mesh.uservert = _corners(first)
        mesh.userface = []
        for index, cloud in enumerate(rest):
            piece = spec.add_mesh(name=f"{mesh.name}_{index}", uservert=_corners(cloud))
            own = {
                key: getattr(geom, key) for key in ("type", "pos", "quat", "group", "rgba", "contype", "conaffinity")
            }
            geom.parent.add_geom(meshname=piece.name, **own)


def slice_solids(spec: mujoco.MjSpec, links: Collection[str]) -> None:
    """Replaces the hull of each solid mesh of these links by its `convex_pieces`."""
    geoms = [geom for geom in spec.geoms if is_solid(geom) and int(geom.type) == MESH and geom.parent.name in links]
    if not geoms:
        return
    model = spec.compile()
    for geom, pieces in [(geom, convex_pieces(model, geom.id)) for geom in geoms]:
        for piece in pieces:
            _add_hull(spec, geom.parent, geom, piece)
        geom.contype = geom.conaffinity = 0


def convex_pieces(model: mujoco.MjModel, geom: int) -> list[Array]:
    """A mesh geom in thin slices, in its body's frame. They lie across the axis that leaves the least volume."""
    mesh = model.geom_dataid[geom]
    faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    points = vertices_in_body(model, geom)
    options = (_slices(points, faces, axis) for axis in range(3))
    return min(options, key=lambda pieces: sum(ConvexHull(piece).volume for piece in pieces))


def vertices_in_body(model: mujoco.MjModel, geom: int) -> Array:
    """The vertices of a mesh geom, in its body's frame."""
    mesh = model.geom_dataid[geom]
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    return Transform.from_wxyz(model.geom_pos[geom], model.geom_quat[geom]).apply(vertices)


def gather_solids(spec: mujoco.MjSpec, finger: mujoco.MjsBody) -> None:
    """Moves into a finger the solids of the bodies that are fixed to it, such as its tip: a contact names one body."""
    geoms = [geom for part in welded_below(finger) for geom in part.geoms if is_solid(geom)]
    if not geoms:
        return
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_kinematics(model, data)
    to_finger = Transform.from_wxyz(data.xpos[finger.id], data.xquat[finger.id]).inverse()
    for geom, index in [(geom, geom.id) for geom in geoms]:
        body = model.geom_bodyid[index]
        part = to_finger @ Transform.from_wxyz(data.xpos[body], data.xquat[body])
        if int(geom.type) == MESH:
            _add_hull(spec, finger, geom, part.apply(vertices_in_body(model, index)))
        else:
            pose = part @ Transform.from_wxyz(model.geom_pos[index], model.geom_quat[index])
            shape = {"type": geom.type, "size": model.geom_size[index]}
            _add_solid(finger, geom, pos=pose.position, quat=pose.quaternion_wxyz, **shape)
        geom.contype = geom.conaffinity = 0


def lighten(spec: mujoco.MjSpec) -> None:
    """Leaves only what the physics uses: each body's inertia, and the hull of each solid mesh.

    A model with a modeller's fine meshes is tens of megabytes, which each episode would compile and copy.
    """
    if any(geom.meshname and int(geom.type) != MESH for geom in spec.geoms) or spec.hfields or spec.skins:
        return  # they need their files as they are
    model = spec.compile()
    files = dict[str, bytes]()
    for body in spec.bodies[1:]:
        own = model.body(body.id)
        body.mass = own.mass[0]
        body.ipos = own.ipos
        body.iquat = own.iquat
        body.inertia = own.inertia
        body.explicitinertial = True
        body.fullinertia = [np.nan] * 6
    for mesh in spec.meshes:
        own = model.mesh(mesh.name)
        name = mesh.name
        most = mesh.maxhullvert
        frame = Transform.from_wxyz(model.mesh_pos[own.id], model.mesh_quat[own.id])
        points = frame.apply(model.mesh_vert[own.vertadr[0] :][: own.vertnum[0]])
        corners = points[ConvexHull(points).vertices]
        content = np.array([len(corners), 0, 0, 0], "<i4").tobytes() + corners.astype("<f4").tobytes()
        files[file := hashlib.sha256(content).hexdigest() + ".msh"] = content
        spec.delete(mesh)
        spec.add_mesh(name=name, file=file, maxhullvert=most)
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    for texture in spec.textures:
        spec.delete(texture)
    spec.assets = files  # MuJoCo keeps what it has made of a file, and works on bare points anew at each compile


def _add_hull(spec: mujoco.MjSpec, body: mujoco.MjsBody, like: mujoco.MjsGeom, points: Array) -> None:
    mesh = add_mesh(spec, f"{body.name}_hull{len(spec.meshes)}", _corners(points))
    _add_solid(body, like, type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, pos=np.zeros(3), quat=[1, 0, 0, 0])


def _add_solid(body: mujoco.MjsBody, like: mujoco.MjsGeom, **shape: Any) -> None:
    """Adds a massless geom that collides as `like` did, which keeps the mass and the looks."""
    body.add_geom(mass=0, group=COLLISION_GROUP, **shape, **{key: getattr(like, key) for key in CONTACT_SETTINGS})


def _corners(points: Array) -> Array:
    hull = ConvexHull(points, qhull_options=f"Q9 Q12 TA{MOST_VERTICES - 4}")  # adds the farthest points first
    return np.asarray(points[hull.vertices].ravel())


def _slices(points: Array, faces: NDArray[np.intp], axis: int) -> list[Array]:
    """A mesh in slices across one axis, with neighbors joined where that loses nothing."""
    merged: list[tuple[Array, float]] = []
    for cloud in _slabs(points, faces, axis):
        try:
            hull = ConvexHull(cloud)
        except (QhullError, ValueError):  # nothing, or nothing with a volume
            continue
        cloud = cloud[hull.vertices]
        volume = hull.volume
        if merged and ConvexHull(both := np.vstack([merged[-1][0], cloud])).volume < MERGED_SWELLING * (
            together := merged[-1][1] + volume
        ):
            merged[-1] = both, together
        else:
            merged.append((cloud, volume))
    return [cloud for cloud, _ in merged] or [points]


def _slabs(points: Array, faces: NDArray[np.intp], axis: int) -> Iterator[Array]:
    along = points[:, axis]
    starts = faces.ravel()
    ends = np.roll(faces, 1, axis=1).ravel()

    def section(level: float) -> Array:
        crossing = (along[starts] < level) & (level < along[ends]) | (along[ends] < level) & (level < along[starts])
        a = starts[crossing]
        b = ends[crossing]
        return np.asarray(points[a] + (points[b] - points[a]) * ((level - along[a]) / (along[b] - along[a]))[:, None])

    for low, high in pairwise(np.linspace(along.min(), along.max(), min(int(np.ptp(along) / SLICE_M), 40) + 2)):
        yield np.vstack([points[(low <= along) & (along <= high)], section(low), section(high)])
