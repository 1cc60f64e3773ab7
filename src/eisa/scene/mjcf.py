"""Reads an MJCF or URDF file as MuJoCo would, with meshes of any format, and brings it to its start state."""

from contextlib import suppress
from pathlib import Path
from typing import Final, Literal
from xml.etree import ElementTree

import mujoco

from eisa._util.documents import read_text
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.isa.errors import Code, InputError
from eisa.meshes import MAX_HULL_VERTICES, load_meshes
from eisa.meshes.paths import resolve_package_v1
from eisa.meshes.urdf_textures import add_urdf_textures
from eisa.scene.draft import Draft, mujoco_error
from eisa.scene.keyframes import start_from_keyframe
from eisa.scene.robot_extraction import take_robot
from eisa.scene.solidity import hide_solids_behind_visuals
from eisa.scene.unused import set_aside
from eisa.scene.urdf import is_urdf, keeping_visuals
from eisa.scene.xml_checks import MAX_BYTES, check_xml

__all__ = ["BOTH_ARMS", "MAX_BYTES", "RobotRoot", "open_mjcf", "read_mjcf"]
BOTH_ARMS: Final = 2
# The top body of a file's robot, or False if it has none. None finds it, and BOTH_ARMS its partner too.
RobotRoot = str | Literal[False, 2] | None


def read_mjcf(file: Path, loader_version: int = LOADER_VERSION) -> Draft:
    """Reads the file with all its keyframes, actuators and sensors, which `open_mjcf` goes on to deal with."""
    text = read_text(file, MAX_BYTES)
    check_xml(text, file)
    with_visuals = loader_version >= 2 and is_urdf(text)
    spec = _parse(keeping_visuals(text) if with_visuals else text, file)
    if spec.compiler.settotalmass > 0:
        cause = "<compiler settotalmass> would scale the robot's masses too; give each body its mass"
        raise InputError(cause, code=Code.FEATURE, file=file)
    spec.compiler.fusestatic = spec.compiler.discardvisual = False  # they would take entities and robot parts away
    spec.memory = spec.njmax = spec.nconmax = -1  # sized for a world without the robot
    if with_visuals and loader_version >= 3:
        with suppress(ElementTree.ParseError):  # MuJoCo forgives more, and it costs only looks
            add_urdf_textures(spec, ElementTree.fromstring(text), file.parent)
    notes = _load_meshes(spec, file, loader_version, own_materials=with_visuals)
    for mesh in spec.meshes:
        if int(mesh.inertia) != int(mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX):  # or its mass would change too
            mesh.maxhullvert = mesh.maxhullvert if 0 < mesh.maxhullvert < MAX_HULL_VERTICES else MAX_HULL_VERTICES
    if with_visuals:
        hide_solids_behind_visuals(spec)
    return Draft(spec, file, file.stem.strip() or "scene", notes=notes, loader_version=loader_version)


def _parse(text: str, file: Path) -> mujoco.MjSpec:
    # MuJoCo chooses its parser by the suffix, so any other file is handed over under a name that it knows.
    alias = file.absolute().with_name(file.name + ("" if file.suffix in (".xml", ".urdf") else ".xml"))
    try:
        return mujoco.MjSpec.from_file(str(alias), include={str(alias): text.encode()})
    except ValueError as error:
        raise mujoco_error(error, file) from None


def _load_meshes(spec: mujoco.MjSpec, file: Path, loader_version: int, *, own_materials: bool) -> list[str]:
    if loader_version < 2:
        for mesh in spec.meshes:
            mesh.file = resolve_package_v1(mesh.file, file.parent)
        return []
    try:
        return load_meshes(spec, file, own_materials=own_materials, with_mtl=loader_version >= 3)
    except ValueError as error:
        raise InputError(str(error), code=Code.SCENE, file=file) from None


def open_mjcf(
    file: Path, keyframe: str | None = None, robot_root: RobotRoot = None, loader_version: int = LOADER_VERSION
) -> Draft:
    """Reads an MJCF scene as a run takes it: at its start state, and without its robot or anything unused."""
    draft = read_mjcf(file, loader_version)
    start_from_keyframe(draft, keyframe)
    if robot_root is not False and loader_version >= 2:
        draft.robot = take_robot(draft, both=True) if robot_root == BOTH_ARMS else take_robot(draft, robot_root)
    set_aside(draft)
    return draft
