"""A planned motion, and its performance as canonical actions."""

from dataclasses import dataclass

import numpy as np

from eisa.executor.judging.watch import Watch
from eisa.executor.monitors import CollisionMonitor, SlipMonitor
from eisa.executor.run import Behaviour, Run
from eisa.geometry.transform import norm
from eisa.hardware.protocol import GripCommand
from eisa.isa.instruction import Instruction
from eisa.isa.predicates import Condition
from eisa.motion.situation import Load
from eisa.motion.stance import Leg, Stance
from eisa.retarget import CanonicalAction, Grounding, Hold, Waypoint, retarget, time_scale
from eisa.retarget.timing import Trajectory

JAWS_STILL_M = 0.0002  # over two ticks
JAWS_THERE_M = 0.001
JAWS_AT_MOST_S = 1.0  # past the time that their whole stroke takes


@dataclass(frozen=True)
class Manoeuvre:
    """`after` is what it should leave behind, and `goal` how to tell. `handled` is what the hand may touch."""

    legs: list[Leg]
    after: Stance
    goal: Condition
    handled: frozenset[str] = frozenset()


Move = tuple[CanonicalAction, Trajectory]


def hold_of(stance: Stance, load: Load) -> Hold:
    """Riders add their mass, and shift its centre."""
    entities = stance.cell.entities
    masses = np.array([entities[name].mass_kg for name in load.grips]) + 1e-12
    center = masses @ np.array([stance.cell.center(name, load.grips) for name in load.grips]) / masses.sum()
    lever = (center - load.grip.apply(load.pinch.contact)) * [
        1,
        0,
        1,
    ]  # in the tool's frame, where the jaws close along y
    up = load.grip.rotation @ load.rest_rotation[2]
    return Hold(
        entity=load.entity,
        mass_kg=float(masses.sum()),
        friction=min(entities[load.entity].friction, stance.limb.manipulator.gripper.pad_friction),
        lever_m=norm(lever),
        level_lever_m=norm(lever - up * (lever @ up)),
        width_m=load.pinch.width_m,
        loose=len(load.grips) > 1,
        force_n=load.force_n or None,
    )


def moves_of(instruction: Instruction, stance: Stance, manoeuvre: Manoeuvre, period_s: float) -> list[Move]:
    tools = [[stance.arm.tool(joints) for joints in leg.path] for leg in manoeuvre.legs]
    ends = (
        Waypoint(leg.phase, poses[-1].to_pose(), leg.gap_m) for leg, poses in zip(manoeuvre.legs, tools, strict=True)
    )
    load = stance.load or manoeuvre.after.load
    grounding = Grounding(
        stance.resource, tuple(ends), hold_of(stance, load) if load else None, tuple(sorted(manoeuvre.handled))
    )
    actions, arm = retarget(instruction, stance.cell.assembly.robot, grounding), stance.limb.manipulator.arm
    return [
        (action, time_scale(leg.path, poses, arm, action.safety_envelope.motion_bounds, period_s))
        for action, leg, poses in zip(actions, manoeuvre.legs, tools, strict=True)
    ]


def perform(run: Run, moves: list[Move], goal: Condition) -> Behaviour[None]:
    """An action that feels for support ends the whole, as soon as the goal is met."""
    world, pilot, resource = run.world, run.pilot, run.resource
    gripper = world.assembly.limbs[resource].manipulator.gripper
    for index, (action, trajectory) in enumerate(moves):
        run.station.actions.append({"instruction_id": str(run.instruction.instruction_id), **action.to_wire()})
        monitors: list[CollisionMonitor | SlipMonitor] = [CollisionMonitor(world, resource, action)]
        if "slip" in action.monitors and resource in world.grasps:
            monitors.append(SlipMonitor(world, resource, world.grasps[resource].load.entity))
        support = Watch(goal, run.judge) if "support" in action.monitors else None
        if jaws := action.tactile_target:
            pilot.grip = GripCommand(0 if jaws.contact else jaws.gap_m, action.force_budget or pilot.grip.force_n)
        pilot.play(trajectory)
        jaws_by_s = world.time_s + gripper.opening_m / gripper.speed_m_s + JAWS_AT_MOST_S
        while pilot.playing or (jaws and world.time_s < jaws_by_s and not _jaws_done(run)):
            yield
            run.progress = (index + pilot.progress) / len(moves)
            for monitor in monitors:
                monitor.check()
            if (
                support
                and pilot.progress > 0.7 * (action.timing.phase == "approach")
                and support.look().truth == "true"
            ):
                yield from run.brake()
                if support.look().truth == "true":  # and was not just the bump of first contact
                    pilot.drop()
                    return


def _jaws_done(run: Run) -> bool:
    world, command = run.world, run.pilot.grip
    state = world.now.grips[world.assembly.limbs[run.resource].manipulator.gripper_part]
    if command.gap_m > 0:
        return abs(state.gap_m - command.gap_m) < JAWS_THERE_M
    still = abs(state.gap_m - world.gap_m(run.resource, ago=2)) < JAWS_STILL_M
    return still and (state.force_n is None or state.force_n > 0.9 * command.force_n)
