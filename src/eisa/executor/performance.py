"""Performs canonical actions one after another, each under its monitors."""

from typing import Protocol

from eisa.executor.changes import BlockageMonitor, TargetMonitor
from eisa.executor.judging.watch import Watch
from eisa.executor.manoeuvre import Move
from eisa.executor.monitors import CollisionMonitor, SlipMonitor
from eisa.executor.run import Behaviour, Run
from eisa.hardware.protocol import GripCommand
from eisa.isa.predicates import Condition
from eisa.retarget import CanonicalAction

JAWS_STILL_M = 0.0002  # over two ticks
JAWS_THERE_M = 0.001
JAWS_AT_MOST_S = 1.0  # past the time that their whole stroke takes
GENTLE_PAST_M = 0.002  # a gentle close goes this far past the width before it presses in full
NEARLY_DOWN = 0.7  # of an approach's time
CONTACTS = ("touch", "close", "open")


class Monitor(Protocol):
    def check(self) -> None: ...


def perform(
    run: Run, moves: list[Move], goal: Condition, target: TargetMonitor, blockage: BlockageMonitor
) -> Behaviour[None]:
    """An action that feels for support ends the whole, as soon as the goal is met."""
    pilot, gripper = run.pilot, run.world.assembly.limbs[run.resource].manipulator.gripper
    for index, (action, trajectory) in enumerate(moves):
        phase, blockage.index = action.timing.phase, index
        while pilot.wanted_rate == 0:
            yield
        if phase in CONTACTS:
            yield from run.revalidate()
        target.check()
        monitors = _begin(run, action) + ([] if phase in CONTACTS else [target, blockage])
        support = Watch(goal, run.judge) if "support" in action.monitors else None
        pilot.play(trajectory)
        jaws = action.tactile_target
        speed = (jaws and jaws.speed) or gripper.speed_m_s
        jaws_by_s = run.active_s + gripper.opening_m / speed + JAWS_AT_MOST_S
        while pilot.playing or pilot.jaws_moving:
            for monitor in monitors:
                monitor.check()
            if support and (phase == "touch" or pilot.progress > NEARLY_DOWN) and support.look().truth == "true":
                yield from run.brake()
                if support.look().truth == "true":  # and was not just the bump of first contact
                    pilot.drop()
                    return
            yield
            run.progress = (index + pilot.progress) / len(moves)
            if pilot.jaws_moving and jaws and jaws.contact and pilot.grip.gap_m > 0:
                gap_m = pilot.grip.gap_m - speed * run.world.info.period_s
                pilot.grip = pilot.grip._replace(gap_m=gap_m if gap_m > jaws.gap_m - GENTLE_PAST_M else 0)
            else:
                pilot.jaws_moving = pilot.jaws_moving and run.active_s < jaws_by_s and not _jaws_done(run)


def open_jaws(run: Run, gap_m: float) -> Behaviour[None]:
    run.pilot.grip, end_s = GripCommand(gap_m, run.pilot.grip.force_n), run.active_s + JAWS_AT_MOST_S
    while run.active_s < end_s and not _jaws_done(run):
        yield


def _begin(run: Run, action: CanonicalAction) -> list[Monitor]:
    world, pilot, resource = run.world, run.pilot, run.resource
    run.station.actions.append({"instruction_id": str(run.instruction.instruction_id), **action.to_wire()})
    if jaws := action.tactile_target:
        world.grasps.pop(resource, None)
        closing_m = world.gap_m(resource) if jaws.speed else 0
        pilot.grip = GripCommand(closing_m if jaws.contact else jaws.gap_m, action.force_budget or pilot.grip.force_n)
    pilot.jaws_moving = jaws is not None
    monitors: list[Monitor] = []
    if "slip" in action.monitors and (grasp := world.grasps.get(resource)):
        monitors.append(SlipMonitor(world, resource, grasp.load.entity))
    return [*monitors, CollisionMonitor(world, resource, action, run.fences.touchable if run.fences else frozenset())]


def _jaws_done(run: Run) -> bool:
    world, command = run.world, run.pilot.grip
    state = world.now.grips[world.assembly.limbs[run.resource].manipulator.gripper_part]
    if command.gap_m > 0:
        return abs(state.gap_m - command.gap_m) < JAWS_THERE_M
    still = abs(state.gap_m - world.gap_m(run.resource, ago=2)) < JAWS_STILL_M
    began = run.world.gap_m(run.resource, ago=7) - state.gap_m > JAWS_STILL_M
    return still and (began if state.force_n is None else state.force_n > 0.9 * command.force_n)
