"""CARRY: takes what is held to a place, or lowers it until something bears it."""

import math
from dataclasses import replace
from functools import partial
from typing import ClassVar

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.opcodes.base import SETTLE_S, Foresight, Motion, check_unbound, held_load
from eisa.executor.opcodes.destination import SUPPORTS, destination_of
from eisa.executor.opcodes.grasp import grip_n
from eisa.executor.references import referenced
from eisa.executor.retry import stand_still
from eisa.executor.safety.path_constraints import SPILL_RAD, turned_rad
from eisa.geometry.transform import UP
from eisa.hardware.protocol import inferable
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import FALL_ERROR_M, PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Carry
from eisa.isa.predicates import Grasped, Lifted, PoseIn, Relation
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef
from eisa.isa.spatial import WORLD, Placement, PoseSE3, Position, Tolerance
from eisa.isa.world import Manifest
from eisa.planning.checks.scene_constraints import check_meets
from eisa.planning.checks.supported_objects import check_riders
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.stages.handover import offering
from eisa.planning.stages.hang import threading
from eisa.planning.stages.pick import HOVER_M, STANDOFFS_M, dangling, load_of, lowering
from eisa.planning.stages.pour import LEAST_ROOM_M, poured, pouring, righting
from eisa.planning.stages.regrasp import staging
from eisa.planning.state import AttachedObject, Destination

FEEL_M = (0.0135, 0.0035)  # how far to feel for the support, at most, past where it should be
LIFT_PAST_M = 0.004  # for the arm's sag under the load
SAGGED_M = 0.003
SAG_REPLANS = 2
LOWERING = ("staged", *SUPPORTS)


class _SaggedError(Exception):
    pass


class CarryOperation(Motion[Carry]):
    choices: ClassVar = {"relation": ("lifted", "upright", "pouring_into", "offered", *LOWERING)}
    senses = ("contact", "object_pose")
    recoverable = (Code.GOAL_NOT_REACHED, Code.NO_SUPPORT, Code.SLIP)
    preemptible = retreats = True

    @property
    def agent(self) -> str:
        return self.parameters.object.id

    @property
    def targets(self) -> list[str]:
        return [name for name in referenced(self.parameters.goal) if name != self.agent]

    def check(self, manifest: Manifest) -> None:
        handling = self.parameters.handling
        goal = self.parameters.goal
        if (handling.keep_orientation or handling.prevent_spill) and getattr(goal, "relation", None) == "pouring_into":
            raise Failure(Code.PARAMETER, "pouring cannot keep the orientation, or prevent a spill")
        if isinstance(goal, RelationGoal) and (goal.entity.id == self.agent) != (
            goal.relation in ("lifted", "upright", "offered", "staged")
        ):
            raise Failure(Code.PARAMETER, f"{goal.relation}({self.agent}, {goal.entity.id}) is no goal for CARRY")

    def plan(self, group: GroupState) -> MotionPlan:
        goal = self.parameters.goal
        subject = self.parameters.object
        load = held_load(group, self.agent)
        check_unbound(group)
        wishes = self.instruction.preferences
        destination = destination_of(group, subject.id, goal, wishes)
        if isinstance(goal, RelationGoal) and goal.relation == "staged":
            onward = destination_of(group, subject.id, wishes.final_goal, wishes)
            destination = staging(group, load, onward, partial(grip_n, self.instruction))
            goal = RelationGoal(relation="on", entity=EntityRef(id=str(destination.support)))
        if destination is None or destination.pouring:
            assert isinstance(goal, RelationGoal)
            return (
                self._lift(group, goal.distance or Length(0.01))
                if goal.relation == "lifted"
                else self._tip(group, load, goal)
            )
        destination = _upheld(group, load, destination)
        group = _kept_level(group, load, destination)
        if destination.support:
            check_meets(group.scene, group.scene.subtree(subject.id), destination.support, repr(subject.id))
        if destination.offered:
            posture = offering(group, destination, partial(grip_n, self.instruction))
            return MotionPlan(group.connect(posture), after := group.at(posture), self._held_as_in(after))
        if destination.support in load.grips:
            cause = f"{subject.id!r} cannot be put on {destination.support!r}, which it carries"
            raise Failure(Code.UNSATISFIED, cause, entity=subject.id)
        fall_m = 0.0
        drop_m = HOVER_M
        try:
            if destination.hanging and destination.support:
                path, drop_m = threading(group, load, destination.support)
            else:
                path = lowering(group, load, destination)
        except Failure as failure:
            fragile = self.parameters.handling.fragile
            roofed = destination.region and destination.region.covered  # a finger may then be under the load
            if fragile or roofed or not destination.enclosed:
                raise
            if not (above := dangling(group, load, destination)):
                raise _with_drop_needed(failure, group, load, destination) from None
            path, fall_m = above
        segments = [*group.connect(path[0]), PathSegment("approach", path)]
        there = group.at(path[-1])
        if isinstance(goal, PoseGoal):
            return MotionPlan(segments, there, PoseIn(subject=subject, pose=goal.pose))
        if isinstance(goal, RegionGoal):
            return MotionPlan(segments, there, PoseIn(subject=subject, region=goal.region))
        borne = partial(Relation, subject=subject, object=goal.entity, region=goal.region)
        if fall_m:
            return MotionPlan(segments, there, borne(relation="caught_by", distance=Length(fall_m + FALL_ERROR_M)))
        depths_m = [drop_m + each for each in (FEEL_M if "contact" in inferable(self.profile.sensing) else (0,))]
        feels = (
            group.arm.line(path[-1], there.tool.shifted(-UP * depth_m), group.constraints.slack_rad)
            for depth_m in depths_m
        )
        if (feel := next((each for each in feels if each is not None), None)) is not None:
            segments.append(PathSegment("touch", feel))
        elif group.scene.assembly.base:  # which can stand elsewhere
            raise Failure(Code.OUT_OF_REACH, f"the arm cannot lower {subject.id!r} the last of the way")
        down = there.at(
            group.arm.solve(there.tool.shifted(-UP * drop_m), path[-1], slack_rad=group.constraints.slack_rad)[0]
        )
        return MotionPlan(segments, down, borne(relation=SUPPORTS[goal.relation]))

    def foresee(self, group: GroupState) -> Foresight:
        pours = getattr(self.parameters.goal, "relation", None) == "pouring_into" and not self.instruction.projected
        all_seen = group.state.poses.keys() >= set(group.scene.movable)
        if pours and all_seen and len(held_load(group, self.agent).grips) == 1:
            cause = f"{self.agent!r} is empty, so there is nothing to pour; only loose bodies in it count as contents"
            raise Failure(Code.UNSATISFIED, cause, entity=self.agent)
        return super().foresee(group)

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        world = context.world
        grasp = context.world.grasps.get(context.resource)
        if grasp and len(grasp.load.grips) > 1:  # some of what rode on it may have been poured out
            riders = load_of(
                GroupState(world.scene, world.state(), context.resource),
                self.agent,
                grasp.load.grasp,
                world.tool(context.resource),
            )
            grasp.load = replace(grasp.load, grips={**riders.grips, self.agent: grasp.load.grip})
        goal = (yield from self._carry(context, grasp.load) if grasp else self.move(context)).goal
        if not self.instruction.projected:
            yield from context.require(Grasped(object=self.parameters.object), 0.1, Code.SLIP)
            yield from context.require(
                goal, SETTLE_S, Code.NO_SUPPORT if isinstance(goal, Relation) else Code.GOAL_NOT_REACHED
            )

    def _carry(self, context: ExecutionContext, load: AttachedObject) -> Behavior[MotionPlan]:
        """A soft arm sags more the further it reaches, so before it sets a load down it may have to plan anew."""
        world = context.world
        controller = context.controller
        lowers = getattr(self.parameters.goal, "relation", None) in LOWERING

        def sag_m() -> float:
            return float(
                world.arm(context.resource).tool(controller.position).position[2]
                - world.tool(context.resource).position[2]
            )

        def watch(planned_m: float | None) -> None:
            if self.parameters.handling.prevent_spill:
                _check_contents(context, load)
            if planned_m is not None and controller.playing and not controller.row and sag_m() > planned_m + SAGGED_M:
                raise _SaggedError

        for _ in range(SAG_REPLANS * lowers):
            try:
                return (yield from self.move(context, partial(watch, sag_m())))
            except _SaggedError:
                yield from stand_still(context)
        return (yield from self.move(context, partial(watch, None)))

    def _tip(self, group: GroupState, load: AttachedObject, goal: RelationGoal) -> MotionPlan:
        if goal.relation == "upright":
            segments = [PathSegment("tip", path := righting(group, load))]
            after = group.at(path[-1])
        else:
            try:
                path = pouring(group, load, goal.entity.id)
            except Failure:
                path = pouring(group, load, goal.entity.id, LEAST_ROOM_M)
            level = replace(group, constraints=replace(group.constraints, tilt_rad=SPILL_RAD))
            segments = [*level.connect(path[0]), PathSegment("tip", path)]
            after = poured(group.at(path[-1]), load, goal.entity.id)
        return MotionPlan(segments, after, self._held_as_in(after))

    def _held_as_in(self, after: GroupState) -> PoseIn:
        pose = after.state.poses[self.agent]
        value = Placement(position=Position.of(pose.position), quaternion_xyzw=pose.quaternion_xyzw.tolist())
        there = PoseSE3(frame=WORLD, value=value, tolerance=Tolerance(position=Length(0.015), orientation=Angle(0.15)))
        return PoseIn(subject=self.parameters.object, pose=there)

    def _lift(self, group: GroupState, height_m: Length) -> MotionPlan:
        check_riders(group, self.agent)
        least_m = height_m + LIFT_PAST_M
        travel_m = self.instruction.preferences.travel or 0
        distances_m = [each for each in (travel_m, *STANDOFFS_M) if least_m < each <= travel_m]
        path = group.retreat([UP], [*distances_m, least_m])
        lifted = Lifted(entity=self.parameters.object, height=height_m, since=self.instruction.name)
        return MotionPlan([PathSegment("depart", path)], group.at(path[-1]), lifted)


def _with_drop_needed(failure: Failure, group: GroupState, load: AttachedObject, destination: Destination) -> Failure:
    """The same failure, which also says if a longer fall than is allowed would get the load in."""
    if not (above := dangling(group, load, replace(destination, max_drop_m=math.inf))):
        return failure
    fall_mm = math.ceil(above[1] * 1000 - 1e-6)
    remedy = f"it would have to fall {fall_mm} mm; if it may, say 'drop', or give max_drop: {fall_mm / 1000:g}"
    return Failure(failure.error.code, f"{failure}; {remedy}", **{**failure.error.details, "drop_m": above[1]})


def _upheld(group: GroupState, load: AttachedObject, destination: Destination) -> Destination:
    """The destination, if it lets the load keep the way that it stood as far as its handling asks."""
    constraints = group.constraints
    if destination.rotation is None:
        return replace(destination, keep_heading=destination.keep_heading or constraints.steady)
    if (angle_rad := turned_rad(load, destination.rotation, constraints.steady)) > constraints.tilt_rad / 2:
        cause = (
            f"its goal turns {load.entity!r} by {angle_rad:.2f} rad; its handling allows {constraints.tilt_rad / 2:g}"
        )
        raise Failure(Code.PARAMETER, cause, entity=load.entity)
    return destination


def _kept_level(group: GroupState, load: AttachedObject, destination: Destination) -> GroupState:
    """A load with things on it or in it is not tilted on the way, unless it is tilted at either end."""
    ends = [
        group.state.poses[load.entity].rotation,
        *([] if destination.rotation is None else [destination.rotation]),
    ]
    if len(load.grips) == 1 or any(turned_rad(load, end, False) > SPILL_RAD / 2 for end in ends):
        return group
    return replace(group, constraints=replace(group.constraints, tilt_rad=min(group.constraints.tilt_rad, SPILL_RAD)))


def _check_contents(context: ExecutionContext, load: AttachedObject) -> None:
    poses = context.world.poses
    scene = context.world.scene
    reach_m = scene.solid(load.entity).radius_m
    if lost := [name for name in load.grips if poses[name].distance_to(poses[load.entity]) > reach_m]:
        raise Failure(Code.SPILLED, f"{lost[0]!r} fell out of {load.entity!r}", entities=lost)
