"""Notices when the world is no longer the one that a motion was planned for."""

from collections.abc import Mapping

import numpy as np

from eisa.executor.blending import FREE_PHASES
from eisa.executor.context import ExecutionContext, Monitor
from eisa.executor.control.base_arm import postures
from eisa.executor.motion_plan import TimedSegment
from eisa.geometry.transform import Transform
from eisa.isa.contract import Policy
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind
from eisa.planning.group import GroupState
from eisa.planning.pair.group import bound_to

LOOK_EVERY_S = 0.06
MEMORY_S = 2.0  # for which the policy `observe` goes on toward where a camera last saw its target
IMMINENT_S = 0.8  # a blockage this near along the path calls for a protective stop


class TargetMonitor(Monitor):
    """Fails when an entity that the plan depends on moves or goes out of sight."""

    def __init__(self, context: ExecutionContext, poses: Mapping[str, Transform], planned_s: float) -> None:
        self._planned_s = planned_s
        self._context = context
        self._poses = dict(poses)
        policy = context.instruction.contract.policy
        self._frozen = policy.on_target_motion == "freeze_snapshot"
        self._memory_s = MEMORY_S if context.world.tracker and policy.on_occlusion == "observe" else 0
        self._seen_s = dict.fromkeys(poses, context.active_s)
        finest = Policy() if policy.on_target_motion == "track" else policy  # a grasp bears no more than the default
        self._most = min(policy.moved_distance, finest.moved_distance), min(policy.moved_angle, finest.moved_angle)

    def check(self) -> None:
        for name, planned in list(self._poses.items()):
            if name not in self._context.world.now.poses:
                if not self._frozen and self._context.active_s - self._seen_s[name] >= self._memory_s:
                    raise Failure(Code.LOST_TRACK, f"{name!r} went out of sight", entity=name, moving=True)
                continue
            now = self._context.world.poses[name]
            self._seen_s[name] = self._context.active_s
            if self._context.world.sightings[name].by_itself_s <= self._planned_s and self._context.world.tracker:
                continue  # it has only been seen better
            if now is planned or (now.distance_to(planned) <= self._most[0] and now.angle_to(planned) <= self._most[1]):
                continue
            values = {"distance_m": now.distance_to(planned), "angle_rad": now.angle_to(planned)}
            self._context.emit(EventKind.REFERENCE_UPDATED, change="moved", entities=[name], **values)
            if not self._frozen:
                cause = "{!r} moved by {distance_m:.3f} m and {angle_rad:.2f} rad".format(name, **values)
                raise Failure(Code.TARGET_MOVED, cause, entity=name, **values)
            del self._poses[name]


class BlockageMonitor(Monitor):
    """Fails when something has come into the rest of the path. `index` is the segment under way."""

    def __init__(
        self, context: ExecutionContext, moves: list[TimedSegment], handled: frozenset[str], planned_s: float
    ) -> None:
        self._context = context
        self._moves = moves
        self._handled = handled
        self._looked_s = planned_s
        self.index = 0

    def check(self) -> None:
        context = self._context
        world = self._context.world
        if world.moved_s <= self._looked_s or world.time_s - self._looked_s < LOOK_EVERY_S:
            return
        movers = set(world.moved_since(self._looked_s)) - self._handled - world.scene.people  # safety minds people
        self._looked_s = world.time_s
        if not movers - context.touchable:
            return
        anchor = context.controller.assisted.anchor if context.controller.assisted else None
        group = GroupState(world.scene, context.station.state(), context.resource, anchor=anchor)
        group = group if anchor else bound_to(group, context.resource)
        own = group.limb.bodies | group.carried
        if anchor or world.assembly.torso:
            own = world.assembly.robot_bodies | group.carried_by_robot
        tolerances = group.limb.manipulator.arm.tolerances
        everything = world.scene.collider.names
        for index, (action, trajectory) in list(enumerate(self._moves))[self.index :]:
            if action.timing.phase not in FREE_PHASES:
                continue
            path = postures(trajectory)
            if index == self.index:  # as it is played, with its blend or without
                path = postures(context.controller.trajectory or trajectory)[-len(context.controller.ahead()) :]
            planned_m = (
                tolerances.transit_clearance_m if action.timing.phase == "transit" else tolerances.approach_clearance_m
            )
            checker = group.checker(planned_m / 2).ignore_stance()
            checker.allow(everything, set(everything) - movers - own, -np.inf)
            checker.allow(own, own, -np.inf)
            if hit := checker.allow_contacts_at(group.joints).first_collision(path):
                soon = path[: round(IMMINENT_S / trajectory.period_s)]
                if index == self.index and checker.first_collision(soon):
                    context.controller.brake_hard()
                raise hit.failure(Code.BLOCKED, "something came into the way: further on")
