"""Motion instructions as stages of the search: the choice of their arm, and the plans that are kept for execution."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import ClassVar, NamedTuple

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan, actions_of
from eisa.executor.motion_request import constrained
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.references import BOTH_HANDS
from eisa.planning.group import GroupState
from eisa.planning.pair.group import bound_to
from eisa.planning.search import NoSolution, search
from eisa.planning.stage import ARM, Choice, Hint, Rejection, Solution, Solutions, Stage
from eisa.planning.stages.pick import GraspTest
from eisa.planning.state import SceneState
from eisa.retarget import CanonicalAction

FULL_HORIZON = 16


class Lookahead(NamedTuple):
    """What comes after a motion. Its choices must suit those `following`, and a grasp the tests of those `later`."""

    following: tuple["MotionStage", ...] = ()
    later: tuple["MotionStage", ...] = ()


class Planned(NamedTuple):
    """A motion's solutions, the state in which it starts, and the resource that it is bound to."""

    motion: "MotionStage"
    resource: str
    start: GroupState
    solutions: list[Solution]


class TwoHandedStage(Stage):
    """What a motion is in the search and in execution, when it is bound to both hands."""

    @property
    def is_asked_for(self) -> bool:
        """Whether the graph asks for both hands by a grasp's intent."""
        return False

    def is_called_for(self, state: SceneState) -> bool:
        """Whether in this state the motion is to be made with both."""
        return self.is_asked_for

    @property
    def may_stand_in(self) -> bool:
        """Whether both hands may take over an object that is too wide or too heavy for one."""
        return False

    @abstractmethod
    def actions(self, group: GroupState, plan: MotionPlan) -> tuple[CanonicalAction, ...]:
        """The plan's canonical actions, of both hands. Raises if they are too weak for them."""

    @abstractmethod
    def run(self, context: ExecutionContext) -> Behavior[None]:
        """Runs it, in place of the motion's own behavior."""


class MotionStage(Stage):
    """The planning half of a motion instruction. It touches nothing live, so admission can plan it in advance.

    Admission gives it its `lookahead`, and `arms`, which lists the resources that it may be bound to, best first.
    One that `needs_lookahead` fails if what follows it cannot be planned; others then do as well as they can.
    """

    needs_lookahead: ClassVar[bool] = False
    instruction: Instruction
    lookahead = Lookahead()
    arms: Callable[["MotionStage", GroupState], list[str]]
    begins_with: tuple[str, ...] = ()  # the nodes that a goal counts from, and that see the world as this starts
    two_handed: TwoHandedStage | None = None
    hint: Hint | None = None
    planned_resource: str | None = None
    _stored: tuple[tuple[GroupState, list[Solution]], ...] = ()

    @property
    def targets(self) -> list[str]:
        """The entities whose poses the plan depends on."""
        return []

    @property
    def variable(self) -> str | None:
        """The graph's variable for its arm."""
        return None

    @property
    def horizon(self) -> int:
        """The most later motions that it is planned together with. Zero, if it makes no choice that they depend on."""
        return 0

    def turns(self) -> Sequence[str | None]:
        """The resources that it moves one after another. None stands for the one that it is bound to."""
        return (None,)

    def stage_for(self, group: GroupState) -> Stage:
        """Itself, or for both hands its two-handed form. Raises if it has none."""
        if group.binding != BOTH_HANDS:
            return self
        if self.two_handed is None:
            raise Failure(Code.RESOURCE, f"{self.instruction.opcode} cannot be done with both hands; name one")
        return self.two_handed

    def start(self, group: GroupState) -> GroupState:
        """The group under the instruction's path constraints. Raises if it may not start so."""
        if fresh := [node for node in self.begins_with if node not in group.state.earlier]:
            earlier = {**group.state.earlier, **dict.fromkeys(fresh, group.state.poses)}
            group = replace(group, state=replace(group.state, earlier=earlier))
        return constrained(self.instruction, group)

    def check_in_advance(self, group: GroupState) -> None:
        """Raises for what is a fault only before the motion has begun."""

    def grasp_test(self, entity: str) -> GraspTest | None:
        """A cheap test of whether a grasp of this entity suits the motion."""
        return None

    def work_points(self, group: GroupState, entity: str) -> list[Array]:
        """Where on this entity the motion works, if it knows that before its base is placed."""
        return []

    def explain_later(self, failure: Failure) -> Failure:
        """The refusal, if one of the `following` motions cannot be planned whatever this one chooses."""
        return failure

    def actions(self, group: GroupState, plan: MotionPlan) -> tuple[CanonicalAction, ...]:
        """The plan's canonical actions. Raises if the robot is too weak for them."""
        if self.two_handed and group.binding == BOTH_HANDS:
            return self.two_handed.actions(group, plan)
        return actions_of(self.instruction, group, plan)

    def prepare(self, group: GroupState) -> MotionPlan:
        """The stored plan if the world is as it foresaw, or else that of a new search that begins with its choices."""
        start = self.start(group)
        stored = [entry for entry in self._stored if entry[0].binding == start.binding]
        try:
            for then, solutions in stored:
                if then.state.is_like(start.state, start.tolerances.repeatability):
                    with suppress(Failure):
                        plan = MotionPlan.of([solution.connected() for solution in solutions])
                        if not (start.torso_still and any(start.moves_torso(each.path) for each in plan.segments)):
                            return plan
            start = replace(start, bindings={self.variable: group.binding} if self.variable else {})
            return MotionPlan.of(self._search_ahead(start))
        finally:
            self._stored = self._stored_besides(start.binding)
            self.hint = None

    def remember(self, planned: Planned, *, is_whole: bool) -> None:
        """Keeps a search's choices; and its plan too, if that search covered the whole lookahead."""
        solutions = [replace(solution, then=()) for solution in planned.solutions]
        sample = next((solution.sample for solution in solutions if solution.sample is not None), None)
        self.hint = None if sample is None else Hint(sample, planned.start.state)
        self.planned_resource = planned.resource
        self._stored = self._stored_besides(planned.start.binding)
        if is_whole:
            self._stored += ((planned.start, solutions),)

    def forget_plan(self) -> None:
        """Makes the next `prepare` search anew."""
        self._stored = ()

    def _stored_besides(self, resource: str) -> tuple[tuple[GroupState, list[Solution]], ...]:
        return tuple(entry for entry in self._stored if entry[0].binding != resource)

    def _search_ahead(self, start: GroupState) -> list[Solution]:
        following = known(self.lookahead.following, start.state)
        # A plan that an earlier search has shown to work need not have its later paths found again.
        connected = None if self.needs_lookahead and self.hint is None else 1
        first, *_ = search_motions(
            [self, *following],
            start,
            tolerates=lambda motion, _: motion is not self and not self.needs_lookahead,
            connected=connected,
            has_started=True,
        )
        return first.solutions


def known(motions: Sequence[MotionStage], state: SceneState) -> list[MotionStage]:
    """The motions up to the first whose target has not been seen."""
    return list(takewhile(lambda motion: all(name in state.poses for name in motion.targets), motions))


class BindArm(Stage):
    """Chooses the resource of a motion, unless it is given, and goes on to the motion's own stage.

    Both hands come last, and get their turn only if the object was too wide or too heavy for one.
    """

    max_path_failures = math.inf

    def __init__(self, motion: MotionStage, resource: str | None) -> None:
        self.motion = motion
        self._resource = resource

    def solutions(self, group: GroupState) -> Solutions:
        motion = self.motion
        resources = [self._resource] if self._resource else motion.arms(motion, group)
        if motion.two_handed and motion.two_handed.is_called_for(group.state):
            resources = [BOTH_HANDS]
        is_beyond_one = len(resources) == 1
        for resource in resources:
            if resource == BOTH_HANDS and not is_beyond_one:
                continue
            bindings = {**group.bindings, motion.variable: resource} if motion.variable else group.bindings
            try:
                start = motion.start(bound_to(replace(group, bindings=bindings), resource))
                stage = motion.stage_for(start)
                motion.check_in_advance(start)
            except Failure as failure:
                yield Rejection(failure, depends=frozenset(super().depends(group)))
                continue
            cause = yield Solution(start, then=(stage,), choices=(ARM,) if len(resources) > 1 else (), sample=resource)
            is_beyond_one |= isinstance(cause, Rejection) and cause.failure.error.matches(Code.TOO_WIDE, Code.TOO_HEAVY)

    def depends(self, group: GroupState) -> set[Choice]:
        """An earlier choice of an arm matters only while it keeps that arm's hand full."""
        return {ARM} if group.state.loads else set()


def search_motions(
    motions: Sequence[MotionStage],
    start: GroupState,
    *,
    tolerates: Callable[[MotionStage, Failure], bool] = lambda motion, failure: False,
    connected: int | None = None,
    has_started: bool = False,
) -> list[Planned]:
    """Plans motions in order, as one search, and leaves each with its plan and its choices.

    It ends before a motion whose failure it `tolerates`, and otherwise raises that failure with the motion's `node_id`.
    The first motion `has_started` if `start` is already bound and constrained for it.
    """
    turns = [(motion, resource) for motion in motions for resource in motion.turns()]
    if has_started:
        turns = [(motions[0], None), *(turn for turn in turns if turn[0] is not motions[0])]
    while True:
        stages: list[Stage] = [BindArm(*turn) for turn in turns]
        if has_started:
            stages[0] = motions[0].stage_for(start)
        planned = [motion for motion, _ in turns]
        try:
            results = search(stages, start, set(_commits(planned)), connected)
            break
        except NoSolution as failure:
            if not tolerates(planned[failure.index], failure):
                raise _refusal(planned, failure, has_started) from None
            del turns[failure.index :]
    if has_started:
        results[0].insert(0, Solution(start, sample=start.binding))
    steps = [
        Planned(motion, bound.sample, bound.after, rest)
        for motion, (bound, *rest) in zip(planned, results, strict=True)
    ]
    covered = set(planned)
    for step in steps:
        step.motion.remember(step, is_whole=covered.issuperset(step.motion.lookahead.following))
    return steps


def _commits(motions: Sequence[MotionStage]) -> Iterator[int]:
    """The places that no earlier motion looks ahead to, where the paths so far are planned."""
    awaited = set[MotionStage]()
    for index, motion in enumerate(motions):
        if motion not in awaited:
            yield index
        awaited.update(motion.lookahead.following)


def _refusal(motions: Sequence[MotionStage], failure: NoSolution, has_started: bool) -> Failure:
    failed = motions[failure.index]
    refusal: Failure = failure
    for earlier in motions[: failure.index]:
        if failed in earlier.lookahead.following:
            refusal = earlier.explain_later(refusal)
    node = {} if has_started and not failure.index else {"node_id": failed.instruction.name}
    return Failure(refusal.error.code, str(refusal), **{**node, **refusal.error.details})
