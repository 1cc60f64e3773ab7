"""Reads an MJCF or URDF file as MuJoCo would, and sets aside what a run has no use for."""

import re
from pathlib import Path

import mujoco

from eisa.documents import read_text
from eisa.isa.errors import Code, InputError
from eisa.meshes import MAX_HULL_VERTICES, load_meshes, resolve_asset
from eisa.scene.draft import Draft, mujoco_error

MAX_BYTES = 16 * 1024 * 1024
COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
# Looked for in the text, since MuJoCo would pass over them and the model would no longer know their lines.
REFUSED = {
    r"""\b(pos|quat|euler|size|fromto|mass|density|friction|xyz|rpy)\s*=\s*["'][^"']*\b(nan|inf)""": (
        "a number is not finite; give its value"
    ),
    r"<mimic\b": "a mimic joint in a scene is not planned for; make it fixed, or let it move by itself",
    r"<xacro:": "this is a xacro template; expand it to URDF first",
}


def read_mjcf(file: Path) -> Draft:
    text = read_text(file, MAX_BYTES)
    _screen(text, file)
    # MuJoCo chooses its parser by the suffix, so any other file is handed over under a name that it knows.
    alias = file.absolute().with_name(file.name + ("" if file.suffix in (".xml", ".urdf") else ".xml"))
    try:
        spec = mujoco.MjSpec.from_file(
            str(alias), include={} if alias.name == file.name else {str(alias): text.encode()}
        )
    except ValueError as error:
        raise mujoco_error(error, file) from None
    if spec.compiler.settotalmass > 0:
        cause = "<compiler settotalmass> would scale the robot's masses too; give each body its mass"
        raise InputError(cause, code=Code.FEATURE, file=file)
    spec.compiler.fusestatic = spec.compiler.discardvisual = False  # they would take entities and robot parts away
    spec.memory = spec.njmax = spec.nconmax = -1  # sized for a world without the robot
    try:
        notes = load_meshes(spec, file.parent)
    except ValueError as error:
        raise InputError(str(error), code=Code.SCENE, file=file) from None
    for mesh in spec.meshes:
        if int(mesh.inertia) != int(mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX):  # or its mass would change too
            mesh.maxhullvert = mesh.maxhullvert if 0 < mesh.maxhullvert < MAX_HULL_VERTICES else MAX_HULL_VERTICES
    return Draft(spec, file, file.stem.strip() or "scene", unused=_set_aside(spec) + notes)


def _screen(text: str, file: Path) -> None:
    bare = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for pattern, cause in REFUSED.items():
        if found := re.search(pattern, bare, re.IGNORECASE):
            raise InputError(cause, code=Code.SCENE, file=file, line=bare.count("\n", 0, found.start()) + 1)


def out_of_package(name: str, file: Path) -> str:
    """A `package://` path, as found in the model's folder or one above it."""
    try:
        return str(resolve_asset(name, file.parent))
    except ValueError:
        return name


def _set_aside(spec: mujoco.MjSpec) -> list[str]:
    """Removes what cannot affect a run, and says what that was. A servo stays, and holds its joint at zero control."""
    idle = [each for each in spec.actuators if int(each.biastype) == int(mujoco.mjtBias.mjBIAS_NONE)]
    kinds = (
        ("keyframe", spec.keys, "a run starts from the poses that the bodies declare"),
        ("sensor", spec.sensors, "nothing reads it"),
        ("actuator", idle, "nothing drives it"),
    )
    unused = []
    for kind, elements, reason in kinds:
        unused += [f"{kind} {each.name or index!r}: {reason}" for index, each in enumerate(elements)]
        for element in elements:
            spec.delete(element)
    stock = mujoco.MjOption()
    for key in ("timestep", "integrator", "solver", "cone", "impratio", "iterations", "disableflags", "enableflags"):
        if getattr(spec.option, key) != getattr(stock, key):
            unused.append(f"option {key}: every run uses the same solver settings")
    return unused
