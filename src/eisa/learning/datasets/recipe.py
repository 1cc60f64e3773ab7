"""The settings that decide a dataset's episodes, which must be the same for it to be extended."""

from typing import Annotated

from pydantic import Field

from eisa._util.documents.loader_versions import UNRECORDED_LOADER_VERSION, LoaderVersion
from eisa.api.config import Perception, Seed
from eisa.isa.action_space import ActionSpace
from eisa.isa.base import Model
from eisa.learning.language.wording_list import Wordings
from eisa.learning.noise import NoiseLevel
from eisa.scene_graph.graph import Viewpoint


class Recipe(Model):
    """All that decides what the episodes are. `seed` is the first, and the digests are of that seed's files."""

    task: str
    robot: str
    seed: Seed
    fps: Annotated[int, Field(gt=0, le=1000)]
    vary: bool
    keep_failures: bool
    max_speed: float | None
    disturb: tuple[str, ...]
    perception: Perception
    robot_digest: str
    scene_digest: str
    program_digest: str
    loader_version: LoaderVersion = UNRECORDED_LOADER_VERSION
    actions: ActionSpace = "joint"
    noise: NoiseLevel = 0.0
    randomize: tuple[str, ...] = ()
    asset_folder_digest: str | None = None
    wordings: Wordings = "instruction"
    viewpoint: Viewpoint = "robot"
    driver: str | None = None
    cut: str | None = None

    def difference(self, other: "Recipe") -> str | None:
        """The first way in which this is not the other."""
        for key, value in self:
            if value != (theirs := getattr(other, key)):
                if key == "cut":
                    return f"{value or 'whole episodes'} in it, not {theirs or 'whole episodes'}"
                if key == "wordings" and tuple in (type(value), type(theirs)):
                    return "other wordings"
                files = key.endswith("_digest")
                return f"another {key.removesuffix('_digest')}" if files else f"{key} {value!r}, not {theirs!r}"
        return None
