"""A sentence as a task: it is interpreted, planned and written as a program, which then runs as any other."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from eisa.api.result import Word
from eisa.api.task import Task
from eisa.command.harm_filter import check_goals_harmless
from eisa.command.permissions import Permissions
from eisa.compiler.replan import Admission, GraphSource, Replanner, Submit
from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.emit import program_of, restoring_entries
from eisa.compiler.task_planner.nogoods import learn
from eisa.compiler.task_planner.planner import plan
from eisa.geometry.frames import Frames
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import Code, Failure, InputError
from eisa.program import load_program
from eisa.program.grasp_state import independent
from eisa.robots.skills import GRASP_CAPABILITY
from eisa.scene_graph.goals import Intent
from eisa.scene_graph.graph import SceneGraph, Viewpoint

MAX_ALTERNATIVES = 10  # task plans, after the first is refused

# Gives a sentence's intent, from the scene, the protected entities, and a check that an intent can be planned.
Interpreter = Callable[[SceneGraph, frozenset[str], Callable[[Intent], object]], Intent]


@dataclass(frozen=True, kw_only=True)
class Sentence(Task):
    """A task whose `name` is a command in English, and whose `plan` is an empty program for the task planner to fill.

    `accept` is given the intent once that has passed the harm filter and has a plan, and raises to refuse it.
    """

    interpret: Interpreter
    accept: Callable[[Intent], object]
    viewpoint: Viewpoint = "robot"

    def source(self, profile: CapabilityProfile, world: WorldView, allowed: Permissions | None = None) -> GraphSource:
        allowed = allowed or Permissions(name="owner")
        self.facts["goals"] = []
        if self.max_speed and allowed.max_speed and self.max_speed > allowed.max_speed:
            cause = f"max_speed of {self.max_speed:g} m/s is over the {allowed.max_speed:g} m/s that {allowed.name!r}"
            raise Failure(Code.RELAXED_CONSTRAINT, f"{cause} may use", constraint="max_speed")
        scene = SceneGraph.of(world, self.viewpoint)
        grippers = {own.id: frozenset(own.claims) for own in profile.resources if GRASP_CAPABILITY in own.capabilities}
        hands = independent(grippers) or 1  # with none, the compiler refuses the first step that takes one
        zones = tuple(Frames({}, None).zone(zone.region) for zone in allowed.keep_out)
        limits = PlanningConstraints(
            hands, "NAVIGATE" in profile.operations, allowed.protected_entities(world.manifest), zones
        )
        intent = self.interpret(scene, limits.protected, lambda candidate: plan(candidate, scene, limits))
        self.facts["goals"] = [goal.listed() for goal in intent.goals]
        self.facts["words"] = [Word(phrase=phrase, honoured_by=goal) for phrase, goal in intent.words]
        check_goals_harmless((goal for stage in intent.stages for goal in stage), world.manifest)
        bounded = intent
        if intent.max_speed_m_s and allowed.max_speed:  # "gently" never asks for more than is allowed
            bounded = replace(intent, max_speed_m_s=min(intent.max_speed_m_s, allowed.max_speed))
        untouched = Permissions(name="the command", protected=intent.untouched).protected_entities(world.manifest)
        source = _TaskPlans(
            self, bounded, scene, replace(limits, protected=limits.protected | untouched), profile, world
        )
        self.accept(intent)
        return source


@dataclass
class _TaskPlans(GraphSource):
    """Tries one program after another for an intent, until one is admitted. Each moves other objects, or elsewhere."""

    task: Sentence
    intent: Intent
    scene: SceneGraph
    limits: PlanningConstraints
    profile: CapabilityProfile
    world: WorldView

    def __post_init__(self) -> None:
        self._nogoods = Nogoods()
        self._plan()
        self.graph = self._replanner.graph

    def admit(self, submit: Submit) -> Admission:
        program = self.task.facts["program"]
        first = last = self._replanner.admit(submit)
        named = {name for goal in self.intent.goals for name in goal.entities}
        for _ in range(MAX_ALTERNATIVES):
            if not last.error or (call := self._replanner.blamed_call(last.error)) is None:
                break
            if not learn(self._nogoods, last.error, self._entries[call], self.scene, self.limits, named):
                break
            try:
                self._plan()
            except Failure:
                break
            last = self._replanner.admit(submit)
        if last.error:
            self.task.facts["program"] = program
            return first
        return last

    def _plan(self) -> None:
        task = self.task
        task_plan = plan(self.intent, self.scene, self.limits, self._nogoods)
        task_plan.entries[:0] = restoring_entries(task_plan, self.intent, self.scene, self.limits)
        self._entries = task_plan.entries
        program_id = (task.integration or task.program).program_id
        program = program_of(task_plan, self.intent, self.limits, program_id=program_id, instruction=task.name)
        task.facts["program"] = program
        try:
            self._replanner: Replanner = replace(task, plan=load_program(program)).replanner(self.profile, self.world)
        except InputError as fault:
            if fault.file:
                raise
            raise Failure(Code.PARAMETER, fault.cause) from None  # the user wrote no program to be at fault
        except Failure as failure:
            if (details := failure.error.details).get("file") or not details.get("path"):
                raise
            raise Failure(failure.error.code, str(failure).removeprefix(f"{details['path']}: ")) from None
