"""Path following for a mobile base, under its monitors."""

import math

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext, Monitor
from eisa.executor.control.mobile_base import BaseController
from eisa.executor.monitors.contact import BumpMonitor, SlipMonitor
from eisa.executor.monitors.floor_obstacles import check_watching, patches
from eisa.executor.monitors.scene_change import LOOK_EVERY_S, TargetMonitor
from eisa.executor.motion_plan import TimedSegment
from eisa.geometry.transform import Array, norm
from eisa.hardware.joint_group import AS_JOINTS
from eisa.isa.errors import Code, Failure
from eisa.planning.base.footprint import BASE_CLEARANCE_M, FootprintChecker
from eisa.planning.collision import Collision
from eisa.planning.group import GroupState

TRIM_S = 1.0
TRIMMED_M = 0.001
TRIMMED_RAD = 0.002
ASTRAY_M = BASE_CLEARANCE_M
ASTRAY_RAD = 0.15
AHEAD_M = 2.0
IMMINENT_M = 0.6  # along its path: how far it looks, and within what it brakes hard


def drive(
    context: ExecutionContext, moves: list[TimedSegment], target: TargetMonitor, planned_s: float
) -> Behavior[None]:
    """Drives the segments in turn, and trims the pose at the end of each. Raises `Failure` if a monitor does."""
    world = context.world
    base_controller = context.controller
    assert isinstance(base_controller, BaseController)
    path_monitor = PathMonitor(context, [trajectory.positions[-1] for _, trajectory in moves], planned_s)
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
        base_controller.play(trajectory)
        while base_controller.playing or base_controller.trimming:
            for monitor in monitors:
                monitor.check()
            yield
            forward_m, left_m, turn_rad = error = base_controller.offset(world.joints(context.resource))
            if norm(error[:2]) > ASTRAY_M or abs(turn_rad) > ASTRAY_RAD:
                cause = f"the base is {math.hypot(forward_m, left_m):.3f} m and {abs(turn_rad):.2f} rad off its way"
                raise Failure(Code.TRACKING, f"{cause}; its wheels slip, or it is held back")
            end_s = math.inf if base_controller.playing else min(end_s, context.active_s + TRIM_S)
            off = abs(forward_m) > TRIMMED_M or abs(turn_rad) > TRIMMED_RAD
            base_controller.trim(not base_controller.playing and off and context.active_s < end_s)
            context.progress = (index + base_controller.progress) / len(moves)
    context.stop_monitors = []


class UnlocatedThing(Failure):
    """The base's cameras show something on its way that the plan did not know of."""

    def __init__(self, hit: Collision) -> None:
        error = hit.failure(Code.BLOCKED, "its cameras show something in the way: further on").error
        super().__init__(error.code, error.message, **error.details)
        self.name = hit.obstacle


class PathMonitor:
    """Watches for what has come, or come into view, on the next stretch. `index` is the segment under way."""

    def __init__(self, context: ExecutionContext, stops: list[Array], planned_s: float) -> None:
        self._context = context
        self._stops = stops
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
        group = GroupState(world.scene, context.station.state(), next(iter(world.assembly.limbs)))
        floor = FootprintChecker(group, BASE_CLEARANCE_M / 2, movers, patches=seen)
        here = context.controller.position / AS_JOINTS
        gone_m = 0.0
        for stop in self._stops[self.index :]:
            pieces = math.ceil(norm((stop / AS_JOINTS - here)[:2]) / IMMINENT_M) or 1
            for there in np.linspace(here, stop / AS_JOINTS, pieces + 1)[1:]:
                if hit := floor.first_collision(here, there):
                    if gone_m < IMMINENT_M * (2 if hit.obstacle in seen else 1):
                        context.controller.brake_hard()
                    if hit.obstacle in seen:
                        raise UnlocatedThing(hit)
                    raise hit.failure(Code.BLOCKED, "something came into the way: further on")
                here, gone_m = there, gone_m + norm((there - here)[:2])
                if gone_m > AHEAD_M:
                    return
