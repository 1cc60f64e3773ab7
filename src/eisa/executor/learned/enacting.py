"""A policy in place of an opcode's own trajectories. The plan still says what may be touched, and what the goal is.

Each chunk is filtered, given an end at rest, and checked against the scene before any of it is played. So the pilot
can stop on it as on any other trajectory, and the arm is safe while the policy thinks.
"""

import math
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from eisa.executor.judging.watch import Watch
from eisa.executor.learned.governor import Governor
from eisa.executor.learned.policy import Learned
from eisa.executor.learned.vectors import Targets, flat
from eisa.executor.manoeuvre import Manoeuvre, Move
from eisa.executor.performance import monitors_of
from eisa.executor.run import Behaviour, Monitor, Run
from eisa.geometry.transform import Array
from eisa.hardware.protocol import GripCommand, JointCommand
from eisa.isa.errors import Code
from eisa.motion.space import OVERLAP_M
from eisa.motion.stance import Stance
from eisa.retarget.timing import Trajectory, channel_limits

GOAL = "observation.goal"
AHEAD_S = 2.0  # of a chunk; the rest is dropped, and the policy asked again


def enact(
    run: Run,
    learned: Learned,
    manoeuvre: Manoeuvre,
    moves: list[Move],
    target: Monitor,
    watch: Callable[[], None] | None,
) -> Behaviour[None]:
    """Until the goal holds with the arm at rest, or the policy has finished."""
    yield from _have_the_floor(run)
    yield from run.revalidate()
    world, pilot, action = run.world, run.pilot, moves[-1][0]
    if not manoeuvre.after.load:
        world.grasps.pop(run.resource, None)
    exempt = tuple({name for each, _ in moves for name in each.safety_envelope.exempt})
    envelope = action.safety_envelope.model_copy(update={"exempt": exempt})
    monitors = monitors_of(run, action.model_copy(update={"safety_envelope": envelope}))
    run.sentries, goal = monitors[-1:], Watch(manoeuvre.goal, run.judge)
    monitors += [] if exempt else [target]
    course = Course(run, learned, manoeuvre, moves)

    def tick() -> bool:
        for check in (*(each.check for each in monitors), *filter(None, [watch])):
            check()
        return goal.look().truth == "true"

    learned.reset()
    while True:
        seen = course.observation()
        if (chunk := (yield from run.think(lambda _, seen=seen: learned.ask(seen)))) is None:  # type: ignore[misc]
            break
        while pilot.wanted_rate == 0 or (pilot.playing and not pilot.at_full_rate):
            tick()
            yield
        grips, met = course.play(learned.vectors.chunk(chunk)), False
        while not met and pilot.playing and (row := pilot.row) < len(grips):
            pilot.grip = grips[row]
            yield
            met = tick()
        if met:
            yield from run.brake()
            if tick() or goal.look().pending:
                pilot.drop()
                break
    while pilot.playing:
        tick()
        yield
    run.sentries = []
    run.station.traffic.leave(run.resource, done=True)


def _have_the_floor(run: Run) -> Behaviour[None]:
    """No lane says where a policy will go, so no other arm moves or plans meanwhile."""
    traffic = run.station.traffic
    traffic.leave(run.resource, done=not traffic.lanes.keys() - {run.resource})
    while traffic.lanes or not traffic.may_plan(run.resource, run.station.pilots):
        yield
    traffic.planner = run.resource


class Course:
    """Turns chunks into the pilot's trajectories, each joined on to the last."""

    def __init__(self, run: Run, learned: Learned, manoeuvre: Manoeuvre, moves: list[Move]) -> None:
        self._run, self._learned, self._manoeuvre = run, learned, manoeuvre
        world, legs = run.world, (action.safety_envelope.motion_bounds for action, _ in moves)
        bounds = max(legs, key=lambda each: each.v_max)  # a leg may be slower by choice, but none breaks a limit
        self._arm, self._period_s = world.arm(run.resource), world.info.period_s
        self._governor = Governor(world.assembly, run.resource, self._arm, bounds, self._period_s, learned.fps)
        self._limits = channel_limits(world.assembly.limbs[run.resource].manipulator.arm, bounds)
        load = manoeuvre.after.load
        self._most_n = load.ceiling_n if load else math.inf

    def observation(self) -> dict[str, Any]:
        run, after = self._run, self._manoeuvre.after
        return {
            **self._learned.vectors.observe(run.world),
            **self._learned.extras(),
            GOAL: np.array([*flat(after.tool), after.situation.gaps_m[run.resource]], np.float32),
            "instruction": run.instruction,
            "resource": run.resource,
        }

    def play(self, chunk: Array) -> list[GripCommand]:
        """Gives the jaws' command for each period. Only the bound arm's part of an action is used."""
        run, governor, grips = self._run, self._governor, list[GripCommand]()
        pilot, rows = run.pilot, [JointCommand(run.pilot.position, run.pilot.velocity)]
        if not np.allclose(governor.position, pilot.position, rtol=0, atol=1e-9):
            governor.start(*rows[0])
        frames = list(map(self._learned.vectors.unpack, chunk[: math.ceil(AHEAD_S * self._learned.fps)]))
        for frame in frames:
            ticks, grip = governor.aim(frame.joints[run.resource]), frame.grips[run.resource]
            rows += [governor.step() for _ in range(ticks)]
            grips += [grip._replace(force_n=min(grip.force_n, self._most_n))] * ticks
        tail = copy(governor)
        tail.brake()
        rows.append(tail.step())
        while tail.velocity.any():
            rows.append(tail.step())
        positions, velocities = map(np.array, zip(*rows, strict=True))
        self._check(positions, frames)
        twists = np.array([self._arm.jacobian(position) @ velocity for position, velocity in rows])
        rates = np.hstack([velocities, twists])
        speeds, surges = (_sizes(each) for each in (rates, np.gradient(rates, self._period_s, axis=0)))
        pilot.play(Trajectory(self._period_s, positions, velocities, speeds, surges, self._limits))
        return grips

    def _check(self, path: Array, frames: list[Targets]) -> None:
        run, handled = self._run, self._manoeuvre.handled
        stance = Stance(run.world.cell, run.station.situation(run.resource), run.resource, self._manoeuvre.after.fences)
        if not stance.load:
            stance = stance.opened(max(each.grips[run.resource].gap_m for each in frames))
        space = stance.space().excusing(stance.joints).allowing(stance.limb.hand, handled | stance.carried, -math.inf)
        space.allowing(stance.carried, stance.cell.entities, -2 * OVERLAP_M)  # what it carries may be set down
        if hit := space.first_hit(path):
            raise hit.failure(Code.CLEARANCE, "the policy was stopped short: further on")


def _sizes(rates: Array) -> Array:
    """Of each joint, and then of the tool's travel and turn."""
    return np.hstack([np.abs(rates[:, :-6]), np.linalg.norm(rates[:, -6:].reshape(-1, 2, 3), axis=2)])
