"""What a LeRobot dataset says of the policies that are trained on it: their frame rate, cameras and spaces."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike
from pydantic import JsonValue

from eisa.executor.learned.spaces import ENVIRONMENT
from eisa.hardware.sim.rgb_camera import IMAGES, CameraConfig
from eisa.isa.base import Model
from eisa.isa.errors import InputError
from eisa.learning.datasets import HEADER
from eisa.learning.datasets.format import INFO
from eisa.learning.datasets.pose_padding import is_padded
from eisa.learning.lerobot.files import read_fields
from eisa.learning.lerobot.hub import HUB_ID, download

DepthUnit = Literal["mm", "m"]  # in which LeRobot's loader gives a depth picture, whatever the dataset's own
PER_METER = {"mm": 1000, "m": 1}


class _Column(Model, extra="ignore"):
    dtype: str
    shape: tuple[int, ...]
    names: JsonValue = None


class _Info(Model, extra="ignore"):
    fps: int
    robot_type: str | None = None
    features: dict[str, _Column]


class _Header(Model, extra="ignore"):
    cameras: tuple[CameraConfig, ...] = ()


class TrainingData(NamedTuple):
    """A dataset, by its keys: the `names` of each vector's components, and the width and height of each picture.

    `cameras` have the poses with which eisa rendered them. A dataset that LeRobot's tools wrote has none.
    """

    fps: int
    robot: str | None
    names: dict[str, list[str]]
    pixels: dict[str, tuple[int, int]]
    cameras: tuple[CameraConfig, ...]

    @property
    def pose_width(self) -> int | None:
        """The number of values to which the objects' poses were padded, if they were."""
        names = self.names.get(ENVIRONMENT)
        return len(names) if names and is_padded(names) else None

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Reads a dataset's description, and none of its frames."""
        info = read_fields(folder / INFO, _Info)
        names = {}
        pixels = {}
        for key, column in info.features.items():
            if column.dtype in ("video", "image") and len(column.shape) == 3:
                channels_first = isinstance(column.names, list) and column.names[:1] in (["channel"], ["channels"])
                height, width = column.shape[1:] if channels_first else column.shape[:2]
                pixels[key] = width, height
            elif isinstance(column.names, list):
                names[key] = [str(name) for name in column.names]
        header = read_fields(folder / HEADER, _Header) if (folder / HEADER).is_file() else _Header()
        return cls(info.fps, info.robot_type, names, pixels, header.cameras)


class DatasetReference(Model, extra="ignore"):
    """A dataset, as `lerobot-train` is told of it."""

    repo_id: str
    root: str | None = None
    subfolder: str | None = None
    revision: str | None = None
    depth_output_unit: DepthUnit = "mm"

    def __str__(self) -> str:
        return self.root or self.repo_id

    def locate(self, *, near: Path | None = None, also_on_hub: bool = False) -> TrainingData | None:
        """The dataset, if it can be found. A relative root may start here, or at any folder above `near`.

        One without a root is in LeRobot's cache or on the Hub, where one with a root is sought only if `also_on_hub`.
        """
        starts = (Path(), *(near.parents if near else ()))
        roots = [start / self.root for start in starts] if self.root else [_lerobot_home() / self.repo_id]
        inner = Path(self.subfolder or "")
        for root in roots:
            if os.path.isfile(root / inner / INFO):  # noqa: PTH113 (never raises)
                return TrainingData.read(root / inner)
        if (also_on_hub or not self.root) and HUB_ID.fullmatch(self.repo_id) and find_spec("huggingface_hub"):
            with suppress(InputError):
                only = [(inner / name).as_posix() for name in (INFO, HEADER)]
                return TrainingData.read(
                    download(f"{self.repo_id}@{self.revision or ''}", "dataset", only=only) / inner
                )
        return None


def _lerobot_home() -> Path:
    cache = Path(os.getenv("XDG_CACHE_HOME", "~/.cache"), "huggingface")
    return Path(os.getenv("HF_LEROBOT_HOME") or Path(os.getenv("HF_HOME") or cache, "lerobot")).expanduser()


def is_depth(key: str, dtype: DTypeLike) -> bool:
    """Whether this part of an observation is a depth picture, the only kind that is not of bytes."""
    return key.startswith(IMAGES) and dtype != np.uint8
