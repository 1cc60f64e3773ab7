"""Reads the MJCF or URDF files of a robot, and joins them."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco

from eisa.model.physics import set_physics
from eisa.model.urdf import read_urdf
from eisa.scene.mjcf import MAX_BYTES
from eisa.scene.solidity import is_solid


def read_model(file: Path, *, visuals: bool) -> tuple[mujoco.MjSpec, bool]:
    """The model without what only its own scene needs, and whether it was a URDF. Raises `ValueError`.

    Visual meshes are nearly all of a model's size and compile time, so they are kept only for drawing.
    """
    try:
        if (size := file.stat().st_size) > MAX_BYTES:
            raise ValueError(f"it has {size >> 20} MiB, over the limit of {MAX_BYTES >> 20}")
        root = ElementTree.parse(file).getroot()
    except (OSError, ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"{file}: {getattr(error, 'strerror', error)}") from None
    if any("xacro" in str(each.tag) for each in root.iter()):
        raise ValueError("this is a xacro template; expand it to URDF first")
    imported = root.tag == "robot"
    spec = read_urdf(root, file, visuals=visuals) if imported else mujoco.MjSpec.from_file(str(file))
    for element in (*spec.keys, *spec.lights, *spec.sensors, *spec.worldbody.geoms):
        spec.delete(element)
    if not visuals:
        for geom in spec.geoms:
            if not is_solid(geom) and geom.parent.explicitinertial:
                spec.delete(geom)
        used = {geom.meshname for geom in spec.geoms}
        for mesh in spec.meshes:
            if (mesh.name or Path(mesh.file).stem) not in used:
                spec.delete(mesh)
    for index, body in enumerate(spec.bodies[1:]):
        body.name = body.name or f"body_{index}"
    return spec, imported


def attach(parent: mujoco.MjSpec, child: mujoco.MjSpec, prefix: str, **where: Any) -> None:
    """Gives both our solver options, since MuJoCo warns where they differ."""
    set_physics(parent)
    set_physics(child)
    parent.attach(child, prefix=prefix, **where)
