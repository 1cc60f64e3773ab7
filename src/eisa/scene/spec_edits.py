"""Edits of a MuJoCo spec that leave no reference dangling."""

from collections.abc import Collection
from pathlib import Path

import mujoco

from eisa.geometry.transform import Transform
from eisa.scene.arms import joints_of, tendon_joints
from eisa.scene.body_tree import subtree
from eisa.scene.draft import mujoco_error, place
from eisa.scene.entities import fresh_name
from eisa.scene.shapes import body_pose

SKYBOX = int(mujoco.mjtTexture.mjTEXTURE_SKYBOX)
WRENCH_SENSORS = (int(mujoco.mjtSensor.mjSENS_FORCE), int(mujoco.mjtSensor.mjSENS_TORQUE))


def without_visuals(spec: mujoco.MjSpec, file: Path) -> mujoco.MjSpec:
    """A copy with the same physics, and no textures or geoms that are only to be seen."""
    bare = spec.copy()
    try:
        bare.discard_visual()
    except (ValueError, mujoco.FatalError) as error:
        raise mujoco_error(error, file) from None
    return bare


def name_bodies(spec: mujoco.MjSpec, tops: list[mujoco.MjsBody]) -> None:
    """Names each body of these trees, so that it can be found again in a copy."""
    taken = {element.name for element in (*spec.bodies, *spec.geoms, *spec.joints)}
    for body in (part for top in tops for part in subtree(top)):
        if not body.name:
            body.name = fresh_name("body", taken)


def remove_body(spec: mujoco.MjSpec, name: str, kept: Collection[str] = ()) -> None:
    """Removes a body and all below it but those that are `kept`. One from which those hang remains as a bare frame.

    MuJoCo removes the actuators, sensors and constraints that refer to a body, but not what looks at it.
    """
    body = spec.body(name)
    gone = {part.name for part in subtree(body)}
    if not gone.isdisjoint(kept):
        for child in (child for child in body.bodies if child.name not in kept):
            remove_body(spec, child.name, kept)
        _strip(spec, body)
        return
    spec.delete(body)
    for viewer in (*spec.cameras, *spec.lights):
        if viewer.targetbody and viewer.targetbody in gone:
            viewer.targetbody = ""
            viewer.mode = mujoco.mjtCamLight.mjCAMLIGHT_FIXED


def keep_only(scene: mujoco.MjSpec, name: str, pose: Transform, without: Collection[str] = ()) -> mujoco.MjSpec:
    """A copy with only this body's tree, less some bodies, at `pose`. Those above it remain as bare frames."""
    spec = scene.copy()
    own = {body.name for body in subtree(spec.body(name))}
    others = [camera for camera in spec.cameras if camera.parent.name not in own or camera.targetbody]
    for element in (*spec.keys, *others, *spec.lights, *spec.tuples, *spec.texts, *spec.numerics):
        spec.delete(element)
    for branch in filter(spec.body, without):
        spec.delete(spec.body(branch))
    body = spec.body(name)
    while body.name != spec.worldbody.name:
        parent = body.parent
        place(body, pose if body.name == name else Transform.of())
        for sibling in (child for child in parent.bodies if child.name != body.name):
            spec.delete(sibling)
        _strip(spec, parent)
        body = parent
    sensors = [sensor for sensor in spec.sensors if int(sensor.type) not in WRENCH_SENSORS]
    for element in (*sensors, *(texture for texture in spec.textures if int(texture.type) == SKYBOX)):
        spec.delete(element)
    drop_unused_assets(spec)
    return spec


def _strip(spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
    """Removes its own geoms and sites, and the sensors and contact pairs that name them."""
    gone = {element.name for element in (*body.geoms, *body.sites)} - {""}
    sensors = [sensor for sensor in spec.sensors if sensor.objname in gone or sensor.refname in gone]
    pairs = [pair for pair in spec.pairs if pair.geomname1 in gone or pair.geomname2 in gone]
    for element in (*sensors, *pairs, *body.geoms, *body.sites):
        spec.delete(element)


def freeze(spec: mujoco.MjSpec, name: str, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Makes a body's tree rigid in the posture that `data` has, and removes what drove it."""
    bodies = subtree(spec.body(name))
    joints = [joint for body in bodies for joint in body.joints]
    gone = {element.name for element in (*joints, *bodies)}
    tendons = [tendon for tendon in spec.tendons if not gone.isdisjoint(tendon_joints(tendon))]
    actuators = [actuator for actuator in spec.actuators if not gone.isdisjoint(joints_of(spec, actuator))]
    gone |= {element.name for element in (*tendons, *actuators)}
    gone.discard("")
    sensors = [sensor for sensor in spec.sensors if sensor.objname in gone]
    equalities = [equality for equality in spec.equalities if equality.name1 in gone]
    for body in bodies:
        body.gravcomp = 0
        if body.joints:
            compiled = model.body(body.name)
            place(body, body_pose(data, compiled.parentid[0]).inverse() @ body_pose(data, compiled.id))
    for element in (*sensors, *equalities, *actuators, *tendons, *joints):
        spec.delete(element)


def drop_unused_assets(spec: mujoco.MjSpec) -> None:
    """Removes the meshes, materials and textures that nothing uses."""

    def drop(kind: str, used: set[str]) -> None:
        for asset in getattr(spec, kind):
            if _asset_name(asset) not in used:
                spec.delete(asset)

    drop("meshes", {geom.meshname for geom in spec.geoms})
    drop("hfields", {geom.hfieldname for geom in spec.geoms})
    dressed = (*spec.geoms, *spec.sites, *spec.tendons, *spec.meshes, *spec.skins, *spec.flexes)
    drop("materials", {element.material for element in dressed})
    painted = {name for material in spec.materials for name in material.textures if name}
    skies = {_asset_name(texture) for texture in spec.textures if int(texture.type) == SKYBOX}
    drop("textures", painted | skies | {light.texture for light in spec.lights if light.texture})


def _asset_name(asset: mujoco.MjsMesh | mujoco.MjsHField | mujoco.MjsMaterial | mujoco.MjsTexture) -> str:
    return str(asset.name or Path(getattr(asset, "file", "")).stem)
