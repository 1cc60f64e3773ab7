"""Reads a model file as MuJoCo would, and sets aside what a run has no use for."""

from pathlib import Path

import mujoco

from eisa.documents import read_text
from eisa.isa.errors import Code, InputError
from eisa.scene.draft import Draft, mujoco_error

MAX_BYTES = 16 * 1024 * 1024


def read_mjcf(file: Path) -> Draft:
    read_text(file, MAX_BYTES)
    try:
        spec = mujoco.MjSpec.from_file(str(file.absolute()))
    except ValueError as error:
        raise mujoco_error(error, file) from None
    if spec.compiler.settotalmass > 0:
        cause = "<compiler settotalmass> would scale the robot's masses too; give each body its mass"
        raise InputError(cause, code=Code.FEATURE, file=file)
    return Draft(spec, file, file.stem.strip() or "scene", unused=set_aside(spec))


def set_aside(spec: mujoco.MjSpec) -> list[str]:
    """Removes what cannot affect a run, and says what that was. A servo stays, and holds its joint at zero control."""
    spec.compiler.fusestatic = spec.compiler.discardvisual = False  # they would take entities and robot parts away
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
    return unused
