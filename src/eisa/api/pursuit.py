"""A sentence's goals, pursued: plan, run, and after a failure look again and plan anew."""

from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from eisa.api.commission import Commission, Verdict
from eisa.api.result import Recovery, Word
from eisa.api.runner import GraphOutcome, Runner, as_far_as_known, finished, unrecovered
from eisa.command.harm_filter import check_goals_harmless
from eisa.command.permissions import Permissions
from eisa.compiler import compile_program
from eisa.compiler.final_check import can_close, closed
from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.emit import graph_of, program_of, settling
from eisa.compiler.task_planner.nogoods import learn
from eisa.compiler.task_planner.plan import Entry, TaskPlan
from eisa.compiler.task_planner.planner import plan
from eisa.deployment import ExecutionPolicy, Integration
from eisa.geometry.frames import Frames
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import WorldView
from eisa.isa.errors import Code, Failure, InputError
from eisa.isa.events import State
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import PROJECTED
from eisa.isa.references import END_EFFECTOR
from eisa.program import load_program
from eisa.program.grasp_state import independent
from eisa.scene_graph.goals import EVENTS, Intent
from eisa.scene_graph.graph import SceneGraph, Viewpoint

MOST_REPLANS = 3
MOST_ALTERNATIVES = 6  # after a failure, and for a plan that is refused
HOPELESS = (Code.JAMMED, Code.SPILLED, Code.SIDE_EFFECT, Code.NOT_AT_REST, "UNSUPPORTED", "INVALID")
EVENT_CALLS = ("eisa.press", "eisa.pour", "eisa.wipe")

# Gives a sentence's intent, from the layout, what is to be spared, and a check that it can be planned.
FrontEnd = Callable[[SceneGraph, frozenset[str], Callable[[Intent], object]], Intent]


@dataclass
class Pursuit(Commission):
    """`accept` hears the intent once it has been screened and planned, and raises to refuse it."""

    sentence: str
    front_end: FrontEnd
    accept: Callable[[Intent], object]
    viewpoint: Viewpoint = "robot"
    policy: ExecutionPolicy | None = None
    integration: Integration | None = None
    max_speed: float | None = None
    dry_run: bool = False
    _intent: Intent | None = None
    _program: dict[str, Any] | None = None
    _lessons: Nogoods = field(default_factory=Nogoods)
    _stage: int = 0
    _earlier: list[ActionGraph] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.sentence

    def facts(self) -> dict[str, Any]:
        return {
            "goals": [each.listed() for each in self._intent.goals] if self._intent else [],
            "words": [Word(phrase=said, honoured_by=by) for said, by in (self._intent.words if self._intent else ())],
            "program": self._program,
        }

    def begin(
        self, profile: CapabilityProfile, world: WorldView, permissions: Permissions | None = None
    ) -> ActionGraph:
        layout = SceneGraph.of(world, self.viewpoint)
        allowed = permissions or Permissions(name="owner")
        hands = independent(
            {each.id: frozenset(each.claims) for each in profile.resources if END_EFFECTOR in each.roles}
        )
        zones = tuple(Frames({}, None).zone(each.region) for each in allowed.keep_out)
        self._profile = profile
        self._view = layout.view
        self._fastest_m_s = allowed.max_speed
        if self.max_speed and allowed.max_speed and self.max_speed > allowed.max_speed:
            cause = (
                f"max_speed of {self.max_speed:g} m/s is over the {allowed.max_speed:g} m/s that {allowed.name!r} may"
            )
            raise Failure(Code.RELAXED_CONSTRAINT, f"{cause} use", constraint="max_speed")
        self._means = means = PlanningConstraints(
            hands, "NAVIGATE" in profile.operations, allowed.spared(world.manifest), zones
        )
        self._intent = intent = self.front_end(layout, means.spared, lambda each: plan(each, layout, means))
        check_goals_harmless((each for stage in intent.stages for each in stage), world.manifest)
        self._own = Permissions(name="the command", protected=intent.untouched)
        self._means = replace(means, spared=means.spared | self._own.spared(world.manifest))
        graph = self._planned(world)
        self.accept(intent)
        return graph

    def conduct(self, runner: Runner, graph: ActionGraph) -> Verdict:
        if self.dry_run:
            if runner.on_graph:
                runner.on_graph(graph)
            return "compiled", None
        last = self._play(runner, graph)
        while last.status == "failed" and (cause := last.error) and self._may_replan(last):
            ended_s = last.results[str(cause.details["node_id"])].ended_s
            self._note(last)
            settled = runner.play(self._within_own(settling(self._layout, len(self._earlier))))
            try:
                last = settled if settled.stop else self._play(runner, self._planned(runner.link.world()))
            except Failure as failure:
                last = last._replace(status="refused", error=failure.error, results={})
            error = last.stop or last.error
            runner.recoveries.append(Recovery(number=len(self._earlier), time_s=ended_s, cause=cause, error=error))
            if error and (last.stop or last.status == "refused"):
                return "failed", last.stop or unrecovered(cause, error)
        return as_far_as_known(last.status, self._profile), last.error

    def _planned(self, world: WorldView, relayed: Collection[int] = ()) -> ActionGraph:
        assert self._intent
        self._layout = layout = replace(SceneGraph.of(world), view=self._view)
        wanted = {name for stage in self._intent.stages[self._stage :] for goal in stage for name in goal.entities}
        wanted |= {goal.subject for goal in self._intent.goals if goal.relation not in EVENTS}
        strays = tuple(name for name in layout.held if self._earlier and name not in wanted)
        lessons = replace(self._lessons, obstacles=self._lessons.obstacles + strays)
        self._script: TaskPlan = plan(self._intent, layout, self._means, lessons, self._stage)
        program = program_of(
            self._script, self._intent, self.sentence, self.integration.program_id if self.integration else None
        )
        self._program = self._program if self._earlier else program
        compiled = self._compiled(program, world, relayed) if program else None
        graph = graph_of(self._script, self._intent, self.sentence, compiled, self._earlier)
        if can_close(self._profile) and PROJECTED not in graph.required_features:
            spared = self._means.spared | {goal.subject for goal in self._intent.barred}
            graph = closed(graph, self._earlier, world.manifest, spared)
        return self._within_own(graph)

    def _compiled(self, program: dict[str, Any], world: WorldView, relayed: Collection[int]) -> ActionGraph:
        assert self._intent
        speeds = [each for each in (self.max_speed, self._intent.max_speed_m_s) if each]
        speeds += [self._fastest_m_s] if speeds and self._fastest_m_s else []  # "gently" never asks for more
        try:
            return compile_program(
                load_program(program),
                manifest=world.manifest,
                profile=self._profile,
                policy=self.policy,
                integration=self.integration,
                world_revision=world.snapshot.revision,
                max_speed_m_s=min(speeds, default=None),
                relayed=relayed,
            )
        except InputError as fault:
            if fault.file:
                raise
            raise Failure(Code.PARAMETER, fault.cause) from None  # the user wrote no program to be at fault
        except Failure as failure:
            if (details := failure.error.details).get("file") or not details.get("path"):
                raise
            raise Failure(failure.error.code, str(failure).removeprefix(f"{details['path']}: ")) from None

    def _within_own(self, graph: ActionGraph) -> ActionGraph:
        if not self._own.protected:
            return graph
        return graph.model_copy(
            update={"safety": graph.safety.within(self._own.envelope(self._profile, self._layout.manifest))}
        )

    def _play(self, runner: Runner, graph: ActionGraph) -> GraphOutcome:
        """Nothing has moved when a plan is refused, so others are tried, and then the first again with relays."""
        first = last = runner.play(graph)
        program = self._program
        lessons = deepcopy(self._lessons)
        for _ in range(MOST_ALTERNATIVES):
            if last.status != "refused" or not self._learn(last):
                break
            try:
                graph = self._planned(runner.link.world())
            except Failure:
                break
            runner.rounds.pop()
            last = runner.play(graph)
        if last.status == "refused":
            runner.rounds[-1] = first
            self._program = program
            if not self._earlier and not self._layout.held:
                self._lessons = lessons
                return finished(runner.relay(lambda places: self._planned(runner.link.world(), places)))
        return runner.rounds[-1]

    def _learn(self, played: GraphOutcome) -> bool:
        assert self._intent
        named = {name for goal in self._intent.goals for name in goal.entities}
        entry = self._entry(played)
        return bool(
            entry and played.error and learn(self._lessons, played.error, entry, self._layout, self._means, named)
        )

    def _entry(self, played: GraphOutcome) -> Entry | None:
        name = played.error.details.get("node_id") if played.error else None
        call = next((node.metadata.get("call") for node in played.graph.nodes if node.name == name), None)
        return self._script.entries[call] if isinstance(call, int) else None

    def _may_replan(self, played: GraphOutcome) -> bool:
        """Not within a pour, since a new count would forgive what was spilt."""
        assert self._intent and played.error
        entry = self._entry(played)
        pours = entry and any(
            goal.relation == "poured" for stage in self._intent.stages[entry.stage :][:1] for goal in stage
        )
        allowed = played.graph.metadata.get("workflow_recoveries") and len(self._earlier) < MOST_REPLANS
        return bool(allowed and not (played.stop or pours or played.error.matches(*HOPELESS)))

    def _note(self, played: GraphOutcome) -> None:
        """Finished stages stay finished, and so does a press or a wipe."""
        assert self._intent
        self._lessons = replace(self._lessons, obstacles=())
        self._learn(played)
        open_calls = {
            node.metadata.get("call")
            for node in played.graph.nodes
            if played.results[node.name].state is not State.SUCCEEDED and node.metadata["role"] != "search"
        }
        entries = self._script.entries
        first = next((index for index in range(len(entries)) if index in open_calls), None)
        self._stage = len(self._intent.stages) if first is None else entries[first].stage
        if first is not None and any(
            each.stage == self._stage and each.call.get("call_id") in EVENT_CALLS for each in entries[:first]
        ):
            self._stage += 1
        self._earlier.append(played.graph)
