"""A task with everything that it runs with, loaded and checked. Nothing here is live."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import mujoco

from eisa.api.options import DEFAULT_ROBOT, Options, Perception
from eisa.api.order import Order
from eisa.api.task import Defaults, Task, scene_file
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import InputError
from eisa.isa.graph import ActionGraph
from eisa.robots import Robot, bundled_robots, load_robot
from eisa.scene import Scene, load_scene
from eisa.tasks import bundled_tasks

if mujoco.get_mju_user_warning() is None:  # or it writes MUJOCO_LOG.TXT into the user's working folder
    mujoco.set_mju_user_warning(logging.getLogger("eisa.mujoco").warning)


@dataclass(frozen=True)
class Setting:
    """Enough to load a scene and a robot again, from any folder or process. Each is a bundled name or a path."""

    scene: str
    robot: str
    seed: int
    perception: Perception = "state"

    @classmethod
    def of(cls, task: Task, options: Options) -> Self:
        if not (scene := options.scene or task.defaults.scene):
            raise InputError("needs a scene; give --scene a file or a bundled task's name", file=task.file)
        robot = options.robot or task.defaults.robot or DEFAULT_ROBOT
        seed = (task.defaults.seed or 0) if options.seed is None else options.seed
        return cls(scene, robot, seed, options.perception or task.defaults.perception or "state")

    def load(self) -> tuple[Scene, Robot]:
        return load_scene(scene_file(self.scene), self.seed), load_robot(self.robot)

    def portable(self) -> Defaults:
        """Without the paths, which mean nothing on another machine."""
        scene = self.scene if self.scene in bundled_tasks() else None
        robot = self.robot if self.robot in bundled_robots() else None
        perception = None if self.perception == "state" else self.perception
        return Defaults(scene=scene, robot=robot, seed=self.seed, perception=perception)

    def absolute(self) -> Self:
        names = self.portable()
        scene, robot = (str(Path(each).absolute()) for each in (self.scene, self.robot))
        return replace(self, scene=names.scene or scene, robot=names.robot or robot)


@dataclass(frozen=True)
class Job:
    order: Order
    setting: Setting
    scene: Scene
    robot: Robot

    @classmethod
    def load(cls, task: Task, options: Options) -> Self:
        order, setting = Order.load(task, options), Setting.of(task, options)
        return cls(order, setting.absolute(), *setting.load())

    def graph(self, profile: CapabilityProfile, world_revision: int | None = None) -> ActionGraph:
        """The order's graph, with a note of this setting."""
        graph = self.order.graph(profile, self.scene.manifest, world_revision)
        return graph.model_copy(update={"metadata": {**graph.metadata, "defaults": self.setting.portable().to_wire()}})
