"""A task with all that shapes its graph. It needs no scene file and no simulator."""

import math
from collections.abc import Collection, Generator
from dataclasses import dataclass
from typing import Self, TypeVar

from eisa.api.commission import Commission, Verdict
from eisa.api.options import Options
from eisa.api.runner import Runner, as_far_as_known, finished
from eisa.api.task import Task
from eisa.command.permissions import Permissions
from eisa.compiler import compile_program
from eisa.deployment import ExecutionPolicy, Integration, load_policy
from eisa.deployment.integration import read_integration_file
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import InputError
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.quantities import Speed
from eisa.isa.world import Manifest

Bounded = TypeVar("Bounded", ActionGraph, Node)


@dataclass(frozen=True)
class Order(Commission):
    task: Task
    policy: ExecutionPolicy | None
    integration: Integration | None
    max_speed: float | None

    @classmethod
    def load(cls, task: Task, options: Options) -> Self:
        if isinstance(task.plan, ActionGraph) and (options.policy or read_integration_file(options.integration)[0]):
            raise InputError("is a compiled graph; a policy or an integration applies to a program", file=task.file)
        if deployment := task.deployment:
            if fixed := [key for key in deployment.fixed_options if getattr(options, key)]:
                cause = (
                    f"is a deployment, which fixes its {fixed[0]}; drop --{fixed[0]}, or copy the file and edit that"
                )
                raise InputError(cause, file=task.file)
            return cls(task, deployment.policy, deployment.integration, options.max_speed)
        integration, _ = read_integration_file(options.integration)
        policy = load_policy(options.policy) if options.policy else None
        return cls(task, policy, integration, options.max_speed)

    @property
    def name(self) -> str:
        return self.task.name

    def begin(
        self, profile: CapabilityProfile, world: WorldView, permissions: Permissions | None = None
    ) -> ActionGraph:
        return self.graph(profile, world.manifest, world.snapshot.revision)

    def conduct(self, runner: Runner, graph: ActionGraph) -> Verdict:
        return finished(self.conducting(runner, graph))

    def conducting(self, runner: Runner, graph: ActionGraph) -> Generator[None, None, Verdict]:
        verdict = yield from runner.conducting(graph, self._recoveries(graph))
        if verdict[0] != "refused" or self.is_graph:
            return verdict
        link = runner.link
        last = yield from runner.relay(lambda places: self.relayed(graph, places, link.discover(), link.world()))
        return as_far_as_known(last.status, link.discover()), last.error

    @property
    def is_graph(self) -> bool:
        return isinstance(self.task.plan, ActionGraph)

    def relayed(
        self, graph: ActionGraph, places: list[int], profile: CapabilityProfile, world: WorldView
    ) -> ActionGraph:
        """In place of a graph that was refused, and with its notes."""
        other = self.graph(profile, world.manifest, world.snapshot.revision, places)
        return other.model_copy(update={"metadata": {**graph.metadata, **other.metadata}})

    def _recoveries(self, graph: ActionGraph) -> int:
        """A graph runs as written, and what is not measured is not recovered from."""
        allowed = None if self.is_graph else graph.metadata.get("workflow_recoveries")
        return allowed if isinstance(allowed, int) else 0

    def graph(
        self,
        profile: CapabilityProfile,
        manifest: Manifest,
        world_revision: int | None = None,
        relayed: Collection[int] = (),
    ) -> ActionGraph:
        """Raises `InputError` for a fault in the files, and `Failure` if this robot cannot do the task."""
        if isinstance(plan := self.task.plan, ActionGraph):
            fastest = profile.limits.kinematic_limits.max_speed or math.inf
            return _slowed(plan, self.max_speed) if self.max_speed and self.max_speed < fastest else plan
        return compile_program(
            plan,
            manifest=manifest,
            profile=profile,
            policy=self.policy,
            integration=self.integration,
            world_revision=world_revision,
            max_speed_m_s=self.max_speed,
            relayed=relayed,
        )


def _slowed(graph: ActionGraph, speed: float) -> ActionGraph:
    """A node's own limit comes down too, or it would now relax the graph's."""

    def capped(owner: Bounded) -> Bounded:
        limits = owner.safety.kinematic_limits
        limits = limits.model_copy(update={"max_speed": Speed(min(speed, limits.max_speed or speed))})
        return owner.model_copy(update={"safety": owner.safety.model_copy(update={"kinematic_limits": limits})})

    nodes = tuple(capped(node) if node.safety.kinematic_limits.max_speed else node for node in graph.nodes)
    return capped(graph).model_copy(update={"nodes": nodes})
