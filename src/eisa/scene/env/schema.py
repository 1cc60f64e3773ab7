"""`env.yaml` as a whole, checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field

from eisa._util.documents import Document, Location
from eisa._util.documents.file_scan import is_file
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.isa.base import Id, Model, suggest
from eisa.isa.errors import Code, InputError
from eisa.scene.env.events import Events, RandomizeInstance, RandomizeResistance, Settle, Settling, Variation
from eisa.scene.env.objects import Articulation, Background, Item, Mesh, Rigid
from eisa.scene.env.settings import Foreign, Placed, foreign_keys, only

V = TypeVar("V", bound=Variation)
MOST_OBJECTS = 200  # in each list
SCENE_KEY = ""  # stands for `simulation.scene` where a uid is asked for
NO_GROUPS = "rigid_object_group is not supported; list each member under rigid_object"


class SceneFile(Model):
    """A whole MJCF scene, whose bodies the events may name."""

    fpath: Id
    keyframe: Id | None = None


class Simulation(Model):
    """The `simulation` section: what the scene holds."""

    scene: SceneFile | None = None
    background: Annotated[tuple[Background, ...], Field(max_length=MOST_OBJECTS)] = ()
    rigid_object: Annotated[tuple[Rigid, ...], Field(max_length=MOST_OBJECTS)] = ()
    articulation: Annotated[tuple[Articulation, ...], Field(max_length=MOST_OBJECTS)] = ()
    rigid_object_group: Annotated[tuple[Any, ...], only((), NO_GROUPS)] = ()
    visual_object: Foreign = None
    light: Foreign = None


class Episode(Model):
    """The `env` section: the events, and another simulator's episode settings."""

    events: Events = Field(default_factory=dict)
    sim_steps_per_control: Foreign = None
    target_control_frequency: Foreign = None
    task_instruction: Foreign = None
    control_parts: Foreign = None
    extensions: Foreign = None
    observations: Foreign = None
    dataset: Foreign = None
    record_trajectory: Foreign = None
    trajectory_uids: Foreign = None
    trajectory_save_dir: Foreign = None
    trajectory_auto_save: Foreign = None
    init_rollout_buffer: Foreign = None
    filter_dataset_saving: Foreign = None
    filter_visual_rand: Foreign = None


class EnvFile(Model):
    """The top level of `env.yaml`."""

    environment_id: Id
    simulation: Simulation
    env: Episode = Episode()
    robot_mount: Placed | None = None
    work_area: Placed | None = None
    physics: Foreign = None
    physics_config: Foreign = None
    max_episode_steps: Foreign = None
    max_episodes: Foreign = None
    demo_max_attempts: Foreign = None
    num_envs: Foreign = None
    arena_space: Foreign = None
    render_cfg: Foreign = None
    visualization: Foreign = None


@dataclass(frozen=True, eq=False)
class Environment:
    """A parsed file, with its objects by uid and the place of each in the document."""

    file: Path
    document: Document
    content: EnvFile
    items: dict[str, Item]
    locations: dict[str, Location]
    loader_version: int

    @classmethod
    def parse(cls, document: Document, file: Path, loader_version: int = LOADER_VERSION) -> "Environment":
        """Validates a document, with its uids and what its events name. Raises `InputError`."""
        self = cls(file, document, document.parse(EnvFile), {}, {}, loader_version)
        for group in ("background", "rigid_object", "articulation"):
            for index, item in enumerate(getattr(self.content.simulation, group)):
                where = ("simulation", group, index)
                if item.uid in self.items or item.uid == "world":
                    raise document.error((*where, "uid"), f"the uid {item.uid!r} is taken; choose another", Code.SCENE)
                self.items[item.uid] = item
                self.locations[item.uid] = where
        self._check_events()
        return self

    def _check_events(self) -> None:
        seen: dict[tuple[str, str], str] = {}
        for name, event in self.content.env.events.items():
            if event is None or isinstance(event, Settle):
                continue
            uid = event.params.entity_cfg.uid
            where = ("env", "events", name, "params", "entity_cfg", "uid")
            fitting = {RandomizeResistance: Articulation, RandomizeInstance: Rigid}.get(type(event), Item)
            known = [each for each, item in self.items.items() if isinstance(item, fitting)]
            if uid not in known and (uid in self.items or not self.content.simulation.scene):  # or that has it
                cause = f"there is no object {uid!r} for {event.func}; {suggest(uid, known)}"
                raise self.document.error(where, cause, Code.UNKNOWN_NAME)
            if (first := seen.setdefault((event.func, uid), name)) != name:
                raise self.document.error(where, f"the event {first!r} already does this to {uid!r}; keep one")

    @property
    def has_assets(self) -> bool:
        """Whether any object comes from another file."""
        return any(not isinstance(item, Rigid) or isinstance(item.shape, Mesh) for item in self.items.values())

    def variations(self, kind: type[V]) -> dict[str, V]:
        """The parameters of one kind of randomization, by uid."""
        given = (event.params for event in self.content.env.events.values() if event)
        return {item.entity_cfg.uid: item for item in given if isinstance(item, kind)}

    def settling(self) -> Settling | None:
        """The parameters of the settling event, if there is one."""
        return next((event.params for event in self.content.env.events.values() if isinstance(event, Settle)), None)

    def unused(self) -> list[str]:
        """The paths of the settings that were accepted and have no effect."""
        looks = [("env", "events", name) for name, event in self.content.env.events.items() if event is None]
        return [self.document.error(where, "").path for where in (*foreign_keys(self.content), *looks)]

    def error(self, uid: str, keys: Location, cause: str, code: str = Code.SCENE) -> InputError:
        """An error that points at these keys of an object, or else of `simulation.scene`."""
        return self.document.error((*self.locations.get(uid, ("simulation", "scene")), *keys), cause, code)

    def asset(self, uid: str, keys: Location, fpath: str) -> Path:
        """The file that a path relative to `env.yaml` names. Raises `InputError` if there is none."""
        file = self.file.parent / Path(fpath.replace("\\", "/")).expanduser()
        if is_file(file):
            return file
        raise self.error(uid, keys, f"there is no file {str(file)!r}; give a path relative to this file", Code.FILE)
