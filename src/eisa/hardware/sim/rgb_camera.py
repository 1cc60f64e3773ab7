"""The cameras that a dataset or a policy asks for."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

import mujoco
import numpy as np
from pydantic import Field, StringConstraints, model_validator

from eisa._util.documents import Document, read_document
from eisa.geometry.transform import UP, Transform, cross, norm
from eisa.isa.base import Id, Integer, Model, Point
from eisa.isa.errors import InputError
from eisa.model import Assembly
from eisa.model.camera_mount import camera_pose, steady_base
from eisa.robots.description import FullAngle

IMAGES = "observation.images."
SCENE = "scene"
WRIST = "wrist"
FILE_SUFFIXES = (".yaml", ".yml", ".json")
Pixels = Annotated[Integer, Field(ge=32, le=4096, multiple_of=2)]  # a video's color is kept for pairs of pixels
Modality = Literal["rgb", "depth", "segmentation"]
OUTWARD = np.array([1.0, 0.0, 0.0])  # up, for a camera on a hand


class CameraConfig(Model):
    """A camera in `frame`: `base`, `world`, an arm's tool, or one of a mobile base's own cameras.

    With no pose, it is the model's own camera of that name, or else the default `scene` or `wrist`. Once aimed, it has
    a pose or that `model_camera`. `NAME_depth` and `NAME_segmentation`, with that `modality`, are where `NAME` is.
    """

    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]{1,64}$")]
    pixels: tuple[Pixels, Pixels] = (320, 240)
    frame: Id = "base"
    position_m: Point | None = None
    look_at_m: Point | None = None
    up: Point | None = None  # in its frame; by default z, or x on a hand
    vertical_fov_rad: FullAngle | None = None
    modality: Modality = "rgb"
    model_camera: str | None = None

    @model_validator(mode="after")
    def _posed(self) -> Self:
        if (self.position_m is None) != (self.look_at_m is None) or (self.position_m or 0) == self.look_at_m:
            raise ValueError("give both position_m and look_at_m, as two different points")
        if self.position_m and self.model_camera:
            raise ValueError("give either a pose or a model_camera")
        return self

    @property
    def key(self) -> str:
        """Its feature's name in a dataset or an observation."""
        return IMAGES + self.name

    @property
    def viewpoint(self) -> str:
        """The name that it shares with the other modalities of the same view."""
        return self.name if self.modality == "rgb" else self.name.removesuffix(f"_{self.modality}")

    @property
    def is_placed(self) -> bool:
        """Whether it says where it is."""
        return bool(self.position_m or self.model_camera)

    @property
    def shape(self) -> tuple[int, int, int]:
        """Its picture's rows, columns and channels."""
        return self.pixels[1], self.pixels[0], 1 if self.modality == "depth" else 3

    @lru_cache(maxsize=64)  # noqa: B019 (it is small, and needed for each picture)
    def pose(self, *, on_a_hand: bool = False) -> Transform:
        """Its pose in its frame, by MuJoCo's convention: it looks along -z, and y is up."""
        up = np.array(self.up, float) if self.up else OUTWARD if on_a_hand else UP
        position = np.array(self.position_m, float)
        back = (back := position - np.array(self.look_at_m, float)) / norm(back)
        right = right if norm(right := cross(up, back)) > 1e-6 else np.array([0.0, -1.0, 0.0])
        right = right / norm(right)
        return Transform(position, np.column_stack([right, cross(back, right), back]))


class _CameraFile(Model):
    cameras: Annotated[tuple[CameraConfig, ...], Field(max_length=16)]


CameraSource = str | os.PathLike[str] | dict[str, object] | CameraConfig


def parse_cameras(sources: CameraSource | Iterable[CameraSource]) -> tuple[CameraConfig, ...]:
    """Parses cameras: a `CameraConfig`, its dict, a name with an optional `:WxH`, or a `cameras` file."""
    cameras = list[CameraConfig]()
    for source in [sources] if isinstance(sources, str | os.PathLike | dict | CameraConfig) else sources:
        if isinstance(source, CameraConfig | dict):
            cameras.append(source if isinstance(source, CameraConfig) else Document(source).parse(CameraConfig))
        elif _is_file(source):
            cameras += read_document(Path(source)).parse(_CameraFile).cameras
        else:
            cameras.append(_named(source))
    names = [camera.name for camera in cameras]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two cameras are called {twice[0]!r}; keep one")
    return tuple(cameras)


def _is_file(source: str | os.PathLike[str]) -> bool:
    """Whether it means a file. A camera's name may have a dot too, as in `Camera.001`."""
    suffix = Path(source).suffix.lower()
    return suffix in FILE_SUFFIXES or bool(suffix and os.path.isfile(source))  # noqa: PTH113 (never raises)


def _named(source: str | os.PathLike[str]) -> CameraConfig:
    """The camera of a name as a model spells it, with an optional `:WxH`."""
    if not (named := re.fullmatch(r"([^:]+)(?::(\d{1,9})[xX](\d{1,9}))?", os.fspath(source))):
        raise InputError(f"a camera is a name, a name with a size as in wrist:640x480, or a file, not {source!r}")
    fields: dict[str, object] = {"name": feature_name(named[1])}
    fields |= {"pixels": [int(named[2]), int(named[3])]} if named[2] else {}
    fields |= {"modality": kind[1]} if (kind := re.search("._(depth|segmentation)$", named[1])) else {}
    try:
        return Document(fields).parse(CameraConfig)
    except InputError as error:
        raise InputError(f"the camera {source!r:.80}: {str(error).removeprefix('$.')}") from None


def feature_name(name: str) -> str:
    """A model's name for a camera, with an underscore for each character that a feature's name may not have."""
    return re.sub("[^A-Za-z0-9_]", "_", name)


def world_pose(camera: CameraConfig, assembly: Assembly, data: mujoco.MjData, offset: Transform) -> Transform:
    """Where an aimed camera is in the state of `data`, once shifted and turned on the spot by `offset`."""
    frame = Transform.of()
    resource = assembly.robot.hands.get(camera.frame)
    if camera.model_camera:
        own = data.camera(camera.model_camera)
        return Transform(own.xpos + offset.position, offset.rotation @ own.xmat.reshape(3, 3))
    if resource:
        site = assembly.limbs[resource].site
        frame = Transform(data.site_xpos[site], data.site_xmat[site].reshape(3, 3))
    elif camera.frame == "base":
        frame = steady_base(assembly, data)
    elif camera.frame != "world":
        frame = camera_pose(assembly, assembly.robot.body.base_cameras[camera.frame], data)
    pose = camera.pose(on_a_hand=bool(resource))
    return frame @ Transform(pose.position + offset.position, offset.rotation @ pose.rotation)
