"""What a robot collides with: each mesh's hull, but thin slices of a URDF's jaw, whose hull would fill the hand."""

import hashlib
from collections.abc import Container, Iterator
from itertools import combinations, pairwise

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from eisa.geometry.transform import Array, Transform
from eisa.scene.solidity import is_solid

SLICE_M = 0.006
MERGED_SWELLING = 1.03  # two slices become one if their hull is no larger than this
MOST_VERTICES = 64
POSTURES, ALWAYS = 60, 0.9
TOUCHING_M = 0.005
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)


def simplify_solids(spec: mujoco.MjSpec, jaws: Container[str]) -> None:
    """Only meshes held in memory are a URDF's. An MJCF's author has chosen what collides."""
    for geom in filter(is_solid, spec.geoms):
        if not geom.meshname or (mesh := spec.mesh(geom.meshname)) is None or not len(mesh.userface):
            continue
        points, faces = np.reshape(mesh.uservert, (-1, 3)), np.reshape(mesh.userface, (-1, 3))
        first, *rest = _slices(points, faces) if geom.parent.name in jaws else [points]
        mesh.uservert, mesh.userface = _corners(first), []
        for index, cloud in enumerate(rest):
            piece = spec.add_mesh(name=f"{mesh.name}_{index}", uservert=_corners(cloud))
            own = {
                key: getattr(geom, key) for key in ("type", "pos", "quat", "group", "rgba", "contype", "conaffinity")
            }
            geom.parent.add_geom(meshname=piece.name, **own)


def lighten(spec: mujoco.MjSpec) -> None:
    """Leaves only what the physics uses: each body's inertia, and the hull of each solid mesh.

    A model with a modeller's fine meshes is tens of megabytes, which each episode would compile and copy.
    """
    if any(geom.meshname and int(geom.type) != MESH for geom in spec.geoms) or spec.hfields or spec.skins:
        return  # they need their files as they are
    model, files = spec.compile(), dict[str, bytes]()
    for body in spec.bodies[1:]:
        own = model.body(body.id)
        body.mass, body.ipos, body.iquat, body.inertia = own.mass[0], own.ipos, own.iquat, own.inertia
        body.explicitinertial, body.fullinertia = True, [np.nan] * 6
    for mesh in spec.meshes:
        own, name, most = model.mesh(mesh.name), mesh.name, mesh.maxhullvert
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


def exclude_standing_contacts(spec: mujoco.MjSpec) -> None:
    """Links whose hulls meet however the joints stand, as the base and what turns on it, are not to collide."""
    model = spec.compile()
    model.geom_margin[:] = model.body_margin[:] = TOUCHING_M
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MIDPHASE)
    data, random, seen = mujoco.MjData(model), np.random.default_rng(0), np.zeros((model.nbody, model.nbody))
    low, high = np.where(model.jnt_limited[:, None], model.jnt_range, [-np.pi, np.pi]).T
    for _ in range(POSTURES):
        data.qpos[model.jnt_qposadr] = random.uniform(low, high)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        seen[tuple(np.sort(model.geom_bodyid[data.contact.geom]).T)] += 1
    for first, second in combinations(range(1, model.nbody), 2):
        on_base = model.body_weldid[first] == model.body_weldid[model.body_parentid[model.body_weldid[second]]] == 0
        if seen[first, second] >= (1 if on_base else ALWAYS * POSTURES):
            spec.add_exclude(bodyname1=model.body(first).name, bodyname2=model.body(second).name)


def _corners(points: Array) -> Array:
    hull = ConvexHull(points, qhull_options=f"Q9 Q12 TA{MOST_VERTICES - 4}")  # adds the farthest points first
    return np.asarray(points[hull.vertices].ravel())


def _slices(points: Array, faces: NDArray[np.intp]) -> list[Array]:
    """Across its longest side, with neighbours joined where that loses nothing."""
    merged: list[tuple[Array, float]] = []
    for cloud in _slabs(points, faces):
        try:
            hull = ConvexHull(cloud)
        except (QhullError, ValueError):  # nothing, or nothing with a volume
            continue
        cloud, volume = cloud[hull.vertices], hull.volume
        if merged and ConvexHull(both := np.vstack([merged[-1][0], cloud])).volume < MERGED_SWELLING * (
            together := merged[-1][1] + volume
        ):
            merged[-1] = both, together
        else:
            merged.append((cloud, volume))
    return [cloud for cloud, _ in merged] or [points]


def _slabs(points: Array, faces: NDArray[np.intp]) -> Iterator[Array]:
    along = points[:, np.ptp(points, axis=0).argmax()]
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()

    def section(level: float) -> Array:
        crossing = (along[starts] < level) & (level < along[ends]) | (along[ends] < level) & (level < along[starts])
        a, b = starts[crossing], ends[crossing]
        return np.asarray(points[a] + (points[b] - points[a]) * ((level - along[a]) / (along[b] - along[a]))[:, None])

    for low, high in pairwise(np.linspace(along.min(), along.max(), min(int(np.ptp(along) / SLICE_M), 40) + 2)):
        yield np.vstack([points[(low <= along) & (along <= high)], section(low), section(high)])
