"""Reads the MJCF or URDF files of a robot, and joins them."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco

from eisa.meshes import COLLISION_GROUP, load_meshes
from eisa.model.physics import set_physics
from eisa.model.urdf import hold_solids_in_memory, read_urdf
from eisa.robots.description import ModelFile
from eisa.scene.mjcf import MAX_BYTES
from eisa.scene.solidity import is_solid


@dataclass(frozen=True)
class ParsedModel:
    """A model whose meshes have yet to be read. `speed_limits` are by joint, and only a URDF states them."""

    spec: mujoco.MjSpec
    file: Path
    is_urdf: bool
    has_force_sensor: bool
    speed_limits: dict[str, float]


def parse_model(source: ModelFile, folder: Path) -> ParsedModel:
    """The model without what only its own scene needs. Raises `ValueError`."""
    file = source.locate(folder)
    root = read_xml(file)
    is_urdf = root.tag == "robot"
    spec, speed_limits = read_urdf(root, file) if is_urdf else (_read_mjcf(root, file), {})
    has_force_sensor = any(sensor.type == mujoco.mjtSensor.mjSENS_FORCE for sensor in spec.sensors)
    for element in (*spec.keys, *spec.lights, *spec.sensors, *spec.worldbody.geoms):
        spec.delete(element)
    for kind, elements in (("body", spec.bodies[1:]), ("joint", spec.joints), ("actuator", spec.actuators)):
        for index, element in enumerate(elements):
            element.name = element.name or f"{kind}_{index}"
    _reset_options(spec)
    if source.radians:
        spec.compiler.degree = False
    if source.root:
        _keep_only(spec, source.root)
    return ParsedModel(spec, file, is_urdf, has_force_sensor, speed_limits)


def load_geometry(model: ParsedModel, *, visuals: bool, solid_visuals: Container[str] = ()) -> None:
    """Reads the meshes. The links in `solid_visuals` collide by their visual shapes. Raises `ValueError`.

    Visual meshes are nearly all of a model's size and compile time, so they are kept only for drawing.
    """
    spec = model.spec
    for geom in spec.geoms:
        if is_solid(geom):
            if not (geom.contype | geom.conaffinity) & 1:  # masks for its own scene would let it pass through any other
                geom.contype |= 1
        elif geom.parent.name in solid_visuals:
            geom.contype = geom.conaffinity = 1
        elif not visuals and (model.is_urdf or geom.parent.explicitinertial):
            spec.delete(geom)
    if visuals:
        _hide_aids(spec)
    used = {geom.meshname for geom in spec.geoms}
    for mesh in spec.meshes:
        if (mesh.name or Path(mesh.file).stem) not in used:
            spec.delete(mesh)
    load_meshes(spec, model.file, own_materials=model.is_urdf, with_mtl=visuals)
    if model.is_urdf:
        hold_solids_in_memory(spec)


def attach(parent: mujoco.MjSpec, child: mujoco.MjSpec, prefix: str, **where: Any) -> None:
    """Attaches one model to another. Both get our solver options, since MuJoCo warns where they differ."""
    set_physics(parent)
    set_physics(child)
    parent.attach(child, prefix=prefix, **where)


def read_xml(file: Path) -> ElementTree.Element:
    """Parses a model's file. Raises `ValueError` if it is unreadable, too large, or no whole model."""
    try:
        if (size := file.stat().st_size) > MAX_BYTES:
            raise ValueError(f"it has {size >> 20} MiB, over the limit of {MAX_BYTES >> 20}")
        root = ElementTree.parse(file).getroot()
    except (OSError, ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"{file}: {getattr(error, 'strerror', error)}") from None
    if any("xacro" in str(each.tag) for each in root.iter()):
        raise ValueError("this is a xacro template; expand it to URDF first")
    if root.tag == "mujocoinclude":
        raise ValueError("this is a part of a model; give a file that includes it")
    return root


def _read_mjcf(root: ElementTree.Element, file: Path) -> mujoco.MjSpec:
    """Passes over two slips that tools which merge MJCF files forgive, and that change nothing of the robot.

    Of two assets with one name the first counts, and a `<default>` has no attribute but its class.
    """
    seen = set()
    mended = False
    for assets in root.iter("asset"):
        for asset in list(assets):
            key = asset.tag, asset.get("name")
            if asset.get("name") and key in seen:
                assets.remove(asset)
                mended = True
            seen.add(key)
    for default in root.iter("default"):
        for attribute in default.attrib.keys() - {"class"}:
            del default.attrib[attribute]
            mended = True
    path = str(file.absolute())
    return mujoco.MjSpec.from_file(path, include={path: ElementTree.tostring(root)} if mended else {})


def _reset_options(spec: mujoco.MjSpec) -> None:
    """Resets gravity, the air and the solver, which are the scene's to set."""
    default = mujoco.MjSpec()
    for name, member in vars(type(spec.option)).items():
        if isinstance(member, property) and member.fset:
            setattr(spec.option, name, getattr(default.option, name))


def _hide_aids(spec: mujoco.MjSpec) -> None:
    """Hides markers, its own sky, and the collision shapes of links that have visual meshes in another group."""
    for site in spec.sites:
        site.group = max(site.group, COLLISION_GROUP)
    for texture in spec.textures:
        if texture.type == mujoco.mjtTexture.mjTEXTURE_SKYBOX:
            spec.delete(texture)
    for body in spec.bodies:
        drawn = {geom.group for geom in body.geoms if geom.meshname and not is_solid(geom)}
        for geom in filter(is_solid, body.geoms):
            if drawn and geom.group not in drawn:
                geom.group = max(geom.group, COLLISION_GROUP)


def _keep_only(spec: mujoco.MjSpec, root: str) -> None:
    """Deletes the other top bodies, and with them whatever refers to them, such as a weld to a mocap target."""
    names = [body.name for body in spec.worldbody.bodies]
    if root not in names:
        raise ValueError(f"the root {root!r} is no child of the world; those are {', '.join(names)}")
    for name in names:
        if name != root:
            spec.delete(spec.body(name))
