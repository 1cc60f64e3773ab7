"""The color cameras that a dataset or a policy asks for."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from eisa._util.documents import Document, read_document
from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.isa.base import Id, Integer, Model, Point, suggest
from eisa.isa.errors import Code, InputError
from eisa.model import Assembly
from eisa.robots.description import FullAngle

IMAGES = "observation.images."
SCENE = "scene"
WRIST = "wrist"
Pixels = Annotated[Integer, Field(ge=32, le=4096, multiple_of=2)]  # a video's color is kept for pairs of pixels


class CameraConfig(Model):
    """A color camera in `frame`: `base`, `world`, or an arm's tool. `scene` and `wrist` have a default pose."""

    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]{1,64}$")]
    pixels: tuple[Pixels, Pixels] = (320, 240)
    frame: Id = "base"
    position_m: Point | None = None
    look_at_m: Point | None = None
    vertical_fov_rad: FullAngle | None = None

    @model_validator(mode="after")
    def _posed(self) -> Self:
        if (self.position_m is None) != (self.look_at_m is None) or (self.position_m or 0) == self.look_at_m:
            raise ValueError("give both position_m and look_at_m, as two different points")
        if self.position_m is None and self.name not in (SCENE, WRIST):
            raise ValueError(f"only {SCENE} and {WRIST} have a pose of their own; give {self.name!r} one, in a file")
        return self

    @property
    def key(self) -> str:
        """Its feature's name in a dataset or an observation."""
        return IMAGES + self.name

    def pose(self, up: Array = UP) -> Transform:
        """Its pose in its frame, by MuJoCo's convention: it looks along -z, and y is up."""
        position = np.array(self.position_m, float)
        back = (back := position - np.array(self.look_at_m, float)) / norm(back)
        right = right if norm(right := cross(up, back)) > 1e-6 else np.array([0.0, -1.0, 0.0])
        right = right / norm(right)
        return Transform(position, np.column_stack([right, cross(back, right), back]))


class _CameraFile(Model):
    cameras: Annotated[tuple[CameraConfig, ...], Field(max_length=16)]


CameraSource = str | os.PathLike[str] | dict[str, object] | CameraConfig


def parse_cameras(sources: CameraSource | Iterable[CameraSource]) -> tuple[CameraConfig, ...]:
    """Parses cameras: a `CameraConfig`, its dict, `scene` or `wrist` with an optional `:WxH`, or a `cameras` file."""
    cameras = list[CameraConfig]()
    for source in [sources] if isinstance(sources, str | os.PathLike | dict | CameraConfig) else sources:
        if isinstance(source, str) and (named := re.fullmatch(r"(\w+)(?::(\d{1,9})[xX](\d{1,9}))?", source)):
            source = {"name": named[1], **({"pixels": [int(named[2]), int(named[3])]} if named[2] else {})}
        if isinstance(source, CameraConfig | dict):
            cameras.append(source if isinstance(source, CameraConfig) else Document(source).parse(CameraConfig))
        elif Path(source).suffix:
            cameras += read_document(Path(source)).parse(_CameraFile).cameras
        else:
            raise InputError(
                f"a camera is scene, wrist, one of those with a size as in wrist:640x480, or a file, not {source!r}"
            )
    names = [camera.name for camera in cameras]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two cameras are called {twice[0]!r}; keep one")
    return tuple(cameras)


def aimed(cameras: Iterable[CameraConfig], assembly: Assembly) -> Iterator[CameraConfig]:
    """The cameras, each with its pose and field of view. With two arms, `wrist` is a camera on each."""
    frames = ["base", "world", *assembly.robot.hands]
    for camera in cameras:
        if camera.frame not in frames:
            cause = f"the camera {camera.name!r} has no frame {camera.frame!r}; {suggest(camera.frame, frames)}"
            raise InputError(cause, code=Code.UNKNOWN_NAME)
        poses = [{}] if camera.position_m else [_overview(assembly)] if camera.name == SCENE else _wrists(assembly)
        for pose in poses:
            fov_rad = camera.vertical_fov_rad or (1.2 if camera.name == WRIST else 0.85)
            yield CameraConfig.model_validate({**dict(camera), "vertical_fov_rad": fov_rad, **pose})


def _overview(assembly: Assembly) -> dict[str, object]:
    """The `scene` camera's pose: across the work from the robot, between two arms, or over a mobile shoulder."""
    body = assembly.robot.body
    to_base = assembly.mount.inverse()
    work = np.array(body.workspace_center_m)
    roots = to_base.apply(np.array([assembly.model.body_pos[limb.root] for limb in assembly.limbs.values()]))
    if len(roots) > 1:
        offset = 0.8 * cross(apart := roots[1] - roots[0], UP) / max(norm(apart), 1e-6) + 0.55 * UP
    elif body.base:
        ahead = work * (1, 1, 0) / max(norm(work[:2]), 1e-6)
        offset = -1.2 * ahead + 0.9 * cross(ahead, UP) + 1.0 * UP
    else:
        offset = np.array([1.2, 0.5, 0.95]) * min(max(norm(work), 0.35), 0.6)
    return {"position_m": (work + offset).tolist(), "look_at_m": (work + 0.08 * UP).tolist()}


def _wrists(assembly: Assembly) -> list[dict[str, object]]:
    """The `wrist` cameras' poses: beside each palm, and turned toward the fingers."""
    robot = assembly.robot
    found = list[dict[str, object]]()
    for resource, hand in robot.manipulators.items():
        alias = min((name for name, own in robot.hands.items() if own == resource), key=len)
        position = [0.07, 0, -hand.gripper.finger_length_m - 0.04]
        name = f"{WRIST}_{alias}" if len(robot.manipulators) > 1 else WRIST
        found.append({"name": name, "frame": resource, "position_m": position, "look_at_m": [0, 0, 0.07]})
    return found
