"""Edits of a MuJoCo spec that leave no reference dangling."""

from pathlib import Path

import mujoco

from eisa.geometry.transform import Transform
from eisa.scene.arms import joints_of, subtree, wrapped_joints
from eisa.scene.draft import mujoco_error
from eisa.scene.entities import fresh_name

WRENCH_SENSORS = (int(mujoco.mjtSensor.mjSENS_FORCE), int(mujoco.mjtSensor.mjSENS_TORQUE))


def without_visuals(spec: mujoco.MjSpec, file: Path) -> mujoco.MjSpec:
    """A copy with the same physics, and no textures or geoms that are only to be seen."""
    bare = spec.copy()
    try:
        bare.discard_visual()
    except (ValueError, mujoco.FatalError) as error:
        raise mujoco_error(error, file) from None
    return bare


def name_bodies(spec: mujoco.MjSpec) -> None:
    """Names each body that has a joint or is above one, so that it can be found again in a copy."""
    taken = {element.name for element in (*spec.bodies, *spec.geoms, *spec.joints)}
    for body in spec.bodies[1:]:
        if not body.name and any(part.joints for part in subtree(body)):
            body.name = fresh_name("body", taken)


def remove_body(spec: mujoco.MjSpec, name: str) -> None:
    """MuJoCo removes the actuators, sensors and constraints that refer to it, but not what looks at it."""
    gone = {body.name for body in subtree(spec.body(name))}
    spec.delete(spec.body(name))
    for viewer in (*spec.cameras, *spec.lights):
        if viewer.targetbody and viewer.targetbody in gone:
            viewer.targetbody, viewer.mode = "", mujoco.mjtCamLight.mjCAMLIGHT_FIXED


def keep_only(scene: mujoco.MjSpec, name: str, pose: Transform) -> mujoco.MjSpec:
    """A copy that has only this body's tree, at `pose`. The bodies above it remain as bare frames at the origin."""
    spec = scene.copy()
    for element in (*spec.keys, *spec.cameras, *spec.lights, *spec.tuples, *spec.texts, *spec.numerics):
        spec.delete(element)
    body = spec.body(name)
    while body.name != spec.worldbody.name:
        parent = body.parent
        place(body, pose if body.name == name else Transform.of())
        for element in (*(child for child in parent.bodies if child.name != body.name), *parent.geoms, *parent.sites):
            spec.delete(element)
        body = parent
    for sensor in spec.sensors:
        if int(sensor.type) not in WRENCH_SENSORS or not spec.site(sensor.objname):
            spec.delete(sensor)
    geoms = {geom.name for geom in spec.geoms}
    for pair in spec.pairs:
        if not geoms.issuperset((pair.geomname1, pair.geomname2)):
            spec.delete(pair)
    drop_unused_assets(spec)
    return spec


def place(body: mujoco.MjsBody, pose: Transform) -> None:
    """In its parent body's frame, whatever `<frame>` or Euler angles it was written with."""
    if body.frame:
        body.set_frame(body.parent.add_frame())
    body.pos, body.quat = pose.position, pose.quaternion_wxyz
    body.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT


def freeze(spec: mujoco.MjSpec, name: str, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Makes a body's tree rigid in the posture that `data` has, and removes what drove it."""

    def pose_of(body: int) -> Transform:
        return Transform(data.xpos[body], data.xmat[body].reshape(3, 3))

    bodies = subtree(spec.body(name))
    joints = [joint for body in bodies for joint in body.joints]
    gone = {element.name for element in (*joints, *bodies)}
    tendons = [tendon for tendon in spec.tendons if not gone.isdisjoint(wrapped_joints(tendon))]
    actuators = [actuator for actuator in spec.actuators if not gone.isdisjoint(joints_of(spec, actuator))]
    gone |= {element.name for element in (*tendons, *actuators)}
    gone.discard("")
    sensors = [sensor for sensor in spec.sensors if sensor.objname in gone]
    equalities = [equality for equality in spec.equalities if equality.name1 in gone]
    for body in bodies:
        body.gravcomp = 0
        if body.joints:
            compiled = model.body(body.name)
            place(body, pose_of(compiled.parentid[0]).inverse() @ pose_of(compiled.id))
    for element in (*sensors, *equalities, *actuators, *tendons, *joints):
        spec.delete(element)


def drop_unused_assets(spec: mujoco.MjSpec, among: mujoco.MjSpec | None = None) -> None:
    """Removes the meshes, materials and textures that nothing uses. With `among`, only those that it has too."""

    def drop(kind: str, used: set[str]) -> None:
        candidates = {_asset_name(asset) for asset in getattr(among or spec, kind)}
        for asset in getattr(spec, kind):
            if _asset_name(asset) in candidates - used:
                spec.delete(asset)

    drop("meshes", {geom.meshname for geom in spec.geoms})
    drop("hfields", {geom.hfieldname for geom in spec.geoms})
    dressed = (*spec.geoms, *spec.sites, *spec.tendons, *spec.meshes, *spec.skins, *spec.flexes)
    drop("materials", {element.material for element in dressed})
    drop("textures", {name for material in spec.materials for name in material.textures if name})


def _asset_name(asset: mujoco.MjsMesh | mujoco.MjsHField | mujoco.MjsMaterial | mujoco.MjsTexture) -> str:
    return str(asset.name or Path(getattr(asset, "file", "")).stem)
