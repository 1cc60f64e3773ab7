"""A task with everything that it runs with, loaded and checked. Nothing here is live."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import mujoco

from eisa.api.options import DEFAULT_ROBOT, Options
from eisa.api.task import Defaults, Task, scene_file
from eisa.compiler import compile_program
from eisa.deployment import DEFAULT_POLICY, ExecutionPolicy, Integration, load_integration, load_policy
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import InputError
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.quantities import Speed
from eisa.robots import Robot, bundled_robots, load_robot
from eisa.scene import Scene, load_scene
from eisa.tasks import bundled_tasks

Bounded = TypeVar("Bounded", ActionGraph, Node)

if mujoco.get_mju_user_warning() is None:  # or it writes MUJOCO_LOG.TXT into the user's working folder
    mujoco.set_mju_user_warning(logging.getLogger("eisa.mujoco").warning)


@dataclass(frozen=True)
class Setting:
    """Enough to load a scene and a robot again, from any folder or process. Each is a bundled name or a path."""

    scene: str
    robot: str
    seed: int

    @classmethod
    def of(cls, task: Task, options: Options) -> Self:
        if not (scene := options.scene or task.defaults.scene):
            raise InputError("needs a scene; give --scene a file or a bundled task's name", file=task.file)
        robot = options.robot or task.defaults.robot or DEFAULT_ROBOT
        return cls(scene, robot, (task.defaults.seed or 0) if options.seed is None else options.seed)

    def load(self) -> tuple[Scene, Robot]:
        return load_scene(scene_file(self.scene), self.seed), load_robot(self.robot)

    def portable(self) -> Defaults:
        """Without the paths, which mean nothing on another machine."""
        scene = self.scene if self.scene in bundled_tasks() else None
        return Defaults(scene=scene, robot=self.robot if self.robot in bundled_robots() else None, seed=self.seed)

    def absolute(self) -> Self:
        names = self.portable()
        scene, robot = (str(Path(each).absolute()) for each in (self.scene, self.robot))
        return type(self)(names.scene or scene, names.robot or robot, self.seed)


@dataclass(frozen=True)
class Job:
    task: Task
    setting: Setting
    scene: Scene
    robot: Robot
    policy: ExecutionPolicy
    integration: Integration | None
    max_speed: float | None

    @classmethod
    def load(cls, task: Task, options: Options) -> Self:
        if isinstance(task.plan, ActionGraph) and (options.policy or options.integration):
            raise InputError("is a compiled graph; a policy or an integration applies to a program", file=task.file)
        setting = Setting.of(task, options)
        policy = load_policy(options.policy) if options.policy else DEFAULT_POLICY
        integration = load_integration(options.integration) if options.integration else None
        return cls(task, setting.absolute(), *setting.load(), policy, integration, options.max_speed)

    def graph(self, profile: CapabilityProfile, world_revision: int | None = None) -> ActionGraph:
        """Raises `InputError` for a fault in the files, and `Failure` if this robot cannot do the task."""
        if isinstance(plan := self.task.plan, ActionGraph):
            fastest = profile.limits.kinematic_limits.max_speed or math.inf
            graph = _slowed(plan, self.max_speed) if self.max_speed and self.max_speed < fastest else plan
        else:
            graph = compile_program(
                plan,
                manifest=self.scene.manifest,
                profile=profile,
                policy=self.policy,
                integration=self.integration,
                world_revision=world_revision,
                max_speed_m_s=self.max_speed,
            )
        return graph.model_copy(update={"metadata": {**graph.metadata, "defaults": self.setting.portable().to_wire()}})


def _slowed(graph: ActionGraph, speed: float) -> ActionGraph:
    """A node's own limit comes down too, or it would now relax the graph's."""

    def capped(owner: Bounded) -> Bounded:
        limits = owner.safety.kinematic_limits
        limits = limits.model_copy(update={"max_speed": Speed(min(speed, limits.max_speed or speed))})
        return owner.model_copy(update={"safety": owner.safety.model_copy(update={"kinematic_limits": limits})})

    nodes = tuple(capped(node) if node.safety.kinematic_limits.max_speed else node for node in graph.nodes)
    return capped(graph).model_copy(update={"nodes": nodes})
