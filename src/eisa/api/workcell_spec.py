"""The specification of a workcell: all that it takes to load a scene and a robot again."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import mujoco

from eisa._util.documents import Document, read_document
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.api.config import DEFAULT_ROBOT, OWN_ROBOT, Perception, RunConfig
from eisa.api.own_robot import with_own_robot
from eisa.api.robot_placement import placed
from eisa.api.scene_overrides import overridden
from eisa.api.task import TaskDefaults, scene_file
from eisa.deployment import Deployment
from eisa.deployment.integration import read_integration_file
from eisa.deployment.overrides import Overrides
from eisa.deployment.scene_overrides import SceneOverrides
from eisa.isa.errors import InputError
from eisa.robots import Robot, bundled_robots, load_robot
from eisa.scene import Scene, load_scene
from eisa.scene.mjcf import BOTH_ARMS
from eisa.tasks import bundled_tasks

NO_OVERRIDES = Overrides()

if mujoco.get_mju_user_warning() is None:  # or it writes MUJOCO_LOG.TXT into the user's working folder
    mujoco.set_mju_user_warning(logging.getLogger("eisa.mujoco").warning)


@dataclass(frozen=True)
class WorkcellSpec:
    """Names a scene and a robot, each by a bundled name or a path, so that any process can load them again.

    `robot` may also be `own`. With `own_first`, nobody chose it, and it gives way to one that the scene holds.
    `overrides` are for the robot, and `scene_overrides`, which were written in `integration`, for the scene.
    """

    scene: str
    robot: str
    seed: int
    perception: Perception = "state"
    overrides: Overrides = NO_OVERRIDES
    own_first: bool = False
    scene_overrides: SceneOverrides | None = None
    integration: Path | None = None
    loader_version: int = LOADER_VERSION  # an older one only to open what was stored
    own_robot_file: Path | None = None  # a stored import of the scene's own robot
    robot_is_stored: bool = False  # its files are a run's own copies, which were checked as they were unpacked

    @classmethod
    def of(
        cls, defaults: TaskDefaults, options: RunConfig, deployment: Deployment | None = None, file: Path | None = None
    ) -> Self:
        """What the options choose, or else the deployment or the task's defaults. An error names the task's `file`."""
        seed = (defaults.seed or 0) if options.seed is None else options.seed
        perception = options.perception or defaults.perception or "state"
        if deployment:
            robot = options.robot or deployment.robot
            spec = cls(deployment.scene, robot, seed, perception, deployment.cfg.embodiment.overrides)
            integration = deployment.integration
            return replace(spec, scene_overrides=integration.scene_overrides, integration=integration.document.file)
        if not (scene := options.scene or defaults.scene):
            raise InputError("needs a scene; give --scene a file or a bundled task's name", file=file)
        chosen = options.robot or (defaults.robot if defaults.scene in (None, scene) else None)
        spec = cls(scene, chosen or defaults.robot or DEFAULT_ROBOT, seed, perception, own_first=not chosen)
        _, scene_overrides = read_integration_file(options.integration)
        return replace(spec, scene_overrides=scene_overrides, integration=options.integration)

    def load_resolved(self, origin: Document | None = None) -> tuple[Self, Scene, Robot]:
        """Loads the scene and the robot, and also returns the specification to store, which says which robot it was."""
        scene = self.load_scene()
        robot = OWN_ROBOT if self.own_first and scene.own_robot else self.robot
        settled = replace(self, robot=robot, own_first=False, integration=None)
        return settled.absolute(), *settled._with_robot(scene, origin)

    def load(self, origin: Document | None = None) -> tuple[Scene, Robot]:
        """Loads the scene and the robot. `origin` is the document in which the overrides were written."""
        _, scene, robot = self.load_resolved(origin)
        return scene, robot

    def load_scene(self, *, both_arms: bool = False) -> Scene:
        """Loads the scene alone, with its overrides. It loses the partner of its own arm too, with `both_arms`."""
        overrides = self.scene_overrides
        root = BOTH_ARMS if both_arms else overrides.robot if overrides else None
        scene = load_scene(scene_file(self.scene), self.seed, root, self.loader_version)
        if overrides is None:
            return scene
        source = read_document(self.integration) if self.integration else Document(None, scene.file)
        return overridden(scene, overrides, source)

    def with_own_robot(self, scene: Scene) -> tuple[Scene, Robot]:
        """The scene with the robot that it holds: both of two arms that work together, if both can be driven."""
        stored = self.own_robot_file
        if scene.own_robot and scene.own_robot.has_partner:
            with suppress(InputError):
                if stored is None or len(load_robot(stored, self.loader_version).manipulators) == 2:
                    return with_own_robot(self.load_scene(both_arms=True), stored)
        return with_own_robot(scene, stored)

    def _with_robot(self, scene: Scene, origin: Document | None) -> tuple[Scene, Robot]:
        if self.robot == OWN_ROBOT:
            scene, robot = self.with_own_robot(scene)
        else:
            robot = load_robot(self.robot, self.loader_version)
        try:
            return placed(scene, robot, self.overrides)
        except ValueError as error:
            raise (origin or Document(None)).error(("embodiment", "overrides", "init_qpos"), str(error)) from None

    def portable(self) -> TaskDefaults:
        """The defaults to note in a graph. They have no paths, which mean nothing on another machine."""
        scene = self.scene if self.scene in bundled_tasks() else None
        robot = self.robot if self.robot in (OWN_ROBOT, *bundled_robots()) else None
        perception = None if self.perception == "state" else self.perception
        return TaskDefaults(scene=scene, robot=robot, seed=self.seed, perception=perception)

    def absolute(self) -> Self:
        """The same with absolute paths."""
        names = self.portable()
        scene, robot = (str(Path(each).absolute()) for each in (self.scene, self.robot))
        return replace(self, scene=names.scene or scene, robot=names.robot or robot)
