"""What a dataset keeps beside LeRobot's own files, and where."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from numpy.typing import NDArray
from pydantic import Field

from eisa.api.config import Seed
from eisa.deployment.overrides import Overrides
from eisa.deployment.scene_overrides import SceneOverrides
from eisa.deployment.sources import Snapshot
from eisa.executor.learned.spaces import ACTION, ENVIRONMENT
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.isa.base import Count, Model
from eisa.isa.errors import Error
from eisa.learning.datasets.pose_padding import PoseWidth, padded, padded_names
from eisa.learning.datasets.recipe import Recipe
from eisa.learning.datasets.subtasks import SUBTASK
from eisa.learning.language.wording import Source, Wording

FORMAT_VERSION = 3
READ_VERSIONS = (1, 2, 3)  # 1 has no snapshot, and always lists the object poses; 1 and 2 are not packed
CHUNK = 1000  # files in a folder
PLACE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA = f"data/{PLACE}.parquet"
VIDEO = f"videos/{{video_key}}/{PLACE}.mp4"
INFO = "meta/info.json"
STATES = f"eisa/episodes/{PLACE}.npz"
NOTES = f"eisa/episodes/{PLACE}.json"
EPISODE_ARCHIVE = f"eisa/episodes/{PLACE}.zip"
VIDEO_STATS = f"eisa/videos/{{video_key}}/{PLACE}.json"
LOOSE_VIDEO = f"eisa/videos/{{video_key}}/{PLACE}.mp4"
VIDEO_ARCHIVE = f"eisa/videos/{{video_key}}/{PLACE}.zip"
PACKS = "eisa/packs.json"

FileName = Annotated[str, Field(pattern=r"^\w+\.\w+$")]


def place(pattern: str, number: int, video_key: str = "") -> Path:
    """The path of the file with this number. `packs.py` says which episodes it holds."""
    return Path(pattern.format(chunk_index=number // CHUNK, file_index=number % CHUNK, video_key=video_key))


def member(pattern: str, episode: int) -> str:
    """The name, in a ZIP file, of what a loose episode has in a file of this pattern."""
    return f"episode-{episode:06d}{Path(pattern).suffix}"


def numbered_files(root: Path, pattern: str, video_key: str = "") -> dict[int, Path]:
    """The files of this pattern that a dataset has, by number."""
    first = root / place(pattern, 0, video_key)
    files = first.parents[1].glob(f"chunk-[0-9][0-9][0-9]/file-[0-9][0-9][0-9]{first.suffix}")
    return {int(file.parent.name[-3:]) * CHUNK + int(file.stem[-3:]): file for file in files}


class Header(Model):
    """The contents of `eisa/dataset.json`. `scene` and `robot` are as they were given; `snapshot` has their files.

    `names` has the components of each vector. `object_poses` says whether LeRobot is given the true poses of the
    objects, which by default it is only without cameras. Unless it is `packed`, each episode keeps files of its own.
    """

    format_version: int = FORMAT_VERSION
    recipe: Recipe
    scene: str
    robot: str
    overrides: Overrides
    scene_overrides: SceneOverrides | None = None
    names: dict[str, list[str]]
    robot_type: str | None = None  # LeRobot's name for the robot, if it has one
    cameras: tuple[CameraConfig, ...] = ()
    object_poses: bool | None = None
    pose_width: PoseWidth | None = None  # to which the poses that LeRobot is given are padded
    snapshot: Snapshot | None = None
    environment: dict[FileName, str] = Field(default_factory=dict)  # the portable files of a driver's environment
    packed: bool = True
    subtasks: bool = False  # whether each frame has the text of its step

    @property
    def features(self) -> dict[str, list[str]]:
        """The vectors that LeRobot's files have. It makes each observation among them an input of a policy."""
        has_poses = not self.cameras if self.object_poses is None else self.object_poses
        vectors = self.names | ({ENVIRONMENT: padded_names(self.pose_width)} if self.pose_width else {})
        return {key: names for key, names in vectors.items() if names and (has_poses or key != ENVIRONMENT)}

    def published(self, columns: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """An episode's columns as LeRobot is given them."""
        is_kept = {ENVIRONMENT: ENVIRONMENT in self.features, SUBTASK: self.subtasks}
        if self.pose_width:
            poses = columns.get(ENVIRONMENT, columns[ACTION][:, :0])
            columns = columns | {ENVIRONMENT: padded(poses, self.pose_width)}
        return {key: column for key, column in columns.items() if is_kept.get(key, True)}

    def upgraded(self) -> "Header":
        """This header in the current format. One of format 1 that has cameras keeps the poses that it has."""
        poses = (bool(self.cameras) or None) if self.format_version == 1 else self.object_poses
        packed = self.packed and self.format_version > 2
        return self.model_copy(update={"format_version": FORMAT_VERSION, "object_poses": poses, "packed": packed})

    def changed_sources(self, other: "Header") -> str | None:
        """Whether it is the scene's or the robot's files that differ, if any do."""
        if self.snapshot and other.snapshot:
            for key in ("scene", "robot"):
                if getattr(self.snapshot, key).fingerprint != getattr(other.snapshot, key).fingerprint:
                    return f"another {key}"
        return None


class Episode(Model):
    """An episode's task in words, and its length in frames. The other fields are those of its `Wording`."""

    task: str
    length: Annotated[Count, Field(gt=0)]
    source: Source = "instruction"
    read_back: bool = False
    passed_over: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def worded(cls, wording: Wording, length: int) -> Self:
        """An episode of this wording."""
        return cls(task=wording.text, length=length, **wording.model_dump(exclude={"text"}))


class Attempt(Model):
    """A line of the ledger. Episodes are numbered in the order of the attempts that have one."""

    seed: Seed
    status: Literal["succeeded", "failed", "refused"]
    error: Error | None = None
    episode: Episode | None = None
