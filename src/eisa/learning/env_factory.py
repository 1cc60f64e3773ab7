"""A task and its workcell, loaded once, from which each seed makes a rollout."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from eisa.api.config import RunConfig
from eisa.api.task import Task, TaskSource, load_task
from eisa.api.workcell import Workcell, load_workcell
from eisa.compiler.final_check import is_closed
from eisa.compiler.steps import ProgramStep
from eisa.isa.errors import Code, InputError
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import PROJECTED
from eisa.isa.references import EntityRef
from eisa.isa.safety import SafetyEnvelope
from eisa.learning.rollout import Rollout, TaskSpec
from eisa.learning.subgoals import subgoals_of
from eisa.retarget.bounds import motion_bounds

CALL_S = 15.0  # allowed for each call
DRIVE_S = 60.0  # for each NAVIGATE
LEAST_S = 30.0  # in all


@dataclass(frozen=True)
class EnvFactory:
    """Makes the rollouts of a task. Its properties raise `Failure` if the robot cannot do the task at all."""

    task: Task
    workcell: Workcell

    @classmethod
    def load(cls, source: TaskSource, options: RunConfig, *, vary: bool = False) -> Self:
        """Loads a task as `eisa.run` does. For `vary`, see `Workcell`."""
        task, workcell = load_workcell(load_task(source, options), options)
        return cls(task, replace(workcell, vary=vary))

    def seeded(self, seed: int) -> Self:
        """The same task in the workcell of another seed."""
        return replace(self, workcell=self.workcell.seeded(seed))

    def rollout(self, fps: int | None) -> Rollout:
        """A new episode."""
        return Rollout(self.workcell.settled(), self.spec, fps)

    @cached_property
    def _compiled(self) -> tuple[ActionGraph, list[ProgramStep]]:
        task = self.task
        scene = self.workcell.profile, self.workcell.scene.manifest
        if isinstance(task.plan, ActionGraph):
            graph = task.graph(*scene)
            nodes = {node.name: node for node in graph.nodes}
            return graph, [ProgramStep.of(nodes[name]) for name in graph.order()]
        own = task.compiler(*scene).compile()
        if PROJECTED not in own.graph.required_features or not task.policy:
            return own.graph, own.steps
        checked = replace(task, policy=None).compiler(*scene).compile()
        return checked.graph.model_copy(update={"safety": own.graph.safety}), checked.steps

    @property
    def graph(self) -> ActionGraph:
        """The task's graph with every effect checked, even if its execution policy takes them as done."""
        return self._compiled[0]

    @property
    def instruction(self) -> str:
        """The task in words."""
        return self.graph.annotations.instruction or self.task.name.replace("_", " ")

    @property
    def named(self) -> tuple[str, ...]:
        """The entities that the task refers to."""
        return tuple(sorted({entity.id for entity in self.graph.find(EntityRef)}))

    @cached_property
    def spec(self) -> TaskSpec:
        """What a rollout is judged by and kept to."""
        graph, steps = self._compiled
        limited = graph.expand(graph.nodes[0].model_copy(update={"safety": SafetyEnvelope()}))
        bounds = motion_bounds(limited, self.workcell.robot.descriptor)
        return TaskSpec(milestones=subgoals_of(steps, closed=is_closed(graph)), bounds=bounds, named=self.named)

    @property
    def time_limit_s(self) -> float:
        """The simulated time that a learned policy has by default."""
        graph, steps = self._compiled
        actions = (step for step in steps if step.annotations.role in (None, "action"))
        calls = {step.name if step.annotations.call is None else step.annotations.call for step in actions}
        return max(LEAST_S, CALL_S * len(calls) + DRIVE_S * sum(node.opcode == "NAVIGATE" for node in graph.nodes))

    def check_enforceable(self) -> None:
        """Raises if the envelope has more than kinematic limits, which are all that bind a whole-task policy."""
        stated = {key for envelope in self.graph.find(SafetyEnvelope) for key in envelope.to_wire(brief=True)}
        if more := sorted(stated - {"kinematic_limits", "on_violation"}):
            cause = f"the task's safety envelope has {more[0]}, which cannot be enforced on a whole-task policy"
            raise InputError(f"{cause}; let it implement single opcodes instead", code=Code.CONSTRAINT_UNENFORCEABLE)
