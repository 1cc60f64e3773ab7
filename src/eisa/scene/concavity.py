"""Finds the solid meshes whose convex hulls hide a hollow, and makes them collide as they are rendered."""

from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from eisa.geometry.support import RESTING_GAP_M
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, InputError
from eisa.meshes import copy_geom, decompose_geom, mesh_surface
from eisa.scene.draft import Draft
from eisa.scene.entities import FREE, fresh_name, name_entities
from eisa.scene.shapes import MESH, geom_pose, hull_vertices
from eisa.scene.solidity import is_solid, solid_geoms

GAP_M = 0.003  # a hull that is nearer than this to the surface is taken for it
DEEP_GAP_M = 0.02  # the depth of a hollow in the side of a loose object that may hold something, or take a finger
MIN_AREA_M2 = 1e-4
MIN_LOOSE_AREA_M2 = 4e-4  # of the openings of hollows that count
LEVEL = np.cos(np.radians(35))  # nothing rests on a steeper face
PROBES = 400
SUNK_M = 0.0002


class Probes(NamedTuple):
    """Points spread evenly over a hull: its outward normal at each, and how far beneath each the surface lies."""

    normals: Array
    gaps_m: Array
    area_m2: float  # that each stands for


def split_concave_meshes(draft: Draft) -> None:
    """Decomposes each mesh that may hold, bear or move something in a way that its hull would not.

    That is a fixed or jointed mesh with any hollow, and a loose one with a hollow on top or a deep one elsewhere.
    """
    spec = draft.spec
    candidates = [geom for geom in spec.geoms if is_solid(geom) and _has_faces(spec, geom)]
    if not candidates:
        return
    name_entities(spec)
    model, data = draft.compile()
    draft.pose_at_start(model, data)
    probes = {model.geom_dataid[geom.id]: geom.id for geom in candidates}
    probed = {mesh: _probe(model, data, geom) for mesh, geom in probes.items()}
    concave = [geom for geom in candidates if _hides_hollow(model, data, geom.id, probed[model.geom_dataid[geom.id]])]
    if not concave:
        return
    loads = [_resting_on(model, data, geom.id) for geom in concave]
    parts = [_split(draft, geom) for geom in concave]
    model, data = draft.compile()
    draft.pose_at_start(model, data)
    for own_parts, bodies in zip(parts, loads, strict=True):
        _note_drops(draft, model, data, [part.id for part in own_parts], bodies)
    _free_jammed_joints(draft, model, data, {part.id for own_parts in parts for part in own_parts})


def _has_faces(spec: mujoco.MjSpec, geom: mujoco.MjsGeom) -> bool:
    """Whether it is a mesh with faces. Bare vertices, as those of a convex part, mean their hull."""
    mesh = spec.mesh(geom.meshname) if geom.meshname and int(geom.type) == MESH else None
    return mesh is not None and bool(mesh.file or len(mesh.userface))


def _probe(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Probes:
    """Casts a ray into the hull at each point. One that passes right through gives the mesh's size."""
    hull = ConvexHull(hull_vertices(model, model.geom_dataid[geom]), qhull_options="QJ")
    corners = hull.points[hull.simplices]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    faces = np.searchsorted(np.cumsum(areas), (np.arange(PROBES) + 0.5) / PROBES * areas.sum())
    weights = np.random.default_rng(0).dirichlet(np.ones(3), PROBES)
    points = np.einsum("pc,pcx->px", weights, corners[faces])
    normals = hull.equations[faces, :3]
    pose = geom_pose(data, geom)
    size_m = 2 * model.geom_rbound[geom]
    rays = zip(pose.apply(points + normals * size_m), -normals @ pose.rotation.T, strict=True)
    hits_m = np.array([mujoco.mj_rayMesh(model, data, geom, start, direction) for start, direction in rays])
    return Probes(normals, np.where(hits_m < 0, size_m, hits_m - size_m), areas.sum() / PROBES)


def _hides_hollow(model: mujoco.MjModel, data: mujoco.MjData, geom: int, probes: Probes) -> bool:
    hollow = probes.gaps_m > GAP_M
    if loose := _is_loose(model, model.geom_bodyid[geom]):
        on_top = probes.normals @ geom_pose(data, geom).rotation[2] > LEVEL
        hollow &= on_top | (probes.gaps_m > DEEP_GAP_M)
    return bool(hollow.sum() > 1 and hollow.sum() * probes.area_m2 > (MIN_LOOSE_AREA_M2 if loose else MIN_AREA_M2))


def _is_loose(model: mujoco.MjModel, body: int) -> bool:
    """Whether it belongs to a free body that has no other joints."""
    joints = model.jnt_type[model.body_rootid[model.jnt_bodyid] == model.body_rootid[body]]
    return bool(joints.tolist() == [FREE])


def _split(draft: Draft, geom: mujoco.MjsGeom) -> list[mujoco.MjsGeom]:
    spec = draft.spec
    mesh = spec.mesh(geom.meshname)
    if geom.parent.name == "world":  # or each part would be an entity of its own
        geom = _move_to_own_body(spec, geom)
    try:
        return decompose_geom(spec, geom, mesh_surface(mesh))
    except ValueError as error:
        raise InputError(f"the concave mesh {mesh.name!r} {error}", code=Code.SCENE, file=draft.file) from None


def _move_to_own_body(spec: mujoco.MjSpec, geom: mujoco.MjsGeom) -> mujoco.MjsGeom:
    name = geom.name
    body = spec.worldbody.add_body(name=fresh_name(name, {body.name for body in spec.bodies}))
    moved = copy_geom(geom, body=body)
    spec.delete(geom)
    moved.name = name
    return moved


def _distance_m(model: mujoco.MjModel, data: mujoco.MjData, geoms: list[int], body: int, most_m: float) -> float:
    """The distance from these geoms to a loose body."""
    own = [geom for geom in solid_geoms(model) if model.body_rootid[model.geom_bodyid[geom]] == body]
    distances_m = (mujoco.mj_geomDistance(model, data, a, b, most_m, None) for a in geoms for b in own)
    return float(min(distances_m, default=most_m))


def _resting_on(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> list[str]:
    """The free bodies that lie on the hull of a geom."""
    free = set(model.jnt_bodyid[model.jnt_type == FREE].tolist()) - {model.body_rootid[model.geom_bodyid[geom]]}
    above = (body for body in sorted(free) if data.xipos[body, 2] > data.geom_xpos[geom, 2])
    distances_m = {body: _distance_m(model, data, [geom], body, 2 * RESTING_GAP_M) for body in above}
    return [model.body(body).name for body, distance_m in distances_m.items() if abs(distance_m) < RESTING_GAP_M]


def _note_drops(draft: Draft, model: mujoco.MjModel, data: mujoco.MjData, parts: list[int], bodies: list[str]) -> None:
    support = model.body(model.geom_bodyid[parts[0]]).name
    for name in bodies:
        if (gap_m := _distance_m(model, data, parts, model.body(name).id, 1.0)) > RESTING_GAP_M:
            draft.notes.append(
                f"{name!r} lies on the convex hull of {support!r}, {gap_m * 1000:.0f} mm from its surface, "
                "and so falls before the run begins"
            )


def _free_jammed_joints(draft: Draft, model: mujoco.MjModel, data: mujoco.MjData, parts: set[int]) -> None:
    """Excludes contact between links whose convex parts overlap at the start, as a drawer's and its cabinet's may.

    MuJoCo lets a link pass through its parent unless that is fixed. This does the same for a fixed one.
    """
    mujoco.mj_collision(model, data)
    jammed = set()
    for geoms in data.contact.geom[data.contact.dist < -SUNK_M].tolist():
        first, second = sorted(model.geom_bodyid[geoms].tolist())
        if not parts.isdisjoint(geoms) and model.body_rootid[first] == model.body_rootid[second]:
            jammed.add((first, second))
    for first, second in sorted(jammed):
        bodies = [draft.spec.bodies[body] for body in (first, second)]
        for body in bodies:
            body.name = body.name or fresh_name("body", {body.name for body in draft.spec.bodies})
        draft.spec.add_exclude(bodyname1=bodies[0].name, bodyname2=bodies[1].name)
        pair = f"{bodies[0].name!r} and {bodies[1].name!r}"
        draft.unused.append(f"contact between {pair}: their meshes overlap at the start")
