"""Performs canonical actions one after another, each under its monitors."""

from collections.abc import Callable

from eisa.executor.changes import BlockageMonitor, TargetMonitor
from eisa.executor.compliance import Compliance
from eisa.executor.judging.watch import Watch
from eisa.executor.manoeuvre import Move
from eisa.executor.monitors import AssistMonitor, CollisionMonitor, SlipMonitor, WristMonitor
from eisa.executor.run import Behaviour, Monitor, Run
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


def perform(
    run: Run,
    moves: list[Move],
    goal: Condition,
    target: TargetMonitor,
    blockage: BlockageMonitor,
    watch: Callable[[], None] | None,
) -> Behaviour[None]:
    """An action that feels for support ends the whole, as soon as the goal is met. So does one that stalls."""
    pilot, gripper = run.pilot, run.world.assembly.limbs[run.resource].manipulator.gripper
    touching, compliance = False, None
    for index, (action, trajectory) in enumerate(moves):
        phase, blockage.index = action.timing.phase, index
        while pilot.wanted_rate == 0 or _gate_is_shut(run, index):
            yield
        compliance = Compliance(run, action, compliance) if action.force_budget else None
        if not touching:
            target.check()
        if (phase in CONTACTS or compliance) and not touching:
            touching = True
            yield from run.revalidate()
        monitors = _begin(run, action)
        run.sentries = [monitors[-1], blockage]
        monitors += [compliance] if compliance else [] if touching else [target, blockage]
        support = Watch(goal, run.judge) if "support" in action.monitors else None
        effect = Watch(goal, run.judge) if phase == "drive" and index == len(moves) - 1 else None
        pilot.play(trajectory)
        jaws = action.tactile_target
        speed = (jaws and jaws.speed) or gripper.speed_m_s
        jaws_by_s = run.active_s + gripper.opening_m / speed + JAWS_AT_MOST_S
        while pilot.playing or pilot.jaws_moving or (compliance and _unfinished(compliance, effect)):
            if watch:
                watch()
            for monitor in monitors:
                monitor.check()
            if compliance and compliance.stalled:
                return (yield from _unload(run, compliance, goal))
            if support and (phase == "touch" or pilot.progress > NEARLY_DOWN) and support.look().truth == "true":
                yield from run.brake()
                if support.look().truth == "true":  # and was not just the bump of first contact
                    return _arrived(run)
            yield
            run.progress = (index + pilot.progress) / len(moves)
            if pilot.jaws_moving and jaws and jaws.contact and pilot.grip.gap_m > 0:
                gap_m = pilot.grip.gap_m - speed * run.world.info.period_s
                pilot.grip = pilot.grip._replace(gap_m=gap_m if gap_m > jaws.gap_m - GENTLE_PAST_M else 0)
            else:
                pilot.jaws_moving = pilot.jaws_moving and run.active_s < jaws_by_s and not _jaws_done(run)
        if compliance and phase == "screw":  # or the next stroke would be planned for an arm that is still bent
            eased_by_s = run.active_s + RELAX_S
            while not compliance.ease() and run.active_s < eased_by_s:
                yield
        pilot.brakes.pop("effort", None)
    _arrived(run)
    run.sentries = []
    return None


def _arrived(run: Run) -> None:
    run.pilot.drop()
    run.station.traffic.leave(run.resource, done=True)


def _gate_is_shut(run: Run, leg: int) -> bool:
    """Whether another arm has yet to pass where this leg goes. Raises if it never will."""
    if (lane := run.station.traffic.lanes.get(run.resource)) is None:
        return False
    lane.leg = leg
    if (other := lane.waits_for(leg)) and other.state == "abandoned":
        raise Failure(Code.BLOCKED, f"{other.resource!r} has stopped in the way", resource=other.resource)
    return other is not None


def _unfinished(compliance: Compliance, effect: Watch | None) -> bool:
    """At the end of its path: it has yet to build up its force, or to drive the last little way."""
    compliance.overdriving = effect is not None and effect.look().truth == "false"
    return compliance.overdriving or not compliance.engaged


def _unload(run: Run, compliance: Compliance, goal: Condition) -> Behaviour[None]:
    """Effort that rises with the effect achieved means seated, and without it jammed. A jam is given way to."""
    figures = {"force_n": compliance.force_n, "torque_nm": compliance.torque_nm, "share_of_budget": compliance.peak}
    run.pilot.brakes["effort"], verdict = 0, Watch(goal, run.judge).look()
    end_s = run.active_s + RELAX_S
    while not run.pilot.still or (verdict.broken and not compliance.relax() and run.active_s < end_s):
        yield
    run.pilot.drop()
    effort = "{force_n:.1f} N and {torque_nm:.2f} N*m, {share_of_budget:.0%} of its budget".format(**figures)
    if compliance.peak > 1:
        raise Failure(Code.WRENCH, f"the effort rose to {effort}", constraint="wrench_goal", **figures)
    if verdict.broken:
        run.evidence += verdict.evidence
        raise Failure(Code.JAMMED, f"it would go no further at {effort}: {verdict}", **figures)
    run.outputs |= {"stop": "seated", **figures}


def open_jaws(run: Run, gap_m: float) -> Behaviour[None]:
    return _work_jaws(run, run.pilot.grip._replace(gap_m=gap_m))


def tighten(run: Run, force_n: float) -> Behaviour[None]:
    return _work_jaws(run, run.pilot.grip._replace(force_n=force_n))


def _work_jaws(run: Run, command: GripCommand) -> Behaviour[None]:
    run.pilot.grip, end_s = command, run.active_s + JAWS_AT_MOST_S
    while run.active_s < end_s and not _jaws_done(run):
        yield


def _begin(run: Run, action: CanonicalAction) -> list[Monitor]:
    world, pilot, resource = run.world, run.pilot, run.resource
    run.station.actions.append((run.instruction.instruction_id, action))
    grip_n = action.safety_envelope.grip_n
    if jaws := action.tactile_target:
        world.grasps.pop(resource, None)
        closing_m = world.gap_m(resource) if jaws.speed else 0
        pilot.grip = GripCommand(closing_m if jaws.contact else jaws.gap_m, grip_n or pilot.grip.force_n)
    elif grip_n and grip_n > pilot.grip.force_n:
        pilot.grip = pilot.grip._replace(force_n=grip_n)
    pilot.jaws_moving = jaws is not None
    return monitors_of(run, action)


def monitors_of(run: Run, action: CanonicalAction) -> list[Monitor]:
    """The last one watches for collisions."""
    world, resource, monitors = run.world, run.resource, list[Monitor]()
    if "slip" in action.monitors and (grasp := world.grasps.get(resource)):
        monitors.append(SlipMonitor(world, resource, grasp.load.entity))
    if world.assembly.base:
        monitors.append(AssistMonitor(world, resource, run.pilot, run.touchable))
    collisions = WristMonitor if world.infers_touch else CollisionMonitor
    return [*monitors, collisions(world, resource, action, run.touchable)]


def _jaws_done(run: Run) -> bool:
    world, command = run.world, run.pilot.grip
    state = world.now.grips[world.assembly.limbs[run.resource].manipulator.gripper_part]
    if command.gap_m > 0:
        return abs(state.gap_m - command.gap_m) < JAWS_THERE_M
    still = abs(state.gap_m - world.gap_m(run.resource, ago=2)) < JAWS_STILL_M
    began = run.world.gap_m(run.resource, ago=7) - state.gap_m > JAWS_STILL_M
    return still and (began if state.force_n is None else state.force_n > 0.9 * command.force_n)
