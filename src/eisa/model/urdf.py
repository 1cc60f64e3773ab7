"""Reads a robot's URDF with every link and frame that it has."""

import math
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from eisa.meshes import mesh_surface, resolve_asset
from eisa.meshes.urdf_textures import add_urdf_textures
from eisa.model.joints import add_lock
from eisa.scene.solidity import hide_solids_behind_visuals, is_solid

LEAST_MASS_KG = 1e-4
LEAST_INERTIA_KG_M2 = 1e-9  # MuJoCo moves no link without them


def read_urdf(robot: ElementTree.Element, file: Path) -> tuple[mujoco.MjSpec, dict[str, float]]:
    """The model, whose meshes have yet to be read, and each joint's speed limit. Raises `ValueError`."""
    for extension in robot.findall("mujoco"):
        robot.remove(extension)
    options = {"fusestatic": "false", "discardvisual": "false", "balanceinertia": "true", "strippath": "false"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    joints = {joint.get("name", ""): joint for joint in robot.findall("joint") if joint.get("type") != "fixed"}
    locks = {name: _settle_range(joint) for name, joint in joints.items()}
    files = _mesh_files(robot, file)
    for inertia in robot.findall("link/inertial/inertia"):
        _make_positive(inertia)

    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, "unicode"))
    spec.compiler.boundmass = LEAST_MASS_KG
    spec.compiler.boundinertia = LEAST_INERTIA_KG_M2
    for mesh in spec.meshes:
        mesh.file = str(files[mesh.file])
    add_urdf_textures(spec, robot, file.parent)
    for name, position in locks.items():
        if position is not None:
            add_lock(spec, name, position)
    limits = {name: joint.find("limit") for name, joint in joints.items()}
    return spec, {name: float(limit.get("velocity", 0)) for name, limit in limits.items() if limit is not None}


def hold_solids_in_memory(spec: mujoco.MjSpec) -> None:
    """Loads the solid meshes, so that they can be cut down, and hides them on links that have visuals."""
    hide_solids_behind_visuals(spec)
    for geom in filter(is_solid, spec.geoms):
        if geom.meshname:
            mesh = spec.mesh(geom.meshname)
            surface = mesh_surface(mesh)
            mesh.uservert = (surface.vertices * mesh.scale).ravel()
            mesh.userface = surface.faces.ravel()
            mesh.file = ""
            mesh.scale = np.ones(3)
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX


def _settle_range(joint: ElementTree.Element) -> float | None:
    """Narrows a joint's limits to its `safety_controller`'s. Returns where it is locked, if they leave it no travel."""
    limit = joint.find("limit")
    soft = joint.find("safety_controller")
    if limit is None:
        return None
    lower, upper = (float(limit.attrib.pop(key, 0)) for key in ("lower", "upper"))
    # CAD exporters write zero for all that the designer left blank.
    blank = not any((lower, upper, float(limit.get("effort", 0)), float(limit.get("velocity", 0))))
    if blank or joint.get("type") not in ("revolute", "prismatic"):
        return None
    if lower == upper:
        return lower if joint.find("mimic") is None else None
    if soft is not None:
        soft_lower = float(soft.get("soft_lower_limit", -math.inf))
        soft_upper = float(soft.get("soft_upper_limit", math.inf))
        if soft_lower != soft_upper:  # both zero is a blank too
            lower = max(lower, soft_lower)
            upper = min(upper, soft_upper)
    if lower >= upper:
        raise ValueError(f"the limits of {joint.get('name')!r} leave it no range: from {lower:g} to {upper:g}")
    limit.attrib |= {"lower": repr(lower), "upper": repr(upper)}
    return None


def _make_positive(inertia: ElementTree.Element) -> None:
    """Mends an inertia that no body can have, which ROS allows. It keeps the moments about the frame's axes."""
    matrix = [[float(inertia.get("i" + "".join(sorted(row + column)), 0)) for column in "xyz"] for row in "xyz"]
    if np.linalg.eigvalsh(matrix)[0] <= 0 and np.any(matrix):
        moments = np.maximum(np.abs(np.diag(matrix)), LEAST_INERTIA_KG_M2).tolist()
        inertia.attrib = dict(
            zip(("ixx", "iyy", "izz", "ixy", "ixz", "iyz"), map(repr, [*moments, 0, 0, 0]), strict=True)
        )


def _mesh_files(robot: ElementTree.Element, file: Path) -> dict[str, Path]:
    """Gives each use of a mesh a name of its own, since a solid's is cut down later, and returns their files.

    A visual mesh that is missing costs only looks, so the link is then drawn by its solids.
    """
    files: dict[str, Path] = {}
    for link in robot.findall("link"):
        for part in (*link.findall("visual"), *link.findall("collision")):
            if (mesh := part.find("geometry/mesh")) is None:
                continue
            name = mesh.get("filename", "")
            try:
                files[key := f"mesh{len(files)}.stl"] = resolve_asset(name, file.parent)
                mesh.set("filename", key)
            except ValueError as error:
                if part.tag == "collision":
                    raise ValueError(f"the mesh {name!r} of {link.get('name')!r} {error}") from None
                link.remove(part)
    return files
