"""The compiler: lowers a program's segments to steps, and builds the action graph of those that are to run."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple
from uuid import uuid4

from eisa.compiler.catalog import BUILT_IN, known_calls, registered
from eisa.compiler.configuration import CompileConfig
from eisa.compiler.context import Context
from eisa.compiler.edges import edges_of
from eisa.compiler.embodiment_steps import make_way, straighten_up, with_navigation
from eisa.compiler.final_check import program_check
from eisa.compiler.limits import PresetLimits
from eisa.compiler.name_resolution import NameResolver
from eisa.compiler.parallel import barrier, check_branches, check_robot
from eisa.compiler.regrasp import clearing_steps, regrasp_steps, set_aside_steps
from eisa.compiler.start_state import BEGINNING, StartState
from eisa.compiler.steps import ProgramStep, Step, given
from eisa.compiler.transfers import plan_transfers
from eisa.compiler.validators import lower_baseline, lower_post_policies, lower_validators, segment_node
from eisa.deployment import ExecutionPolicy, Integration
from eisa.isa.annotations import GraphAnnotations
from eisa.isa.capability import CapabilityProfile
from eisa.isa.goals import RelationGoal
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import ARM_CLEARANCE, EISA_VERSION, PROJECTED
from eisa.isa.references import EntityRef
from eisa.isa.safety import CollisionPolicy, SafetyEnvelope
from eisa.isa.world import Manifest
from eisa.program import Call, Program, Segment


class Compilation(NamedTuple):
    """A graph, with the structured form from which it was built."""

    graph: ActionGraph
    steps: list[ProgramStep]  # those of the graph's nodes
    program_steps: list[ProgramStep]  # those of the whole program, with no regrasp and no final check
    context: Context


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pauses garbage collection. A graph is all new objects, and to scan them is half the time of a long program."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@dataclass(frozen=True)
class Compiler:
    """A program with the scene, robot and settings that it is compiled for. Each graph also gets `annotations`."""

    program: Program
    manifest: Manifest
    profile: CapabilityProfile
    policy: ExecutionPolicy | None = None
    integration: Integration | None = None
    max_speed_m_s: float | None = None
    annotations: GraphAnnotations = field(default_factory=GraphAnnotations)

    @_gc_paused()
    def compile(self, start: StartState = BEGINNING) -> Compilation:
        """Compiles what is left of the program at `start`. Node ids are stable, and UUIDs fresh.

        Raises `InputError` for a fault in the files, and `Failure` for what is sound but not supported.
        """
        lowering = _Lowering(self, start)
        context = lowering.context
        program_steps = [step for segment in self.program.segments for step in lowering.segment_steps(segment)]
        steps = list(lowering.steps_to_run(program_steps))
        recovery = start.recovery
        earlier = [step for step in program_steps if recovery and step.name in recovery.submitted]
        earlier += recovery.clearing if recovery else ()
        if last := program_check(context, [*earlier, *steps], recovery.first_plan_id if recovery else None):
            steps.append(last)
        if recovery:
            steps = [recovery.placed(step) for step in steps]
        forks = any(segment.barrier for segment in self.program.segments)
        features = {PROJECTED: not context.setup.verified, ARM_CLEARANCE: forks}
        graph = ActionGraph(
            eisa_version=EISA_VERSION,
            plan_id=uuid4(),
            capability_digest=self.profile.digest(),
            world_revision=start.world_revision,
            nodes=tuple(recovery.node(step) if recovery else step.node() for step in steps),
            edges=edges_of(steps),
            metadata={"instruction": None} | lowering.annotations().to_wire() | self.annotations.to_wire(brief=True),
            **given(
                required_features=tuple(name for name, needed in features.items() if needed) or None,
                on_failure="abort" if forks else None,
                safety=lowering.safety(),
            ),
        )
        return Compilation(graph, steps, program_steps, context)


def compile_program(program: Program, *, start: StartState = BEGINNING, **settings: Any) -> ActionGraph:
    """The action graph of a program. The `settings` are the other fields of a `Compiler`."""
    return Compiler(program, **settings).compile(start).graph


class _Lowering:
    """One pass over a program."""

    def __init__(self, compiler: Compiler, start: StartState) -> None:
        program = compiler.program
        self._start = start
        self._kinds = kinds = registered(program, compiler.integration)
        skills = {call_id: kind.skill for call_id, kind in kinds.items() if kind.skill}
        self._setup = setup = CompileConfig(program, compiler.profile, compiler.policy, compiler.integration, skills)
        setup.check_calls(known_calls)
        self._limits = PresetLimits(setup, compiler.max_speed_m_s)
        self.context = context = Context(setup, NameResolver(program.document, compiler.manifest, compiler.integration))
        for segment in program.segments:
            if segment.barrier:
                check_robot(segment, context)
        lowerers = {call.index: kinds[call.id](call, context) for call in program.calls if call.id in kinds}
        context.lowerers.update(lowerers)
        context.methods.update(start.methods)
        needs = {index: (lowerer.need, lowerer.resource) for index, lowerer in lowerers.items()}
        context.transfers.update(plan_transfers(setup, context.names, needs))
        for index, kind in start.regrasps.items():
            context.transfers[index].add_regrasp(kind, setup.selectors)
        self._skipped = {call.index for segment in program.segments if segment.recovery_only for call in segment.calls}
        for entity, hand in start.held.items():
            self._bind(entity, hand)

    def _bind(self, entity: str, hand: str) -> None:
        """Names the hand that holds an object already, since a binding variable lasts for only one plan."""
        transfers = self.context.transfers
        picks = [index for index, own in transfers.items() if own.object.id == entity and own.pick.index == index]
        if recovery := self._start.recovery:
            for index in picks:
                if f"call{index}.grasp" not in recovery.remaining:
                    transfers[index].bind(hand, passed=f"call{index}.give" not in recovery.remaining)
        elif (first := min(set(picks) - self._skipped, default=None)) is not None and transfers[
            first
        ].pick.id == "pick":
            transfers[first].bind(hand, passed=True)
            self._skipped.add(first)

    def segment_steps(self, segment: Segment) -> Iterator[ProgramStep]:
        """Lowers a segment: its baseline, its calls, its post-policies and its validators."""
        context = self.context

        def placed(step: Step) -> ProgramStep:
            return step.placed(segment_node(segment, step.name), segment=segment.index)

        yield from map(placed, lower_baseline(segment, context))
        branches = [
            [step for call in calls for step in self._placed(call, segment.index, self._call_steps(call))]
            for _, calls in groupby(segment.calls, lambda call: call.branch)
        ]
        if segment.barrier:
            check_branches(segment, branches, context)
            yield placed(barrier(segment, branches))
        yield from (step for branch in branches for step in branch)
        yield from map(placed, (*lower_post_policies(segment, context), *lower_validators(segment, context)))

    def steps_to_run(self, program_steps: Sequence[ProgramStep]) -> Iterator[ProgramStep]:
        """The steps that remain at the start, with those that set objects aside and regrasp them."""
        context = self.context
        program = self._setup.program
        if recovery := self._start.recovery:
            steps = [step for step in program_steps if step.name in recovery.remaining]
            for index, surface in recovery.set_aside.items():
                transfer = context.transfers[index]
                goal = RelationGoal(relation="on", entity=EntityRef(id=surface))
                aside = set_aside_steps(transfer, goal, self._start.held.get(transfer.object.id), context)
                segment = next(step.annotations.segment for step in steps if step.annotations.call == index)
                yield from self._placed(transfer.pick, segment, list(aside))
        else:
            steps = [step for step in program_steps if self._runs_at_first(step)]
        for (segment, index), own in groupby(steps, lambda step: (step.annotations.segment, step.annotations.call)):
            for obstacle in (obstacle for obstacle in self._start.obstacles if obstacle.pick == index):
                aside = clearing_steps(obstacle, self._start.held.get(obstacle.name), context)
                yield from self._placed(program.calls[obstacle.pick], segment, list(aside))
            if index is not None and index in self._start.regrasps:
                call = program.calls[index]
                yield from self._placed(call, segment, list(regrasp_steps(call, context)))
            yield from own

    def _runs_at_first(self, step: ProgramStep) -> bool:
        own = step.annotations
        if self._setup.program.segments[own.segment or 0].recovery_only:
            return False
        return own.call not in self._skipped or own.role == "baseline"

    def _call_steps(self, call: Call) -> list[Step]:
        context = self.context
        lowerer = context.lowerers.get(call.index)
        own = lowerer.steps() if lowerer else BUILT_IN[call.id](call, context)
        steps = with_navigation(list(own), self._setup.profile)
        for step in steps:
            self._setup.check_able(call, step.opcode)
        end = max((index + 1 for index, step in enumerate(steps) if step.role == "action"), default=0)
        if end and (hand := context.left_in_the_way(call)):
            steps[end:end] = make_way(steps[end - 1].label, hand, self._setup.profile)
        elif end and context.ends_work(call) and steps[end - 1].opcode != "NAVIGATE":
            steps[end:end] = straighten_up(steps[end - 1].label, self._setup.profile)
        return steps

    def _placed(self, call: Call, segment: int | None, steps: list[Step]) -> Iterator[ProgramStep]:
        context = self.context
        where: dict[str, Any] = {"segment": segment, "call": call.index, "branch": call.branch}
        if lowerer := context.lowerers.get(call.index):
            holds = lowerer.hand == "full" and not lowerer.releases
            where |= {"call_id": call.id, "releases": lowerer.releases or None, "pours": lowerer.pours or None}
            where["holding"] = context.transfers[call.index].object.id if holds else None
        contract, safety = self._limits.of(call)
        for step in steps:
            bounded = replace(step, contract=contract | step.contract) if step.role in ("action", "search") else step
            yield bounded.placed(f"call{call.index}.{step.name}", safety, **where)

    def safety(self) -> SafetyEnvelope | None:
        """The graph's envelope: the limits that every call keeps to, and what the robot must not touch."""
        parts: dict[str, Any] = (
            {"kinematic_limits": self._limits.shared} if self._limits.shared.model_fields_set else {}
        )
        if protected := self.context.names.with_parts(self._setup.program.cfg.protected, "protected"):
            parts["collision_policy"] = CollisionPolicy(prohibited=tuple(EntityRef(id=name) for name in protected))
        return SafetyEnvelope(**parts) if parts else None

    def annotations(self) -> GraphAnnotations:
        """What the graph says of its program."""
        setup = self._setup
        program = setup.program
        return GraphAnnotations(
            program_id=program.program_id,
            instruction=program.instruction,
            segments=tuple(segment.heading for segment in program.segments),
            registered_calls={call_id: kind.revision for call_id, kind in self._kinds.items()} or None,
            integration_fingerprint=setup.integration.digest() if setup.integration else None,
            relayed=tuple(sorted(self._start.regrasps)) or None,
            workflow_recoveries=setup.max_recoveries if setup.verified else None,
        )
