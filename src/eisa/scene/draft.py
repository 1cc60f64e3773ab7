"""A scene as a reader leaves it, and MuJoCo's complaints about it as input errors."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import mujoco

from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, InputError
from eisa.scene.own_robot import OwnRobot

LINE = re.compile(r",? line (\d+)|Line number=(\d+)")
BROKEN_XML = re.compile(r"Error=XML_(?:ERROR_)?(\w+)")


def mujoco_error(error: Exception, file: Path) -> InputError:
    """An error of MuJoCo's as an input error, with its line if it names one."""
    text = "; ".join(part.strip(" .") for part in str(error).splitlines() if part.strip())
    found = LINE.search(text)
    cause = LINE.sub("", re.sub(r"^((XML )?Error: |ParseXML: )+", "", text))
    if broken := BROKEN_XML.search(text):
        cause = f"is not well-formed XML: {broken[1].replace('_', ' ').lower()}"
    return InputError(cause, code=Code.SCENE, file=file, line=int(found[1] or found[2]) or None if found else None)


def compile_spec(spec: mujoco.MjSpec, file: Path) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Compiles a spec into a model and its bodies' declared poses. Raises `InputError`."""
    try:
        model = spec.compile()
        data = mujoco.MjData(model)
    except (ValueError, mujoco.FatalError) as error:
        raise mujoco_error(error, file) from None
    mujoco.mj_kinematics(model, data)
    return model, data


def place(body: mujoco.MjsBody, pose: Transform) -> None:
    """Sets a body's pose in its parent's frame, whatever `<frame>` or Euler angles it was written with."""
    if body.frame:
        body.set_frame(body.parent.add_frame())
    body.pos = pose.position
    body.quat = pose.quaternion_wxyz
    body.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT


@dataclass
class Draft:
    """A scene being loaded. `notes` tell the user how the file was taken. `controls` are its start keyframe's."""

    spec: mujoco.MjSpec
    file: Path
    scene_id: str
    unused: list[str] = field(default_factory=list)
    joint_positions: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    controls: dict[str, float] = field(default_factory=dict)
    mount: Transform | None = None
    work_area: Transform | None = None
    robot: OwnRobot | None = None  # the one that was taken out of the spec
    loader_version: int = LOADER_VERSION

    def copy(self) -> "Draft":
        """A copy whose spec, notes and joint positions can be changed."""
        positions = dict(self.joint_positions)
        return replace(
            self, spec=self.spec.copy(), unused=[*self.unused], notes=[*self.notes], joint_positions=positions
        )

    def compile(self) -> tuple[mujoco.MjModel, mujoco.MjData]:
        """Compiles its spec. Raises `InputError`."""
        return compile_spec(self.spec, self.file)

    def pose_at_start(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """Puts each joint of its compiled model at its start position, and updates the bodies' poses."""
        for name, position in self.joint_positions.items():
            data.joint(name).qpos = position
        mujoco.mj_kinematics(model, data)

    def move(self, poses: Mapping[str, Transform]) -> None:
        """Gives bodies a new start in their parent bodies' frames."""
        for name, pose in poses.items():
            place(self.spec.body(name), pose)

    def announce_notes(self) -> None:
        """Logs each note as a warning."""
        for note in self.notes:
            _announce(self.file, note)


@lru_cache(maxsize=1024)
def _announce(file: Path, note: str) -> None:
    """Logs a note once in a process, though a scene is loaded for each episode."""
    logging.getLogger("eisa.scene").warning("%s: %s", file.name, note)
