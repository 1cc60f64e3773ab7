"""Path following for a mobile base, under its monitors."""

import math
from collections.abc import Iterator

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext, Monitor
from eisa.executor.control.mobile_base import BaseController
from eisa.executor.monitors.contact import BumpMonitor, SlipMonitor
from eisa.executor.monitors.floor_obstacles import check_watching, patches
from eisa.executor.monitors.scene_change import LOOK_EVERY_S, TargetMonitor
from eisa.executor.motion_plan import TimedSegment
from eisa.executor.opcodes.navigate.timing import BaseTiming
from eisa.geometry.transform import Array, norm
from eisa.hardware.base_limits import TURN_M
from eisa.hardware.joint_group import AS_JOINTS
from eisa.isa.errors import Code, Failure
from eisa.isa.spatial import Tolerance
from eisa.planning.base.footprint import BASE_CLEARANCE_M, FootprintChecker
from eisa.planning.collision import Collision
from eisa.planning.group import GroupState
from eisa.retarget.time_parameterization import Trajectory
from eisa.robots.mobile_base import MobileBase

TRIM_S = 1.0
TRIMMED_M = 0.001
TRIMMED_RAD = 0.002
ASTRAY_M = BASE_CLEARANCE_M
ASTRAY_RAD = 0.15
CORRECTIONS = 2  # the most walks that close the last of an error
AHEAD_M = 2.0
IMMINENT_M = 0.6  # along its path: how far it looks, and within what it brakes hard
CHORD_S = 0.5  # of a curved walk, which is checked as a straight line


def drive(
    context: ExecutionContext, moves: list[TimedSegment], target: TargetMonitor, planned_s: float
) -> Behavior[None]:
    """Drives the segments in turn, and comes to rest. Raises `Failure` if a monitor does."""
    world = context.world
    base_controller = context.controller
    assert isinstance(base_controller, BaseController) and world.assembly.base
    chassis = world.assembly.base.chassis
    path_monitor = PathMonitor(context, [trajectory for _, trajectory in moves], planned_s)
    loads = world.scene.subtrees(name for each in world.grasps.values() for name in each.load.grips)
    context.stop_monitors = [BumpMonitor(world, world.assembly.robot_bodies | loads, context.touchable)]
    monitors: list[Monitor] = [*context.stop_monitors, target, path_monitor]
    if not context.instruction.projected:
        monitors += [SlipMonitor(world, resource, grasp.load.entity) for resource, grasp in world.grasps.items()]
    base_controller.rest_at(world.joints(context.resource))
    for index, (action, trajectory) in enumerate(moves):
        context.station.actions.append((context.instruction.instruction_id, action))
        path_monitor.index = index
        end_s = math.inf
        closes = chassis.legs and index == len(moves) - 1  # between two segments, legs go on stepping
        base_controller.play(trajectory)
        while base_controller.playing or base_controller.trimming or (closes and not base_controller.at_rest):
            for monitor in monitors:
                monitor.check()
            yield
            forward_m, _, turn_rad = _on_path(context, base_controller, chassis)
            end_s = math.inf if base_controller.playing else min(end_s, context.active_s + TRIM_S)
            off = not chassis.legs and (abs(forward_m) > TRIMMED_M or abs(turn_rad) > TRIMMED_RAD)
            base_controller.trim(not base_controller.playing and off and context.active_s < end_s)
            context.progress = (index + base_controller.progress) / len(moves)
    context.stop_monitors = []


def correct(
    context: ExecutionContext, last: TimedSegment, timing: BaseTiming, target: TargetMonitor, tolerance: Tolerance
) -> Behavior[None]:
    """Legs know where they are only once they stand. If that is off by half the tolerance, they step again."""
    world = context.world
    action, trajectory = last
    for _ in range(CORRECTIONS):
        here = world.joints(context.resource) / AS_JOINTS
        error = world.error(context.resource, trajectory.positions[-1]) / AS_JOINTS
        if norm(error[:2]) <= tolerance.position / 2 and abs(error[2]) <= (tolerance.orientation or math.inf) / 2:
            return
        correction = timing.trajectory(np.array([here, here + error]), action.safety_envelope.motion_bounds)
        yield from drive(context, [(action, correction)], target, world.time_s)


def _on_path(context: ExecutionContext, base_controller: BaseController, chassis: MobileBase) -> Array:
    """The base's offset from its path. Raises `Failure` if that is more than the path has room for."""
    joints = context.world.joints(context.resource)
    error = base_controller.offset(joints)
    if norm(error[:2]) <= max(ASTRAY_M, chassis.sway_m) and abs(error[2]) <= max(ASTRAY_RAD, chassis.sway_m / TURN_M):
        return error
    if chassis.legs:  # to steer it back while it catches itself could trip it
        base_controller.rest_at(joints)
    cause = f"the base is {norm(error[:2]):.3f} m and {abs(error[2]):.2f} rad off its way"
    raise Failure(
        Code.TRACKING, f"{cause}; {'it was shoved' if chassis.legs else 'its wheels slip'}, or it is held back"
    )


class UnlocatedThing(Failure):
    """The base's cameras show something on its way that the plan did not know of."""

    def __init__(self, hit: Collision) -> None:
        error = hit.failure(Code.BLOCKED, "its cameras show something in the way: further on").error
        super().__init__(error.code, error.message, **error.details)
        self.name = hit.obstacle


class PathMonitor:
    """Watches for what has come, or come into view, on the next stretch. `index` is the segment under way."""

    def __init__(self, context: ExecutionContext, trajectories: list[Trajectory], planned_s: float) -> None:
        self._context = context
        self._trajectories = trajectories
        self._planned_s = planned_s
        self._looked_s = planned_s
        self.index = 0

    def check(self) -> None:
        """Raises `Failure` if the next stretch is blocked."""
        context = self._context
        world = self._context.world
        if world.tracker:
            check_watching(world)
        if world.time_s - self._looked_s < 3 * LOOK_EVERY_S:
            return
        movers = set(world.moved_since(self._planned_s)) - world.scene.people  # the safety monitor minds people
        if not (movers or world.tracker):
            return
        self._looked_s = world.time_s
        seen = patches(world)
        if not (movers or seen):
            return
        group = GroupState(world.scene, context.station.state(), next(iter(world.scene.arms)))
        floor = FootprintChecker(group, BASE_CLEARANCE_M / 2, movers, patches=seen)
        here = context.controller.position / AS_JOINTS
        gone_m = 0.0
        for stop in self._corners(bool(floor.chassis.legs)):
            pieces = math.ceil(norm((stop / AS_JOINTS - here)[:2]) / IMMINENT_M) or 1
            for there in np.linspace(here, stop / AS_JOINTS, pieces + 1)[1:]:
                if hit := floor.first_obstacle(here, there):
                    if gone_m < IMMINENT_M * (2 if hit.obstacle in seen else 1):
                        context.controller.brake_hard()
                    if hit.obstacle in seen:
                        raise UnlocatedThing(hit)
                    raise hit.failure(Code.BLOCKED, "something came into the way: further on")
                here, gone_m = there, gone_m + norm((there - here)[:2])
                if gone_m > AHEAD_M:
                    return

    def _corners(self, curved: bool) -> Iterator[Array]:
        """The joint positions ahead, between which the path is straight."""
        stride = round(CHORD_S / self._context.world.info.period_s)
        later = (trajectory.positions for trajectory in self._trajectories[self.index + 1 :])
        for rows in (self._context.controller.ahead(), *later):
            yield from rows[stride:-1:stride] if curved else ()
            yield rows[-1]
