"""What an opcode must supply, and the closed loop that all those that move the robot share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import ClassVar, Generic, NamedTuple, TypeVar, cast

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.learned.policy_execution import execute_policy
from eisa.executor.monitors.scene_change import BlockageMonitor, TargetMonitor
from eisa.executor.motion_plan import MotionPlan, TimedSegment
from eisa.executor.motion_request import plan_motion
from eisa.executor.motion_search import MotionStage
from eisa.executor.references import referenced, wait_until_visible
from eisa.executor.retry import with_retries
from eisa.executor.trajectory_execution import execute_segments
from eisa.hardware.protocol import Sense
from eisa.isa.base import Model
from eisa.isa.capability import CapabilityProfile, Declaration
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.predicates import PoseIn
from eisa.isa.references import ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.group import GroupState
from eisa.planning.state import AttachedObject
from eisa.robots import Robot

P = TypeVar("P", bound=Model)
LOCAL_M = 0.3
SETTLE_S = 0.5  # for a motion's own goal to show, once the arm has stopped


class Extension(NamedTuple):
    """What makes an operation a namespaced opcode."""

    opcode: str
    schema: type[Model]
    declaration: Declaration


class Operation(ABC, Generic[P]):
    """One instruction's meaning. `choices` lists the supported values of each negotiated parameter.

    `senses` are those that it takes to verify the effect. One that `stops` the robot goes first, and despite a fault.
    """

    choices: ClassVar[dict[str, tuple[str, ...]]] = {}
    extension: ClassVar[Extension | None] = None
    senses: ClassVar[tuple[Sense, ...]] = ()
    preemptible: ClassVar[bool] = False
    stops = False

    def __init__(self, instruction: Instruction, profile: CapabilityProfile) -> None:
        self.instruction = instruction
        self.parameters = cast(P, instruction.parameters)
        self.profile = profile

    @classmethod
    def choices_on(cls, robot: Robot) -> dict[str, tuple[str, ...]]:
        """The supported values of each negotiated parameter, on this robot."""
        return cls.choices

    @classmethod
    def resources_on(cls, robot: Robot) -> tuple[str, ...] | None:
        """The resources that it may be bound to, or None if this robot cannot do it at all."""
        return ()

    def check(self, manifest: Manifest) -> None:
        """Raises on what the schema admits but this executor cannot do."""

    @abstractmethod
    def run(self, context: ExecutionContext) -> Behavior[None]:
        """Runs it, a tick for each `yield`. It returns once its own goal is verified, or else raises `Failure`."""


class Motion(Operation[P], MotionStage):
    """An instruction that is a stage of the search. It plans, moves and verifies.

    After one of the `recoverable` failures it does so again, as often as its contract allows.
    """

    recoverable: ClassVar[tuple[str, ...]] = (Code.GOAL_NOT_REACHED, Code.SLIP)
    retreats: ClassVar[bool] = False  # whether its arm may first back away, to let another by
    flies_by: ClassVar[bool] = False  # whether it may end in motion, once its goal is true

    @classmethod
    def resources_on(cls, robot: Robot) -> tuple[str, ...] | None:
        return tuple(robot.manipulators) or None

    @property
    def able(self) -> tuple[str, ...]:
        """The resources that have what this motion takes."""
        return self.profile.operations[self.instruction.opcode].resources

    @property
    @abstractmethod
    def agent(self) -> ResourceSelector | str:
        """Which arm it moves: one that fits a selector, or the one that holds this entity."""

    @property
    def targets(self) -> list[str]:
        return referenced(self.parameters)

    @property
    def variable(self) -> str | None:
        return self.agent.variable if isinstance(self.agent, ResourceSelector) else None

    @property
    def relation(self) -> str | None:
        """The relation of its goal, if that is one."""
        return getattr(getattr(self.parameters, "goal", None), "relation", None)

    @property
    def starts_at_rest(self) -> bool:
        """Whether its arm must have stopped before it starts."""
        return True

    def prepare(self, group: GroupState) -> MotionPlan:
        plan = super().prepare(group)
        if isinstance(plan.goal, PoseIn) and self.instruction.contract.policy.on_target_motion == "freeze_snapshot":
            return replace(plan, goal=group.frames.frozen(plan.goal))
        return plan

    def run(self, context: ExecutionContext) -> Behavior[None]:
        return with_retries(context, lambda: self.attempt(context), self.recoverable, retreats=self.retreats)

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        """One try: plans, moves, and verifies the motion's own goal."""
        motion_plan = yield from self.move(context)
        if not self.instruction.projected:
            yield from context.require(motion_plan.goal, SETTLE_S)

    def move(
        self, context: ExecutionContext, watch: Callable[[], None] | None = None, prelude: Iterable[None] = ()
    ) -> Behavior[MotionPlan]:
        """Plans, and moves. A `prelude` is a behavior that comes in between, and leaves the arm where it is."""
        targets = self.targets
        world = context.world
        yield from wait_until_visible(context, targets)
        planned_s = world.time_s
        group, motion_plan, moves = yield from self._plan(context)
        if aim := motion_plan.after.state.grasp_targets.get(context.resource):
            world.grasp_targets[context.resource] = aim
        aimed_at = {name: group.state.poses[name] for name in targets if name not in group.carried}
        target = TargetMonitor(context, aimed_at, planned_s)
        if moves and (learned := context.station.policies.get(self.instruction.opcode)):
            yield from execute_policy(context, learned, motion_plan, moves, target, watch)
        else:
            yield from prelude
            blockage = BlockageMonitor(context, moves, motion_plan.handled, planned_s)
            passing = motion_plan.passing or motion_plan.goal
            yield from execute_segments(context, moves, motion_plan.goal, target, blockage, watch, passing)
            if context.on_tail:
                return replace(motion_plan, goal=passing)
        return motion_plan

    def _plan(self, context: ExecutionContext) -> Behavior[tuple[GroupState, MotionPlan, list[TimedSegment]]]:
        """Plans the motion. What cannot be planned in passing is planned once more at rest."""
        flies_by = context.successor is not None
        if context.on_tail:
            try:
                return (yield from plan_motion(context, self.prepare, flies_by=flies_by))
            except Failure as failure:
                if not failure.error.matches("PLANNING"):
                    raise
            yield from context.play_out()
        return (yield from plan_motion(context, self.prepare, flies_by=flies_by))


def held_load(group: GroupState, entity: str) -> AttachedObject:
    """The hand's load. Raises unless it is this entity."""
    if group.load is None or group.load.entity != entity:
        raise not_held(entity)
    return group.load


def not_held(entity: str) -> Failure:
    """The failure of a step that needs the entity to be held."""
    return Failure(Code.UNSATISFIED, f"grasped({entity}) is false: no hand holds it", claims=[f"grasped({entity})"])


def check_empty(group: GroupState, entity: str) -> None:
    """Raises unless the hand is free to take the entity."""
    if group.load:
        cause = f"{entity!r} cannot be taken: the hand already holds {group.load.entity!r}"
        raise Failure(Code.UNSATISFIED, cause, entity=entity, held=group.load.entity)


def check_local(group: GroupState, entity: str, opcode: str) -> None:
    """Raises if the hand is too far from the entity for an opcode that makes only a local move."""
    away_m = group.scene.distance_m(group.state, group.limb.hand | group.carried, group.scene.subtree(entity), 10)
    if away_m > LOCAL_M and entity not in group.carried:
        cause = f"the hand is {away_m:.3f} m from {entity!r}; {opcode} moves at most {LOCAL_M} m, so REACH first"
        raise Failure(Code.UNSATISFIED, cause, entity=entity, distance_m=away_m)


def check_unbound(group: GroupState) -> None:
    """Raises if the hand holds something that it may not move freely."""
    if group.load and group.load.jointed:
        cause = f"the hand holds {group.load.entity!r}, which only EXERT can move; RELEASE it first"
        raise Failure(Code.UNSATISFIED, cause, held=group.load.entity)
    if group.load and group.load.grasp.shared:
        cause = f"{group.load.entity!r} was taken with both hands, so {group.resource!r} cannot move alone with it"
        raise Failure(Code.UNSATISFIED, cause, held=group.load.entity)
    if group.load and (other := group.state.holder(group.load.entity, group.resource)):
        cause = f"{other!r} has a grasp of its own on {group.load.entity!r} too; RELEASE one first"
        raise Failure(Code.UNSATISFIED, cause, held=group.load.entity)


def check_movable(manifest: Manifest, entity: str) -> None:
    """Raises for an entity that cannot be grasped at all."""
    if manifest.by_id[entity].mobility == "fixed" or not manifest.by_id[entity].shapes:
        raise Failure(
            Code.PARAMETER, f"{entity!r} is fixed, or has nothing solid, so it cannot be taken", entity=entity
        )
