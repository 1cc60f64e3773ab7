"""Runs a learned policy in place of an opcode's trajectories. The plan still gives the goal and what may be touched.

Each chunk is filtered, given an end at rest, and checked against the scene before any of it is played. So the
controller can stop on it as on any other trajectory, and the arm is safe while the policy thinks.
"""

import math
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext, Monitor
from eisa.executor.control.joint_trajectory import group_limits
from eisa.executor.learned.arm_actions import flat
from eisa.executor.learned.policy import Learned
from eisa.executor.learned.safety_filter import SafetyFilter
from eisa.executor.learned.spaces import Targets
from eisa.executor.motion_plan import MotionPlan, TimedSegment
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.executor.trajectory_execution import monitors_of
from eisa.geometry.transform import Array
from eisa.hardware.protocol import GripCommand, JointCommand
from eisa.isa.errors import Code
from eisa.planning.collision import OVERLAP_M
from eisa.planning.group import GroupState
from eisa.retarget.time_parameterization import Trajectory, channel_limits

GOAL = "observation.goal"
AHEAD_S = 2.0  # of a chunk; the rest is dropped, and the policy asked again


def execute_policy(
    context: ExecutionContext,
    learned: Learned,
    motion_plan: MotionPlan,
    moves: list[TimedSegment],
    target: Monitor,
    watch: Callable[[], None] | None,
) -> Behavior[None]:
    """Plays the learned policy's actions until the goal holds with the arm at rest, or the policy has finished."""
    yield from _reserve_workspace(context)
    yield from context.revalidate()
    world = context.world
    controller = context.controller
    action = moves[-1][0]
    if not motion_plan.after.load:
        world.grasps.pop(context.resource, None)
    exempt = tuple({name for each, _ in moves for name in each.safety_envelope.exempt})
    envelope = action.safety_envelope.model_copy(update={"exempt": exempt})
    monitors = monitors_of(context, action.model_copy(update={"safety_envelope": envelope}))
    context.stop_monitors = monitors[-1:]
    goal = TemporalPredicate(motion_plan.goal, context.evaluator)
    monitors += [] if exempt else [target]
    player = ChunkPlayer(context, learned, motion_plan, moves)

    def tick() -> bool:
        for check in (*(monitor.check for monitor in monitors), *filter(None, [watch])):
            check()
        return goal.look().truth == "true"

    learned.reset()
    while True:
        seen = player.observation()
        if (chunk := (yield from context.plan_async(lambda _, seen=seen: learned.ask(seen)))) is None:  # type: ignore[misc]
            break
        while controller.wanted_rate == 0 or (controller.playing and not controller.at_full_rate):
            tick()
            yield
        grips = player.play(learned.vectors.chunk(chunk))
        met = False
        while not met and controller.playing and (row := controller.row) < len(grips):
            context.gripper.hold(*grips[row])
            yield
            met = tick()
        if met:
            yield from context.brake()
            if tick() or goal.look().pending:
                controller.drop()
                break
    while controller.playing:
        tick()
        yield
    context.stop_monitors = []
    context.station.reservations.leave(context.resource, done=True)


def _reserve_workspace(context: ExecutionContext) -> Behavior[None]:
    """Waits until no other arm moves or plans, and keeps it so, since a learned policy's path is not known ahead."""
    reservations = context.station.reservations
    reservations.leave(context.resource, done=not reservations.by_resource.keys() - {context.resource})
    while reservations.by_resource or not reservations.may_plan(context.resource, context.station.controllers):
        yield
    reservations.planner = context.resource


class ChunkPlayer:
    """Turns action chunks into the controller's trajectories, each joined on to the last."""

    def __init__(
        self, context: ExecutionContext, learned: Learned, motion_plan: MotionPlan, moves: list[TimedSegment]
    ) -> None:
        self._context = context
        self._learned = learned
        self._motion_plan = motion_plan
        world = context.world
        segments = (action.safety_envelope.motion_bounds for action, _ in moves)
        bounds = max(segments, key=lambda each: each.v_max)  # some are slower by choice; none breaks a limit
        self._arm = world.arm(context.resource)
        self._split = 0  # how many of the torso's joints the policy moves
        if world.assembly.torso and not motion_plan.after.torso_still:
            self._arm = world.scene.arm_on_torso(context.resource, context.station.state(), still=False)
            self._split = len(world.torso)
        self._period_s = world.info.period_s
        self._filter = SafetyFilter(world.assembly, context.resource, self._arm, bounds, self._period_s, learned.fps)
        limits = channel_limits(group_limits(world.assembly, context.resource), bounds)
        self._limits = limits[:, len(world.torso) - self._split :]
        load = motion_plan.after.load
        self._most_n = load.ceiling_n if load else math.inf

    def observation(self) -> dict[str, Any]:
        """What the policy is given: the state vectors, the extras, and the goal of this motion."""
        context = self._context
        after = self._motion_plan.after
        return {
            **self._learned.vectors.observe(context.world),
            **self._learned.extras(),
            GOAL: np.array([*flat(after.tool), after.state.gaps_m[context.resource]], np.float32),
            "instruction": context.instruction,
            "resource": context.resource,
        }

    def play(self, chunk: Array) -> list[GripCommand]:
        """Filters, checks and starts the bound arm's part of a chunk. Returns the gripper's command for each period."""
        context = self._context
        safety_filter = self._filter
        grips = list[GripCommand]()
        controller = context.controller
        torso = context.station.torso
        split = self._split
        now = (torso.position[:split], controller.position), (torso.velocity[:split], controller.velocity)
        rows = [JointCommand(*map(np.concatenate, now))]
        if not np.allclose(safety_filter.position, rows[0].position, rtol=0, atol=1e-9):
            safety_filter.start(*rows[0])
        vectors = self._learned.vectors
        frames = []
        for action in chunk[: math.ceil(AHEAD_S * self._learned.fps)]:
            last = {context.resource: safety_filter.target[split:]}
            frames.append(frame := vectors.unpack(action, last, context.world.base))
            target = np.append(frame.torso[:split], frame.joints[context.resource])
            ticks = safety_filter.aim(target if vectors.actions == "joint" else safety_filter.attainable(target))
            grip = frame.grips[context.resource]
            rows += [safety_filter.step() for _ in range(ticks)]
            grips += [GripCommand(grip.gap_m, min(grip.force_n, self._most_n), grip.synergy)] * ticks
        tail = copy(safety_filter)
        tail.brake()
        rows.append(tail.step())
        while tail.velocity.any():
            rows.append(tail.step())
        positions, velocities = map(np.array, zip(*rows, strict=True))
        self._check(positions, frames)
        twists = np.array([self._arm.jacobian(position) @ velocity for position, velocity in rows])
        rates = np.hstack([velocities, twists])
        speeds, accelerations = (_sizes(each) for each in (rates, np.gradient(rates, self._period_s, axis=0)))
        controller.play(Trajectory(self._period_s, positions, velocities, speeds, accelerations, self._limits))
        return grips

    def _check(self, path: Array, frames: list[Targets]) -> None:
        context = self._context
        state = context.station.state(context.resource)
        group = GroupState(context.world.scene, state, context.resource, self._motion_plan.after.constraints)
        if not group.load:
            group = group.shaped(frames[-1].grips[context.resource].synergy)
            group = group.opened(max(frame.grips[context.resource].gap_m for frame in frames))
        checker = group.checker().allow_contacts_at(group.joints)
        checker = checker.allow(group.limb.hand, self._motion_plan.handled | group.carried, -math.inf)
        checker.allow(group.carried, group.scene.entities, -2 * OVERLAP_M)  # what it carries may be set down
        if hit := checker.first_collision(path):
            raise hit.failure(Code.CLEARANCE, "the policy was stopped short: further on")


def _sizes(rates: Array) -> Array:
    """The magnitude of each joint's rate, and then of the tool's linear and angular one."""
    return np.hstack([np.abs(rates[:, :-6]), np.linalg.norm(rates[:, -6:].reshape(-1, 2, 3), axis=2)])
