"""Lets the robot touch what is solid, whichever collision masks, explicit pairs and meshes a scene uses."""

import mujoco
import numpy as np

from eisa.scene.concavity import split_concave_meshes
from eisa.scene.draft import Draft
from eisa.scene.entities import FREE
from eisa.scene.solidity import is_solid

DEFAULT_BIT = 1  # of `contype` and `conaffinity`: MuJoCo's default, and so what robots have
TOUCH_BIT = 1 << 30  # in the `conaffinity` of solid geoms that lack the default, and the `contype` of what meets them
SUNK_M = 0.001


def make_touchable(draft: Draft) -> None:
    """Makes each geom that collides with anything one that the robot meets, and meets where it is rendered."""
    mark_solids(draft.spec)
    split_concave_meshes(draft)
    _make_paired_objects_solid(draft)


def mark_solids(spec: mujoco.MjSpec) -> None:
    """Gives `TOUCH_BIT` to each geom that is solid by a pair, or by other masks than the default.

    A loose object whose masks shut the robot out is left as written, and a task that would handle it is refused.
    """
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    shut_out = {
        id(geom): geom
        for body in spec.worldbody.bodies
        if _is_masked_out(body) and paired.isdisjoint(geom.name for geom in body.find_all("geom"))
        for geom in _solid_geoms(body)
    }
    for geom in (geom for geom in spec.geoms if id(geom) not in shut_out):
        if (is_solid(geom) or geom.name in paired) and not geom.contype & geom.conaffinity & DEFAULT_BIT:
            geom.conaffinity |= TOUCH_BIT


def _make_paired_objects_solid(draft: Draft) -> None:
    """Lets a loose object that collides only by its pairs collide with all that is solid, unless it starts sunk.

    It will be carried to things that its pairs do not list.
    """
    masked_out = filter(_is_masked_out, draft.spec.worldbody.bodies)
    paired = [body for body in masked_out if _solid_geoms(body)[0].conaffinity & TOUCH_BIT]
    if not paired:
        return
    masks = [(geom, geom.contype) for body in paired for geom in _solid_geoms(body)]
    for geom, _ in masks:
        geom.contype |= DEFAULT_BIT | TOUCH_BIT
    model, data = draft.compile()
    mujoco.mj_collision(model, data)
    sunk = model.body_rootid[model.geom_bodyid[data.contact.geom[data.contact.dist < -SUNK_M]]]
    for geom, contype in masks:
        if np.isin(model.body_rootid[geom.parent.id], sunk):
            geom.contype = contype


def let_robot_touch(scene: mujoco.MjSpec, robot: mujoco.MjSpec) -> None:
    """Changes the robot's masks so that it meets all that `make_touchable` marked in the scene."""
    if any(geom.conaffinity & TOUCH_BIT for geom in scene.geoms):
        for geom in robot.geoms:
            if (geom.contype | geom.conaffinity) & DEFAULT_BIT:
                geom.contype |= TOUCH_BIT


def _solid_geoms(body: mujoco.MjsBody) -> list[mujoco.MjsGeom]:
    return [geom for geom in body.find_all("geom") if is_solid(geom)]


def _is_masked_out(body: mujoco.MjsBody) -> bool:
    """Whether it is loose and rigid, and passes through geoms with the default masks."""
    geoms = _solid_geoms(body)
    rigid_and_loose = [int(joint.type) for joint in body.find_all("joint")] == [FREE]
    return rigid_and_loose and bool(geoms) and not any((g.contype | g.conaffinity) & DEFAULT_BIT for g in geoms)
