"""A task, loaded once, from which each seed makes a trial."""

from dataclasses import dataclass, replace
from typing import Self

from eisa.api.compile import compile_job
from eisa.api.job import Job
from eisa.api.options import Options
from eisa.api.task import TaskSource, load_task
from eisa.isa.errors import Code, InputError
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import PROJECTED
from eisa.isa.references import EntityRef
from eisa.isa.safety import SafetyEnvelope
from eisa.learning.rollout import Rollout, TaskSpec
from eisa.learning.subgoals import milestones
from eisa.learning.venue import Venue
from eisa.retarget.bounds import motion_bounds

CALL_S = 15.0
DRIVE_S = 60.0
LEAST_S = 30.0  # allowed for each call, for each NAVIGATE, and in all


@dataclass(frozen=True)
class EnvFactory:
    job: Job
    disturb: tuple[str, ...] = ()
    vary: bool = False

    @classmethod
    def load(cls, task: TaskSource, options: Options, *, vary: bool = False) -> Self:
        return cls(Job.load(load_task(task, options.program), options), options.disturb, vary)

    def seeded(self, seed: int) -> Self:
        venue = self.venue.seeded(seed)
        return replace(self, job=replace(self.job, setting=venue.setting, scene=venue.scene))

    @property
    def venue(self) -> Venue:
        return Venue(self.job.setting, self.job.scene, self.job.robot, self.disturb, self.vary)

    def trial(self, fps: int | None) -> Rollout:
        return Rollout(self.venue.session(), self.terms(self.graph()), fps)

    def graph(self) -> ActionGraph:
        """With every effect checked, even if the task's own policy takes them as done."""
        graph = compile_job(self.job)
        order = self.job.order
        if PROJECTED in graph.required_features and order.policy:
            checked = compile_job(replace(self.job, order=replace(order, policy=None)))
            return checked.model_copy(update={"safety": graph.safety})
        return graph

    def instruction(self, graph: ActionGraph) -> str:
        """The task in words."""
        return str(graph.metadata.get("instruction") or self.job.name.replace("_", " "))

    def terms(self, graph: ActionGraph) -> TaskSpec:
        limited = graph.expand(graph.nodes[0].model_copy(update={"safety": SafetyEnvelope()}))
        bounds = motion_bounds(limited, self.job.robot.descriptor)
        return TaskSpec(milestones=milestones(graph), bounds=bounds, named=named_in(graph))


def named_in(graph: ActionGraph) -> tuple[str, ...]:
    return tuple(sorted({each.id for each in graph.find(EntityRef)}))


def time_limit_s(graph: ActionGraph) -> float:
    calls = {
        node.metadata.get("call", node.name) for node in graph.nodes if node.metadata.get("role", "action") == "action"
    }
    return max(LEAST_S, CALL_S * len(calls) + DRIVE_S * sum(node.opcode == "NAVIGATE" for node in graph.nodes))


def check_governable(graph: ActionGraph) -> None:
    """A whole-task policy has no steps, so of a graph's envelope it can be kept only to the kinematic limits."""
    stated = {key for each in graph.find(SafetyEnvelope) for key in each.to_wire(brief=True)}
    if more := sorted(stated - {"kinematic_limits", "on_violation"}):
        cause = f"the task's safety envelope has {more[0]}, which cannot be enforced on a whole-task policy"
        raise InputError(f"{cause}; let it implement single opcodes instead", code=Code.CONSTRAINT_UNENFORCEABLE)
