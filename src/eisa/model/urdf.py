"""Reads a robot's URDF with every link and frame that it has, and with its meshes in memory."""

from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import trimesh

from eisa.scene.mjcf import out_of_package
from eisa.scene.solidity import is_solid

LEAST_MASS_KG, LEAST_INERTIA_KG_M2 = 1e-4, 1e-9  # MuJoCo moves no link without them


def read_urdf(robot: ElementTree.Element, file: Path, *, visuals: bool) -> mujoco.MjSpec:
    """Raises `ValueError`. A visual mesh that is missing costs only looks, so the link is then drawn by its solids."""
    for extension in robot.findall("mujoco"):
        robot.remove(extension)
    options = {"fusestatic": "false", "discardvisual": "false", "balanceinertia": "true", "strippath": "false"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    for limit in robot.findall("joint/limit"):
        if limit.get("lower") == limit.get("upper"):  # a placeholder, about which MuJoCo would warn at each run
            limit.attrib = {key: value for key, value in limit.items() if key not in ("lower", "upper")}
    files: dict[str, Path] = {}
    for link in robot.findall("link"):
        for part in (*link.findall("visual"), *link.findall("collision")):
            mesh, drawn = part.find("geometry/mesh"), part.tag == "visual"
            name = "" if mesh is None else mesh.get("filename", "")
            path = file.parent / out_of_package(name, file).removeprefix("file://")
            if drawn and not (visuals and (mesh is None or path.is_file())):
                link.remove(part)
            elif mesh is not None:
                if not path.is_file():
                    raise ValueError(f"the mesh {name!r} of {link.get('name')!r} is not in or above {file.parent}")
                files[key := f"mesh{len(files)}.stl"] = path  # one each, since a solid's is cut down later
                mesh.set("filename", key)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, "unicode"))
    spec.compiler.boundmass, spec.compiler.boundinertia = LEAST_MASS_KG, LEAST_INERTIA_KG_M2
    for mesh in spec.meshes:
        surface = _surface(files[mesh.file])
        mesh.uservert, mesh.userface = (surface.vertices * mesh.scale).ravel(), surface.faces.ravel()
        mesh.file, mesh.scale, mesh.inertia = "", np.ones(3), mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX
    for body in spec.bodies:
        if not all(map(is_solid, body.geoms)):
            for geom in filter(is_solid, body.geoms):
                geom.group = 3
    return spec


def _surface(file: Path) -> trimesh.Trimesh:
    """Through trimesh, since MuJoCo reads neither Collada nor STL as text."""
    try:
        surface = trimesh.load_mesh(file, skip_materials=True)
    except Exception as error:  # its parsers raise whatever their input leads them to
        raise ValueError(f"the mesh {file} cannot be read ({error}); export it again as STL") from None
    if len(surface.vertices) < 4:
        raise ValueError(f"the mesh {file} is empty; export it again")
    return surface
