"""Which bodies and geoms are entities, and what a compiled model says about each."""

from collections.abc import Container
from itertools import count

import mujoco
import numpy as np

from eisa.geometry.transform import Transform
from eisa.isa.world import EntityInfo, Manifest
from eisa.scene.body_tree import rigid_group
from eisa.scene.colors import colors_of
from eisa.scene.mechanisms import describe_mechanism, with_latches
from eisa.scene.parts import named_parts
from eisa.scene.people import people_of
from eisa.scene.regions import find_regions
from eisa.scene.shapes import MESH, PLANE, body_pose, geom_pose, shape_of
from eisa.scene.solidity import is_solid, solid_geoms

ROBOT_PREFIX = "robot/"
GROUND = "ground"
FREE = int(mujoco.mjtJoint.mjJNT_FREE)
MOST_LABELED_GEOMS = 3


def fresh_name(stem: str, taken: set[str]) -> str:
    """`stem`, or else `stem_2` and so on. Adds it to `taken`."""
    name = stem if stem not in taken else next(f"{stem}_{n}" for n in count(2) if f"{stem}_{n}" not in taken)
    taken.add(name)
    return name


def name_entities(spec: mujoco.MjSpec) -> None:
    """Names all that needs a name, so that every solid geom has an owner and every mechanism's joint can be read."""
    bodies = {body.name for body in spec.bodies if body.name}
    taken = bodies | {each.name for each in (*spec.geoms, *spec.joints)}
    for geom in filter(is_solid, spec.worldbody.geoms):
        if not geom.name:
            geom.name = fresh_name(GROUND if int(geom.type) == PLANE else "geom", taken)
        elif geom.name in bodies:  # MuJoCo lets a geom share a body's name, and entities may not
            old = geom.name
            geom.name = fresh_name(f"{geom.name}_geom", taken)
            for pair in spec.pairs:
                names = (pair.geomname1, pair.geomname2)
                pair.geomname1, pair.geomname2 = (geom.name if name == old else name for name in names)
    pending = [(body, False) for body in spec.worldbody.bodies]
    for body, owned in pending:
        if not body.name and (body.joints or (not owned and any(map(is_solid, body.geoms)))):
            body.name = fresh_name("body", taken)
        for joint in body.joints:
            if not joint.name and int(joint.type) != FREE:
                joint.name = fresh_name(f"{body.name}_joint", taken)
        pending += [(child, owned or bool(body.name)) for child in body.bodies]


def owner_of_geoms(model: mujoco.MjModel, manifest: Manifest) -> list[str | None]:
    """Each geom's entity. The robot's geoms have none, nor has decoration that is part of no entity."""
    return _geom_owners(model, _body_owners(model, manifest.by_id), manifest.by_id)


def _body_owners(model: mujoco.MjModel, ids: Container[str]) -> list[str | None]:
    owners: list[str | None] = [None]
    for body in range(1, model.nbody):  # parents come first
        name = model.body(body).name
        inherited = None if name.startswith(ROBOT_PREFIX) else owners[model.body_parentid[body]]
        owners.append(name if name in ids else inherited)
    return owners


def _geom_owners(model: mujoco.MjModel, body_owners: list[str | None], ids: Container[str]) -> list[str | None]:
    owners = [body_owners[body] for body in model.geom_bodyid]
    for geom in solid_geoms(model):
        if not model.geom_bodyid[geom] and (name := model.geom(geom).name) in ids:
            owners[geom] = name
    return owners


def describe(scene_id: str, model: mujoco.MjModel, data: mujoco.MjData) -> Manifest:
    """The manifest of a model that holds no robot: the world's own geoms, then the bodies, parents first."""
    solid = solid_geoms(model)
    named = {name: body for body in range(1, model.nbody) if (name := model.body(body).name)}
    owners = _body_owners(model, named)
    entities = [_world_geom(model, geom) for geom in solid if not model.geom_bodyid[geom]]
    people = people_of(model)
    for body in named.values():
        members = rigid_group(model, body)
        entities.append(_body(model, data, members, owners[model.body_parentid[body]], body in people))
    entities = with_latches(model, data, entities)
    manifest = Manifest(scene_id=scene_id, entities=entities)
    return Manifest(scene_id=scene_id, entities=entities, regions=find_regions(model, data, manifest, owners))


def _labels(model: mujoco.MjModel, members: list[int], geoms: list[int]) -> list[str]:
    """The names of what a body is made of, the most telling first: its largest meshes, then its parts and geoms."""
    geoms = sorted(geoms, key=lambda geom: -model.geom_rbound[geom])[:MOST_LABELED_GEOMS]
    meshes = [model.mesh(model.geom_dataid[geom]).name for geom in geoms if model.geom_type[geom] == MESH]
    parts = [model.body(body).name for body in members[1:]]
    materials = [model.mat(model.geom_matid[geom]).name for geom in geoms if model.geom_matid[geom] >= 0]
    names = [*meshes, *parts, *(model.geom(geom).name for geom in geoms), *materials]
    return [name for name in dict.fromkeys(names) if name]


def _world_geom(model: mujoco.MjModel, geom: int) -> EntityInfo:
    return EntityInfo(
        id=model.geom(geom).name,
        mobility="fixed",
        shapes=[shape_of(model, geom, Transform.of())],
        friction=float(model.geom_friction[geom, 0]),
        **colors_of(model, [geom])._asdict(),
    )


def _body(
    model: mujoco.MjModel, data: mujoco.MjData, members: list[int], parent: str | None, person: bool
) -> EntityInfo:
    body = members[0]
    to_frame = body_pose(data, body).inverse()
    geoms = [geom for member in members for geom in np.flatnonzero(model.geom_bodyid == member).tolist()]
    solid = [geom for geom in geoms if model.geom_contype[geom] or model.geom_conaffinity[geom]]
    joints = np.flatnonzero(model.jnt_bodyid == body).tolist()
    free = any(model.jnt_type[joint] == FREE for joint in joints)
    shapes = {geom: shape_of(model, geom, to_frame @ geom_pose(data, geom)) for geom in solid}
    masses = model.body_mass[members]
    mass = float(masses.sum())
    return EntityInfo(
        id=model.body(body).name,
        mobility="movable" if free else "mechanism" if joints else "fixed",
        parent=parent,
        shapes=list(shapes.values()),
        mass_kg=mass,
        center_of_mass_m=to_frame.apply(masses @ data.xipos[members] / mass).tolist() if mass else (0, 0, 0),
        friction=min(model.geom_friction[solid, 0].tolist(), default=1),
        labels=_labels(model, members, geoms),
        parts=named_parts(model, data, members, solid) if free else (),
        **colors_of(model, geoms)._asdict(),
        **(describe_mechanism(model, data, members, shapes) if joints and not free else {}),
        person=person,
    )
