"""What a dataset keeps beside LeRobot's own files, and where."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import Field, JsonValue

from eisa.api.job import Setting
from eisa.api.options import Options, Perception, Seed
from eisa.api.trials.bridge import Span
from eisa.api.trials.trial import Terms
from eisa.api.trials.venue import Venue
from eisa.deployment.overrides import Overrides
from eisa.deployment.scene_overrides import SceneOverrides
from eisa.documents.loader_versions import UNRECORDED_LOADER_VERSION, LoaderVersion
from eisa.isa.base import Count, Model
from eisa.isa.errors import Error
from eisa.perception.shots import Shot

FORMAT_VERSION = 1
CHUNK = 1000  # files in a folder
PLACE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA, VIDEO = f"data/{PLACE}.parquet", f"videos/{{video_key}}/{PLACE}.mp4"
INFO = "meta/info.json"
STATES, NOTES = f"eisa/episodes/{PLACE}.npz", f"eisa/episodes/{PLACE}.json"


def place(pattern: str, episode: int, video_key: str = "") -> Path:
    """Each episode has files of its own, so that a finished one is never written again."""
    return Path(pattern.format(chunk_index=episode // CHUNK, file_index=episode % CHUNK, video_key=video_key))


class Recipe(Model):
    """All that decides what the episodes are. `seed` is the first, and the digests are of that seed's files."""

    task: str
    robot: str
    seed: Seed
    fps: int
    vary: bool
    keep_failures: bool
    max_speed: float | None
    disturb: tuple[str, ...]
    perception: Perception
    robot_digest: str
    scene_digest: str
    program_digest: str
    loader_version: LoaderVersion = UNRECORDED_LOADER_VERSION
    cut: str | None = None

    def difference(self, other: "Recipe") -> str | None:
        """The first way in which this is not the other."""
        for key, value in self:
            if value != (theirs := getattr(other, key)):
                if key == "cut":
                    return f"{value or 'whole episodes'} in it, not {theirs or 'whole episodes'}"
                files = key.endswith("_digest")
                return f"another {key.removesuffix('_digest')}" if files else f"{key} {value!r}, not {theirs!r}"
        return None


class Header(Model):
    """`scene` and `robot` are bundled names or paths. `names` has the components of each vector."""

    format_version: int = FORMAT_VERSION
    recipe: Recipe
    scene: str
    robot: str
    overrides: Overrides
    scene_overrides: SceneOverrides | None = None
    names: dict[str, list[str]]
    cameras: tuple[Shot, ...] = ()

    def relocated(self, options: Options) -> "Header":
        setting = Setting(options.scene or self.scene, options.robot or self.robot, 0).absolute()
        return self.model_copy(update={"scene": setting.scene, "robot": setting.robot})

    def venue(self) -> Venue:
        """The first seed's, without the robot's own cameras, which only the expert needed."""
        setting = Setting(self.scene, self.robot, self.recipe.seed, overrides=self.overrides)
        setting = replace(setting, scene_overrides=self.scene_overrides, loader_version=self.recipe.loader_version)
        return Venue(setting, *setting.load(), self.recipe.disturb, self.recipe.vary)


@dataclass(frozen=True)
class Site:
    """What a worker needs to stage a dataset's episodes. It loads the files once for each `id`."""

    header: Header = field(compare=False)
    id: UUID = field(default_factory=uuid4)

    def venue(self, seed: int) -> Venue:
        return _first_venue(self).seeded(seed)


@lru_cache(maxsize=1)
def _first_venue(site: Site) -> Venue:
    return site.header.venue()


class Episode(Model):
    task: str
    length: Annotated[Count, Field(gt=0)]


class Attempt(Model):
    """A line of the ledger. Episodes are numbered in the order of the attempts that have one."""

    seed: Seed
    status: Literal["succeeded", "failed", "refused"]
    error: Error | None = None
    episode: Episode | None = None


class Notes(Model):
    """How an episode came about, and what it was judged by."""

    seed: Seed
    versions: dict[str, str]
    digests: dict[str, str]
    terms: Terms
    spans: tuple[Span, ...]
    disturbances: tuple[dict[str, JsonValue], ...]
