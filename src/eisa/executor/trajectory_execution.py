"""Performs canonical actions one after another, each under its monitors."""

from collections.abc import Callable

from eisa.executor.context import Behavior, ExecutionContext, Monitor
from eisa.executor.control.admittance import AdmittanceController
from eisa.executor.monitors.contact import AssistMonitor, CollisionMonitor, SlipMonitor, WristMonitor
from eisa.executor.monitors.scene_change import BlockageMonitor, TargetMonitor
from eisa.executor.motion_plan import TimedSegment
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.hardware.protocol import GripCommand
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Condition
from eisa.retarget import CanonicalAction

JAWS_STILL_M = 0.0002  # over two ticks
JAWS_THERE_M = 0.001
JAWS_AT_MOST_S = 1.0  # past the time that their whole stroke takes
GENTLE_PAST_M = 0.002  # a gentle close goes this far past the width before it presses in full
RELAX_S = 2.0
NEARLY_DOWN = 0.7  # of an approach's time
CONTACTS = ("touch", "close", "open")


def execute_segments(
    context: ExecutionContext,
    moves: list[TimedSegment],
    goal: Condition,
    target: TargetMonitor,
    blockage: BlockageMonitor,
    watch: Callable[[], None] | None,
) -> Behavior[None]:
    """An action that feels for support ends the whole, as soon as the goal is met. So does one that stalls."""
    controller = context.controller
    gripper = context.world.assembly.limbs[context.resource].manipulator.gripper
    touching = False
    compliance = None
    for index, (action, trajectory) in enumerate(moves):
        phase = action.timing.phase
        blockage.index = index
        while controller.wanted_rate == 0 or _gate_is_shut(context, index):
            yield
        compliance = AdmittanceController(context, action, compliance) if action.force_budget else None
        if not touching:
            target.check()
        if (phase in CONTACTS or compliance) and not touching:
            touching = True
            yield from context.revalidate()
        monitors = _begin(context, action)
        context.stop_monitors = [monitors[-1], blockage]
        monitors += [compliance] if compliance else [] if touching else [target, blockage]
        support = TemporalPredicate(goal, context.evaluator) if "support" in action.monitors else None
        effect = TemporalPredicate(goal, context.evaluator) if phase == "drive" and index == len(moves) - 1 else None
        controller.play(trajectory)
        jaws = action.tactile_target
        speed = (jaws and jaws.speed) or gripper.speed_m_s
        jaws_by_s = context.active_s + gripper.opening_m / speed + JAWS_AT_MOST_S
        while controller.playing or controller.jaws_moving or (compliance and _unfinished(compliance, effect)):
            if watch:
                watch()
            for monitor in monitors:
                monitor.check()
            if compliance and compliance.stalled:
                return (yield from _unload(context, compliance, goal))
            if support and (phase == "touch" or controller.progress > NEARLY_DOWN) and support.look().truth == "true":
                yield from context.brake()
                if support.look().truth == "true":  # and was not just the bump of first contact
                    return _arrived(context)
            yield
            context.progress = (index + controller.progress) / len(moves)
            if controller.jaws_moving and jaws and jaws.contact and controller.grip.gap_m > 0:
                gap_m = controller.grip.gap_m - speed * context.world.info.period_s
                controller.grip = controller.grip._replace(gap_m=gap_m if gap_m > jaws.gap_m - GENTLE_PAST_M else 0)
            else:
                controller.jaws_moving = (
                    controller.jaws_moving and context.active_s < jaws_by_s and not _jaws_done(context)
                )
        if compliance and phase == "screw":  # or the next stroke would be planned for an arm that is still bent
            eased_by_s = context.active_s + RELAX_S
            while not compliance.ease() and context.active_s < eased_by_s:
                yield
        controller.brakes.pop("effort", None)
    _arrived(context)
    context.stop_monitors = []
    return None


def _arrived(context: ExecutionContext) -> None:
    context.controller.drop()
    context.manager.reservations.leave(context.resource, done=True)


def _gate_is_shut(context: ExecutionContext, segment: int) -> bool:
    """Whether another arm has yet to pass where this leg goes. Raises if it never will."""
    if (lane := context.manager.reservations.lanes.get(context.resource)) is None:
        return False
    lane.segment = segment
    if (other := lane.waits_for(segment)) and other.state == "abandoned":
        raise Failure(Code.BLOCKED, f"{other.resource!r} has stopped in the way", resource=other.resource)
    return other is not None


def _unfinished(compliance: AdmittanceController, effect: TemporalPredicate | None) -> bool:
    """At the end of its path: it has yet to build up its force, or to drive the last little way."""
    compliance.overdriving = effect is not None and effect.look().truth == "false"
    return compliance.overdriving or not compliance.engaged


def _unload(context: ExecutionContext, compliance: AdmittanceController, goal: Condition) -> Behavior[None]:
    """Effort that rises with the effect achieved means seated, and without it jammed. A jam is given way to."""
    figures = {"force_n": compliance.force_n, "torque_nm": compliance.torque_nm, "share_of_budget": compliance.peak}
    context.controller.brakes["effort"] = 0
    verdict = TemporalPredicate(goal, context.evaluator).look()
    end_s = context.active_s + RELAX_S
    while not context.controller.still or (verdict.broken and not compliance.relax() and context.active_s < end_s):
        yield
    context.controller.drop()
    effort = "{force_n:.1f} N and {torque_nm:.2f} N*m, {share_of_budget:.0%} of its budget".format(**figures)
    if compliance.peak > 1:
        raise Failure(Code.WRENCH, f"the effort rose to {effort}", constraint="wrench_goal", **figures)
    if verdict.broken:
        context.evidence += verdict.evidence
        raise Failure(Code.JAMMED, f"it would go no further at {effort}: {verdict}", **figures)
    context.outputs |= {"stop": "seated", **figures}


def open_jaws(context: ExecutionContext, gap_m: float) -> Behavior[None]:
    return _work_jaws(context, context.controller.grip._replace(gap_m=gap_m))


def tighten(context: ExecutionContext, force_n: float) -> Behavior[None]:
    return _work_jaws(context, context.controller.grip._replace(force_n=force_n))


def _work_jaws(context: ExecutionContext, command: GripCommand) -> Behavior[None]:
    context.controller.grip = command
    end_s = context.active_s + JAWS_AT_MOST_S
    while context.active_s < end_s and not _jaws_done(context):
        yield


def _begin(context: ExecutionContext, action: CanonicalAction) -> list[Monitor]:
    world = context.world
    controller = context.controller
    resource = context.resource
    context.manager.actions.append((context.instruction.instruction_id, action))
    grip_n = action.safety_envelope.grip_n
    if jaws := action.tactile_target:
        world.grasps.pop(resource, None)
        closing_m = world.gap_m(resource) if jaws.speed else 0
        controller.grip = GripCommand(closing_m if jaws.contact else jaws.gap_m, grip_n or controller.grip.force_n)
    elif grip_n and grip_n > controller.grip.force_n:
        controller.grip = controller.grip._replace(force_n=grip_n)
    controller.jaws_moving = jaws is not None
    return monitors_of(context, action)


def monitors_of(context: ExecutionContext, action: CanonicalAction) -> list[Monitor]:
    """The last one watches for collisions."""
    world = context.world
    resource = context.resource
    monitors = list[Monitor]()
    if "slip" in action.monitors and (grasp := world.grasps.get(resource)):
        monitors.append(SlipMonitor(world, resource, grasp.load.entity))
    if world.assembly.base:
        monitors.append(AssistMonitor(world, resource, context.controller, context.touchable))
    collisions = WristMonitor if world.infers_touch else CollisionMonitor
    return [*monitors, collisions(world, resource, action, context.touchable)]


def _jaws_done(context: ExecutionContext) -> bool:
    world = context.world
    command = context.controller.grip
    state = world.now.grips[world.assembly.limbs[context.resource].manipulator.gripper_part]
    if command.gap_m > 0:
        return abs(state.gap_m - command.gap_m) < JAWS_THERE_M
    still = abs(state.gap_m - world.gap_m(context.resource, ago=2)) < JAWS_STILL_M
    began = context.world.gap_m(context.resource, ago=7) - state.gap_m > JAWS_STILL_M
    return still and (began if state.force_n is None else state.force_n > 0.9 * command.force_n)
