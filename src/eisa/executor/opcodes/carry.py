"""CARRY: takes what is held to a place, or lowers it until something bears it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import takewhile
from typing import ClassVar

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.motion_search import FULL_HORIZON
from eisa.executor.opcodes.base import SETTLE_S, Motion, check_unbound, held_load
from eisa.executor.references import referenced
from eisa.executor.retry import stand_still
from eisa.executor.trajectory_execution import tighten
from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import inferable
from eisa.isa.contract import Preferences
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import SUPPORTED, Goal, RelationGoal
from eisa.isa.parameters import Carry
from eisa.isa.predicates import Grasped, Relation
from eisa.isa.world import Manifest
from eisa.planning.group import GroupState
from eisa.planning.stage import Solution, Solutions
from eisa.planning.stages.carry import CarryRequest, CarryStage
from eisa.planning.stages.catalog import CARRY_STAGES, STAND_INS
from eisa.planning.stages.pick import GraspTest, attach
from eisa.planning.state import AttachedObject
from eisa.retarget.insertion import firmest_grip_n

SAGGED_M = 0.003
SHIFTED_M = 0.002  # of any point of the load, in the jaws
REPLANS = 2
LOWERING = ("staged", *SUPPORTED)


class _LoadStrayedError(Exception):
    """The load is no longer where the plan has it."""


class _ToMouth(MotionPlan):
    """The first part of an insertion. A fit leaves no room for any sag or shift, so the rest is planned at the hole."""


class _TestOfStage(GraspTest):
    """The grasp test of whichever stage will carry the load. That depends on no grasp, so the first settles it."""

    def __init__(self, stage_in: Callable[[GroupState], CarryStage]) -> None:
        self._stage_in = stage_in
        self._test: GraspTest | None = None

    def penalty(self, holding: GroupState) -> float:
        self._test = self._test or self._stage_in(holding).grasp_test()
        return self._test.penalty(holding) if self._test else 0


class CarryOperation(Motion[Carry]):
    """Moves a held object with the stage that serves its goal, and verifies that it is still held."""

    choices: ClassVar = {"relation": tuple(dict.fromkeys(name for kind in CARRY_STAGES for name in kind.relations))}
    senses = ("contact", "object_pose")
    recoverable = (Code.GOAL_NOT_REACHED, Code.NO_SUPPORT, Code.SLIP)
    preemptible = retreats = flies_by = True
    _stops_at_mouth = False

    @property
    def agent(self) -> str:
        return self.parameters.object.id

    @property
    def targets(self) -> list[str]:
        return [name for name in referenced(self.parameters.goal) if name != self.agent]

    @property
    def horizon(self) -> int:
        return 0 if self.relation in ("lifted", "upright") else FULL_HORIZON

    @property
    def starts_at_rest(self) -> bool:
        """A lift and a turn count from where the load is at their start."""
        return self.relation == "lifted" or bool(self.begins_with)

    def check(self, manifest: Manifest) -> None:
        handling = self.parameters.handling
        goal = self.parameters.goal
        if (handling.keep_orientation or handling.prevent_spill) and self.relation == "pouring_into":
            raise Failure(Code.PARAMETER, "pouring cannot keep the orientation, or prevent a spill")
        if isinstance(goal, RelationGoal) and (goal.entity.id == self.agent) != (
            goal.relation in ("lifted", "upright", "offered", "staged")
        ):
            raise Failure(Code.PARAMETER, f"{goal.relation}({self.agent}, {goal.entity.id}) is no goal for CARRY")

    def solutions(self, group: GroupState) -> Solutions:
        held_load(group, self.agent)
        check_unbound(group)
        self.stage.hint = self.hint
        stage = self._stage_in(group)
        stage.is_recheck = self.planned_resource is not None
        yield Solution(group, then=(stage,))

    def grasp_test(self, entity: str) -> GraspTest | None:
        if entity != self.agent or self.stage.grasp_test() is None:
            return None
        return _TestOfStage(self._stage_in)

    def work_points(self, group: GroupState, entity: str) -> list[Array]:
        return self.stage.work_points(group) if entity in self.targets else []

    def check_in_advance(self, group: GroupState) -> None:
        pours = self.relation == "pouring_into" and not self.instruction.projected
        all_seen = group.state.poses.keys() >= set(group.scene.movable)
        if pours and all_seen and len(held_load(group, self.agent).grips) == 1:
            cause = f"{self.agent!r} is empty, so there is nothing to pour; only loose bodies in it count as contents"
            raise Failure(Code.UNSATISFIED, cause, entity=self.agent)

    def prepare(self, group: GroupState) -> MotionPlan:
        plan = super().prepare(group)
        before = list(takewhile(lambda segment: segment.phase != "search", plan.segments))
        if self._stops_at_mouth and len(before) < len(plan.segments):
            return _ToMouth(before, plan.after.at(before[-1].path[-1]) if before else group, plan.goal, plan.handled)
        return plan

    @cached_property
    def stage(self) -> CarryStage:
        """The stage that serves its goal."""
        feels = "contact" in inferable(self.profile.sensing)
        instruction = self.instruction
        return _stage_for(self.parameters, instruction.preferences, instruction.name, feels, self.parameters.goal)

    @cached_property
    def _stand_ins(self) -> list[CarryStage]:
        return [kind(self.stage.request) for kind in STAND_INS]

    def _stage_in(self, group: GroupState) -> CarryStage:
        return next((each for each in self._stand_ins if each.stands_in(self.stage, group)), self.stage)

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        world = context.world
        grasp = context.world.grasps.get(context.resource)
        if grasp and len(grasp.load.grips) > 1:  # some of what it supported may have been poured out
            group = GroupState(world.scene, world.state(), context.resource)
            supported = world.scene.supported_objects(self.agent, world.poses)
            now = attach(group, self.agent, grasp.load.grasp, world.tool(context.resource), supported)
            grasp.load = replace(grasp.load, grips={**now.grips, self.agent: grasp.load.grip})
        goal = (yield from self._carry(context, grasp.load) if grasp else self.move(context)).goal
        if not self.instruction.projected:
            yield from context.require(Grasped(object=self.parameters.object), 0.1, Code.SLIP)
            yield from context.require(
                goal, SETTLE_S, Code.NO_SUPPORT if isinstance(goal, Relation) else Code.GOAL_NOT_REACHED
            )

    def _carry(self, context: ExecutionContext, load: AttachedObject) -> Behavior[MotionPlan]:
        """On the way a soft arm sags and a load may pivot in the jaws, so before it sets down it may plan anew."""
        world = context.world
        controller = context.controller

        def sag_m() -> float:
            commanded = world.arm(context.resource).tool(controller.position)
            return float(commanded.position[2] - world.tool(context.resource).position[2])

        def grip() -> Transform:
            return world.tool(context.resource).inverse() @ world.poses[self.agent]

        def watch(planned: tuple[float, Transform] | None) -> None:
            if self.parameters.handling.prevent_spill:
                _check_contents(context, load)
            if planned and controller.playing and not controller.row:
                # What dangles is always shifting, and to stop for that would only set it swinging.
                shift_m = (
                    0 if world.scene.dangles(self.agent) else world.scene.solid(self.agent).shift_m(planned[1], grip())
                )
                if sag_m() > planned[0] + SAGGED_M or shift_m > SHIFTED_M:
                    raise _LoadStrayedError

        def arrive() -> Behavior[MotionPlan]:
            for _ in range(REPLANS if self.relation in LOWERING else 0):
                try:
                    return (yield from self.move(context, partial(watch, (sag_m(), grip()))))
                except _LoadStrayedError:
                    yield from stand_still(context)
            return (yield from self.move(context, partial(watch, None)))

        self._stops_at_mouth = True
        plan = yield from arrive()
        if not isinstance(plan, _ToMouth):
            return plan
        self._stops_at_mouth = False
        yield from tighten(context, firmest_grip_n(load.ceiling_n, world.assembly.limbs[context.resource].manipulator))
        yield from stand_still(context)
        return (yield from self.move(context, partial(watch, None)))


def _stage_for(parameters: Carry, preferences: Preferences, node: str, feels: bool, goal: Goal) -> CarryStage:
    """The first stage of the catalog that serves the goal."""
    stage_for = partial(_stage_for, parameters, preferences, node, feels)
    request = CarryRequest(parameters.model_copy(update={"goal": goal}), preferences, node, feels, stage_for)
    if (kind := next((kind for kind in CARRY_STAGES if kind.serves(goal)), None)) is None:
        raise Failure(Code.PARAMETER, f"{goal.to_wire(brief=True)} is no goal for CARRY")
    return kind(request)


def _check_contents(context: ExecutionContext, load: AttachedObject) -> None:
    poses = context.world.poses
    scene = context.world.scene
    reach_m = scene.solid(load.entity).radius_m
    if lost := [name for name in load.grips if poses[name].distance_to(poses[load.entity]) > reach_m]:
        raise Failure(Code.SPILLED, f"{lost[0]!r} fell out of {load.entity!r}", entities=lost)
