"""Executes canonical actions one after another, each under its monitors."""

import math
from collections.abc import Callable
from functools import partial

from eisa.executor.context import Behavior, ExecutionContext, Monitor, Tail
from eisa.executor.control.admittance import AdmittanceController
from eisa.executor.control.controller import Slowdown
from eisa.executor.control.spiral_search import SpiralSearch
from eisa.executor.monitors.contact import AssistMonitor, CollisionMonitor, SlipMonitor, WristMonitor
from eisa.executor.monitors.scene_change import BlockageMonitor, TargetMonitor
from eisa.executor.monitors.step_away import StepAwayMonitor
from eisa.executor.monitors.torso import TorsoMonitor
from eisa.executor.motion_plan import TimedSegment
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Condition
from eisa.retarget import CanonicalAction
from eisa.retarget.insertion import MATING_PHASES
from eisa.retarget.time_parameterization import Trajectory

RELAX_S = 2.0
NEARLY_DOWN = 0.7  # of an approach's time
FLY_BY_FROM = 0.45  # of a last segment's time
CONTACTS = ("touch", "close", "open")


def execute_segments(
    context: ExecutionContext,
    moves: list[TimedSegment],
    goal: Condition,
    target: TargetMonitor,
    blockage: BlockageMonitor,
    watch: Callable[[], None] | None,
    passing: Condition | None = None,
) -> Behavior[None]:
    """Plays each segment. One that stalls ends the whole, as does one that feels for support once the goal is met.

    Once `passing` is true in the last one, with the successor ready, it returns and leaves the arm on that tail.
    """
    controller = context.controller
    gripper = context.gripper
    touching = False
    admittance = None
    for index, (action, trajectory) in enumerate(moves):
        phase = action.timing.phase
        yield from context.play_out(unless=partial(_can_blend, context, trajectory, index))
        blockage.index = index
        while controller.wanted_rate == 0 or _gate_is_shut(context, index):
            yield
        search = SpiralSearch(context, action) if phase == "search" else None
        admittance = AdmittanceController(context, action, admittance) if action.force_budget and not search else None
        if not touching:
            target.check()
        if (phase in CONTACTS or action.force_budget) and not touching:
            touching = True
            yield from context.revalidate()
        jaws_wait = bool(action.tactile_target) and controller.can_blend(trajectory)  # a blend is clear as they are
        own = _begin(context, action, jaws_wait=jaws_wait)
        context.stop_monitors = [own[-1], blockage]
        monitors = [*own, *(filter(None, (admittance, search)) if touching else (target, blockage))]
        checks = [*filter(None, [watch]), *(monitor.check for monitor in monitors), context.watch_tail]
        support = TemporalPredicate(goal, context.evaluator) if "support" in action.monitors else None
        effect = TemporalPredicate(goal, context.evaluator) if phase == "drive" and index == len(moves) - 1 else None
        controller.play(trajectory)
        while controller.playing or gripper.moving or _is_working(admittance, search, effect):
            for check in checks:
                check()
            if admittance and admittance.stalled:
                return (yield from _unload(context, admittance, goal, gives_way=phase in MATING_PHASES))
            if support and (phase == "touch" or controller.progress > NEARLY_DOWN) and support.look().truth == "true":
                yield from context.brake()
                if support.look().truth == "true":  # and was not just the bump of first contact
                    return _arrived(context)
            if jaws_wait and not controller.blending:
                jaws_wait = False
                _begin_jaws(context, action)
            if _runs_on(context, moves, index, passing) and controller.trajectory:
                context.tail = Tail(controller.trajectory, own, blockage)
                break
            yield
            context.progress = (index + controller.progress) / len(moves)
            gripper.advance(context.active_s)
        yield from _relax(context, admittance, phase)
    return (yield from _leave(context, in_flight=bool(moves) and context.on_tail))


def _relax(context: ExecutionContext, admittance: AdmittanceController | None, phase: str) -> Behavior[None]:
    if admittance and phase == "screw":  # or the next stroke would be planned for an arm that is still bent
        yield from _back_off(context, admittance)
    if admittance and phase in ("insert", "seat"):  # or the hand would spring forward as it lets go
        yield from _give_way(context, admittance)
    context.controller.resume(Slowdown.EFFORT)


def _leave(context: ExecutionContext, *, in_flight: bool) -> Behavior[None]:
    if in_flight:
        context.station.reservations.leave(context.resource, done=True)
        return
    yield from context.play_out()
    _arrived(context)
    context.stop_monitors = []


def _runs_on(context: ExecutionContext, moves: list[TimedSegment], index: int, passing: Condition | None) -> bool:
    """Whether to leave a segment now, in motion: for the next one, or for the next instruction."""
    if moves[index][0].timing.stop_at_goal:
        return False
    if index + 1 < len(moves):
        return _can_blend(context, moves[index + 1][1], index + 1)
    return _can_fly_by(context, passing)


def _can_blend(context: ExecutionContext, trajectory: Trajectory, segment: int) -> bool:
    """Whether a segment can begin now, in motion: the jaws are done, and no other arm has yet to pass."""
    if not context.controller.can_blend(trajectory) or context.gripper.moving:
        return False
    reservation = context.station.reservations.by_resource.get(context.resource)
    return reservation is None or reservation.waits_for(segment) is None


def _can_fly_by(context: ExecutionContext, passing: Condition | None) -> bool:
    """Whether the last segment is half played, with its goal true and the next motion ready to take over."""
    controller = context.controller
    if not (passing and context.successor and context.successor.is_ready()):
        return False
    if controller.progress < FLY_BY_FROM or controller.blending or context.gripper.moving or not controller.unhindered:
        return False
    return TemporalPredicate(passing, context.evaluator).look().truth == "true"


def _arrived(context: ExecutionContext) -> None:
    context.controller.drop()
    context.station.reservations.leave(context.resource, done=True)


def _gate_is_shut(context: ExecutionContext, segment: int) -> bool:
    """Whether another arm has yet to pass where this segment goes. Raises if it never will."""
    if (reservation := context.station.reservations.by_resource.get(context.resource)) is None:
        return False
    reservation.segment = segment
    if (other := reservation.waits_for(segment)) and other.state == "abandoned":
        raise Failure(Code.BLOCKED, f"{other.resource!r} has stopped in the way", resource=other.resource)
    return other is not None


def _is_working(
    admittance: AdmittanceController | None, search: SpiralSearch | None, effect: TemporalPredicate | None
) -> bool:
    """Whether, at the end of its path, it has yet to find its hole, build up its force or drive the last little way."""
    if admittance is None:
        return search is not None and search.searching
    short = effect is not None and effect.look().truth == "false"
    admittance.overdrive(short)
    return short or not admittance.engaged


def _unload(
    context: ExecutionContext, admittance: AdmittanceController, goal: Condition, *, gives_way: bool
) -> Behavior[None]:
    """Effort that rises with the effect achieved means seated, and without it jammed. A jam is given way to."""
    values = {"force_n": admittance.force_n, "torque_nm": admittance.torque_nm, "share_of_budget": admittance.peak}
    context.controller.stop(Slowdown.EFFORT)
    verdict = TemporalPredicate(goal, context.evaluator).look()
    end_s = context.active_s + RELAX_S
    gives_way |= verdict.broken
    while not context.controller.at_rest or (gives_way and not admittance.relax() and context.active_s < end_s):
        yield
    context.controller.drop()
    effort = "{force_n:.1f} N and {torque_nm:.2f} N*m, {share_of_budget:.0%} of its budget".format(**values)
    if admittance.peak > 1:
        raise Failure(Code.WRENCH, f"the effort rose to {effort}", constraint="wrench_goal", **values)
    if verdict.broken:
        context.evidence += verdict.evidence
        raise Failure(Code.JAMMED, f"it would go no further at {effort}: {verdict}", **values)
    context.outputs |= {"stop": "seated", **values}


def _give_way(context: ExecutionContext, admittance: AdmittanceController) -> Behavior[None]:
    end_s = context.active_s + RELAX_S
    while not admittance.relax() and context.active_s < end_s:
        yield


def _back_off(context: ExecutionContext, admittance: AdmittanceController) -> Behavior[None]:
    end_s = context.active_s + RELAX_S
    while not admittance.ease() and context.active_s < end_s:
        yield


def open_jaws(context: ExecutionContext, gap_m: float) -> Behavior[None]:
    """Moves the jaws to a gap, and waits for them."""
    context.gripper.hold(gap_m)
    yield from _await_jaws(context)


def tighten(context: ExecutionContext, force_n: float) -> Behavior[None]:
    """Raises the grip to this force, if it is lower, and waits for it."""
    if force_n > context.gripper.command.force_n:
        context.gripper.hold(force_n=force_n)
        yield from _await_jaws(context)


def _await_jaws(context: ExecutionContext) -> Behavior[None]:
    end_s = context.active_s + context.world.end_effectors[context.resource].timeout_s(math.inf)
    while context.active_s < end_s and not context.gripper.reached:
        yield


def _begin(context: ExecutionContext, action: CanonicalAction, *, jaws_wait: bool) -> list[Monitor]:
    context.station.actions.append((context.instruction.instruction_id, action))
    if action.tactile_target:
        context.world.grasps.pop(context.resource, None)
    if not jaws_wait:
        _begin_jaws(context, action)
    return monitors_of(context, action)


def _begin_jaws(context: ExecutionContext, action: CanonicalAction) -> None:
    context.gripper.begin(action.tactile_target, action.safety_envelope.grip_n, context.active_s)


def monitors_of(context: ExecutionContext, action: CanonicalAction) -> list[Monitor]:
    """The monitors that an action asks for. The last one watches for collisions."""
    world = context.world
    resource = context.resource
    monitors = list[Monitor]()
    if "slip" in action.monitors and (grasp := world.grasps.get(resource)):
        monitors.append(SlipMonitor(world, resource, grasp.load.entity))
    if world.assembly.torso:
        monitors.append(TorsoMonitor(context))
    if world.assembly.base:
        monitors.append(AssistMonitor(world, resource, context.arm, context.touchable))
    if world.now.stance:
        monitors.append(StepAwayMonitor(world))
    collisions = WristMonitor if world.infers_touch else CollisionMonitor
    return [*monitors, collisions(world, resource, action, context.touchable)]
