"""The closed loop that the two-handed forms of all opcodes share."""

from dataclasses import replace
from typing import Any, ClassVar

from eisa.executor.context import Behavior, ExecutionContext, Monitor
from eisa.executor.control.pair import PairController
from eisa.executor.monitors.scene_change import BlockageMonitor, TargetMonitor
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.motion_search import TwoHandedStage
from eisa.executor.opcodes.base import SETTLE_S, Motion
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.executor.references import wait_until_visible
from eisa.executor.retry import with_retries
from eisa.executor.trajectory_execution import CONTACTS, NEARLY_DOWN, monitors_of
from eisa.executor.two_handed.timing import PairMove, pair_actions, timed_moves
from eisa.isa.predicates import Condition
from eisa.isa.references import BOTH_HANDS
from eisa.planning.constraints import PathConstraints
from eisa.planning.group import GroupState
from eisa.planning.pair.group import PairState, bound_to
from eisa.planning.state import SceneState, shared_entity
from eisa.retarget import CanonicalAction


class PairMotion(TwoHandedStage):
    """The two-handed form of a `motion`, which keeps the plans and the choices of the search for it."""

    recoverable: ClassVar[tuple[str, ...]] = Motion.recoverable

    def __init__(self, motion: Motion[Any]) -> None:
        self.motion = motion
        self.instruction = motion.instruction

    def is_called_for(self, state: SceneState) -> bool:
        """Also if it is about an object that both hands hold."""
        return self.is_asked_for or shared_entity(state.loads.values()) == self.motion.agent

    def actions(self, group: GroupState, plan: MotionPlan) -> tuple[CanonicalAction, ...]:
        assert isinstance(group, PairState)
        return tuple(action for both in pair_actions(self.instruction, group, plan) for action in both)

    def run(self, context: ExecutionContext) -> Behavior[None]:
        return with_retries(context, lambda: self.attempt(context), self.recoverable)

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        """One try: plans, moves, and verifies the motion's own goal."""
        plan = yield from self.move(context)
        if not self.instruction.projected:
            yield from context.require(plan.goal, SETTLE_S)

    def before(self, context: ExecutionContext, plan: MotionPlan, phase: str) -> Behavior[None]:
        """What comes before a segment of this phase, with both arms at rest."""
        yield from ()

    def move(self, context: ExecutionContext) -> Behavior[MotionPlan]:
        """Plans for both arms, and moves them."""
        world = context.world
        targets = self.motion.targets
        yield from wait_until_visible(context, targets)
        planned_s = world.time_s

        def planned(group: GroupState) -> tuple[GroupState, MotionPlan, list[PairMove]]:
            pair = bound_to(group, BOTH_HANDS)
            assert isinstance(pair, PairState)
            plan = self.motion.prepare(pair)
            return pair, plan, timed_moves(self.instruction, pair, plan, world.info.period_s)

        pair, plan, moves = yield from context.plan_async(planned)
        context.constraints = plan.after.constraints
        world.grasp_targets.clear()
        world.grasp_targets.update(plan.after.state.grasp_targets)
        aimed_at = {name: pair.state.poses[name] for name in targets if name not in pair.carried}
        target = TargetMonitor(context, aimed_at, planned_s)
        blockage = BlockageMonitor(context, [(both[0], path) for both, path in moves], plan.handled, planned_s)
        touching = False
        for index, move in enumerate(moves):
            phase = move.actions[0].timing.phase
            blockage.index = index
            while context.controller.wanted_rate == 0:
                yield
            if not touching:
                target.check()
            if phase in CONTACTS and not touching:
                touching = True
                yield from context.revalidate()
            yield from self.before(context, plan, phase)
            monitors = _begin(context, move)
            context.stop_monitors = [*monitors[-2:], blockage]
            if (yield from _play(context, move, plan.goal, monitors if touching else [*monitors, target, blockage])):
                break
            context.progress = (index + 1) / len(moves)
        context.controller.drop()
        context.stop_monitors = []
        return plan


def pair_controller(context: ExecutionContext) -> PairController:
    """The controller of both arms."""
    assert isinstance(context.controller, PairController)
    return context.controller


def _begin(context: ExecutionContext, move: PairMove) -> list[Monitor]:
    """Starts each hand's part of a move, and gives the monitors. The last two watch for collisions."""
    world = context.world
    hands = world.assembly.robot.pair
    constraints = context.constraints or PathConstraints()
    own = []
    for hand, other, action in zip(hands, hands[::-1], move.actions, strict=True):
        context.station.actions.append((context.instruction.instruction_id, action))
        target = world.grasp_targets.get(hand)
        grasp = world.grasps.get(hand)
        presses = grasp.load.grasp.presses if grasp else bool(target and target.grasp.presses)
        grip_n = None if presses else action.safety_envelope.grip_n
        context.station.grippers[hand].begin(action.tactile_target, grip_n, context.active_s)
        on_load = world.assembly.limbs[other].hand if grasp else frozenset()
        alone = replace(constraints, touchable=constraints.touchable | on_load)
        own.append(monitors_of(replace(context, resource=hand, constraints=alone), action))
    return [*(monitor for each in own for monitor in each[:-1]), *(each[-1] for each in own)]


def _play(context: ExecutionContext, move: PairMove, goal: Condition, monitors: list[Monitor]) -> Behavior[bool]:
    """Plays one move under its monitors. Whether it was feeling for a support, and has found it."""
    controller = context.controller
    grippers = [context.station.grippers[hand] for hand in context.world.assembly.robot.pair]
    action = move.actions[0]
    support = TemporalPredicate(goal, context.evaluator) if "support" in action.monitors else None
    controller.play(move.trajectory)
    while controller.playing or any(gripper.moving for gripper in grippers):
        for monitor in monitors:
            monitor.check()
        is_low = action.timing.phase == "touch" or controller.progress > NEARLY_DOWN
        if support and is_low and support.look().truth == "true":
            yield from context.brake()
            if support.look().truth == "true":  # and was not just the bump of first contact
                return True
        yield
        for gripper in (each for each in grippers if not each.frozen):
            gripper.advance(context.active_s)
    return False
