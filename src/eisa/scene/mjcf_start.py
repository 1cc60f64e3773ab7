"""An MJCF scene as a run takes it: at its start state, and without its robot or anything unused."""

from pathlib import Path
from typing import Literal

from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.scene.draft import Draft
from eisa.scene.keyframes import start_from_keyframe
from eisa.scene.mjcf import read_mjcf
from eisa.scene.own_robot import take_robot
from eisa.scene.unused import set_aside

RobotRoot = str | Literal[False] | None  # the top body of a file's robot, False if it has none, or None to find out


def open_mjcf(
    file: Path, keyframe: str | None = None, robot_root: RobotRoot = None, loader_version: int = LOADER_VERSION
) -> Draft:
    draft = read_mjcf(file, loader_version)
    start_from_keyframe(draft, keyframe)
    if robot_root is not False and loader_version >= 2:
        draft.robot = take_robot(draft, robot_root)
    set_aside(draft)
    return draft
