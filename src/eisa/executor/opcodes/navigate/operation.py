"""NAVIGATE: drives the base to where the work that follows can be done, and verifies its arrival."""

from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import ClassVar

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.monitors.floor_obstacles import blind_base, patches
from eisa.executor.monitors.scene_change import TargetMonitor
from eisa.executor.motion_plan import MotionPlan, TimedSegment, hold_of
from eisa.executor.motion_search import FULL_HORIZON, known, search_motions
from eisa.executor.opcodes.base import Motion, check_unbound
from eisa.executor.opcodes.navigate.follow_path import UnlocatedThing, correct, drive
from eisa.executor.opcodes.navigate.rising import is_bent, rise, risen, take_base
from eisa.executor.opcodes.navigate.timing import BaseTiming
from eisa.executor.pose_tracker import SearchHistory
from eisa.executor.references import referenced, wait_until_visible
from eisa.executor.retry import stand_still
from eisa.executor.safety.base_stability import base_acceleration, refusal_to_sway
from eisa.executor.safety.path_constraints import arrival_tolerance
from eisa.executor.safety.sway import refusal_to_walk, walking_berth
from eisa.executor.search_poses import search_base_poses
from eisa.geometry.frames import BASE, Frames
from eisa.geometry.transform import Array
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind
from eisa.isa.goals import SEEKING, Goal, PoseGoal, RegionGoal, RelationGoal
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Navigate
from eisa.isa.predicates import Grasped, PoseIn, Relation
from eisa.isa.references import THE_BASE, EntityRef, ResourceSelector
from eisa.isa.safety import KinematicLimits
from eisa.isa.spatial import Spatial
from eisa.isa.world import Manifest
from eisa.model.mobile_base import standing
from eisa.planning.base.field_of_view import FloorView
from eisa.planning.base.footprint import ALL_ROUND, BASE_CLEARANCE_M, FootprintChecker
from eisa.planning.base.ground import ground_of
from eisa.planning.base.point_obstacles import Patch
from eisa.planning.base.rounding import rounded
from eisa.planning.base.traction import refusal_to_slip
from eisa.planning.group import GroupState
from eisa.planning.samplers.base_pose import sample_goal_poses
from eisa.planning.samplers.protocols import BasePoseSampler
from eisa.planning.stage import BASE as BASE_CHOICE
from eisa.planning.stage import Solution, Solutions, prefixed
from eisa.planning.stages.navigate import REMAINS, ChooseBasePose
from eisa.planning.state import shared_entity
from eisa.retarget import CanonicalAction, Grounding, Waypoint, retarget
from eisa.robots import Robot

STAIRS = "stairs"


class NavigateOperation(Motion[Navigate]):
    """Moves a mobile base, with its arms as they are and with what they hold."""

    choices: ClassVar = {"relation": ("near", SEEKING), "mode": ("any", "ground")}
    recoverable = (Code.GOAL_NOT_REACHED, Code.TRACKING, Code.SLIP)
    preemptible = True
    needs_lookahead = True

    def __init__(self, instruction: Instruction, profile: CapabilityProfile) -> None:
        super().__init__(instruction, profile)
        self._goal = self.parameters.goal
        self._history = SearchHistory()
        self._patches: dict[str, Patch] = {}
        self._met: set[str] = set()

    @classmethod
    def choices_on(cls, robot: Robot) -> dict[str, tuple[str, ...]]:
        legs = robot.body.base and robot.body.base.legs
        return cls.choices | {"mode": (*cls.choices["mode"], STAIRS)} if legs and legs.max_step_m else cls.choices

    @classmethod
    def resources_on(cls, robot: Robot) -> tuple[str, ...] | None:
        return (robot.base,) if robot.base else None

    @property
    def agent(self) -> ResourceSelector:
        return THE_BASE

    @property
    def targets(self) -> list[str]:
        goal = self.parameters.goal
        return referenced((goal.pose or goal) if isinstance(goal, RelationGoal) else goal)

    @property
    def horizon(self) -> int:
        return 0 if isinstance(self.parameters.goal, PoseGoal) else FULL_HORIZON

    def check(self, manifest: Manifest) -> None:
        if (goal := self._search()) and ("camera" not in self.profile.sensing or goal.distance or goal.pose):
            raise Failure(Code.PARAMETER, f"{SEEKING} takes the sense 'camera', and neither a distance nor a pose")
        if goal and not manifest.by_id[goal.entity.id].shapes:
            raise Failure(Code.PARAMETER, f"{goal.entity.id!r} has nothing solid to be seen", entity=goal.entity.id)

    def start(self, group: GroupState) -> GroupState:
        """The base's arm, kept so far from people that it need not stop on the way."""
        scene = group.scene
        group = replace(group, resource=next(iter(scene.arms)))
        for resource in () if shared_entity(group.state.loads.values()) else group.state.loads:
            check_unbound(replace(group, resource=resource))
        group = super().start(group)
        human = self.instruction.safety.human_safety
        if not (human and scene.assembly.base):
            return group
        chassis = scene.assembly.base.chassis
        halt_m = walking_berth(human, chassis, chassis.walking.sway).stop_m if chassis.legs else human.min_distance
        if not halt_m:
            return group
        least_m = halt_m + BASE_CLEARANCE_M
        away_m = {name: scene.distance_m(group.state, scene.assembly.robot_bodies, [name], 9) for name in scene.people}
        far = sorted(name for name in scene.people if away_m[name] > least_m + BASE_CLEARANCE_M)
        clearances_m = {**group.constraints.clearances_m, **dict.fromkeys(far, least_m)}
        zones = [replace(zone, radius_m=zone.radius_m + halt_m) for zone in map(group.frames.zone, human.zones)]
        prohibited = (*group.constraints.prohibited, *(zones if chassis.legs else ()))
        return replace(group, constraints=replace(group.constraints, clearances_m=clearances_m, prohibited=prohibited))

    def solutions(self, group: GroupState) -> Solutions:
        if not is_bent(group.state) or shared_entity(group.state.loads.values()):
            yield Solution(group, then=(self._base_poses(group),))
            return
        if (as_it_is := self._base_poses(group)).only_stay():
            yield Solution(group, then=(as_it_is,), choices=(BASE_CHOICE,))
        upright = risen(self.instruction, self.profile, group)
        yield Solution(upright, then=(self._base_poses(upright),))

    def _base_poses(self, group: GroupState) -> ChooseBasePose:
        assert group.scene.assembly.base
        view = FloorView.of(group, group.scene.assembly.base.chassis) if "camera" in self.profile.sensing else ALL_ROUND
        sampler: BasePoseSampler = partial(sample_goal_poses, self._goal, self._work_points(group))
        # A hint bypasses the sampler, so it serves only a goal that any nearby pose meets.
        goal = self._goal
        is_loose = isinstance(goal, RelationGoal) and not (goal.pose or goal.distance)
        hint = self.hint if is_loose and self.hint and self.hint.applies(group, self.targets) else None
        if search := self._search():
            sampler = partial(search_base_poses, search.entity.id, self._history)
            hint = None
        footprint = FootprintChecker(group, patches=self._patches, view=view)
        refusal = None if any(view.watched) else blind_base()
        if footprint.chassis.legs:
            refusal = refusal or refusal_to_walk(self._limits(group), footprint.chassis.walking.sway, "in a walk")
            refusal = refusal or refusal_to_sway(self.instruction, group)
        return ChooseBasePose(footprint, sampler, arrival_tolerance(self.parameters), hint, refusal)

    def _work_points(self, group: GroupState) -> list[Array]:
        motions = known(self.lookahead.following, group.state)
        return [point for motion, name in product(motions, self.targets) for point in motion.work_points(group, name)]

    def _limits(self, group: GroupState) -> KinematicLimits:
        return self.instruction.safety.kinematic_limits.within(group.scene.assembly.robot.embodiment.limits)

    def explain_later(self, failure: Failure) -> Failure:
        return prefixed("wherever the robot stands", failure)

    def actions(self, group: GroupState, plan: MotionPlan) -> tuple[CanonicalAction, ...]:
        """One for each run, by the hand whose load bears the least acceleration."""
        ground = ground_of(group.scene, group.state.poses)
        chassis = group.scene.assembly.robot.body.base
        refusal = chassis and refusal_to_walk(self._limits(group), chassis.walking.step_sway, "across a step")
        if refusal and ground and any(ground.crosses(segment.path) for segment in plan.segments):
            raise refusal
        for segment in plan.segments:
            if ground and chassis and (slip := refusal_to_slip(group.scene, ground, segment.path, chassis.walking)):
                raise slip
        stops = (pose for segment in plan.segments for pose in segment.path[1:])
        poses = (standing(pose, ground.height_m(pose) if ground else group.base.position[2]) for pose in stops)
        if not (ends := tuple(Waypoint("transit", pose.to_pose(), clearance_m=BASE_CLEARANCE_M) for pose in poses)):
            return ()
        hands = [replace(group, resource=resource) for resource in group.state.loads] or [group]
        groundings = (Grounding(hand.resource, ends, hold_of(hand, hand.load) if hand.load else None) for hand in hands)
        options = (retarget(self.instruction, group.scene.assembly.robot, grounding) for grounding in groundings)
        actions = min(options, key=lambda option: option[0].safety_envelope.motion_bounds.a_max)
        return tuple(action.model_copy(update={"target_frame": BASE}) for action in actions)

    def run(self, context: ExecutionContext) -> Behavior[None]:
        world = context.world
        self._goal = _fixed(Frames(world.poses, world.base), self.parameters.goal)
        try:
            yield from super().run(context)
        finally:
            context.outputs["final_pose"] = context.world.base.to_pose().to_wire()

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        take_base(context, self.instruction)
        world = context.world
        goal = self._goal
        search = self._search()
        if search and world.tracker:
            self._history = world.tracker.searches.get(search.entity.id, SearchHistory())
        # Cameras lose what is far.
        remembered = [name for name in self.targets if search or (world.tracker and name in world.poses)]
        yield from wait_until_visible(context, (name for name in self.targets if name not in remembered))
        held = [grasp.load.entity for grasp in world.grasps.values()]
        plan = yield from self._travel(context, remembered)
        yield from context.require(plan.goal, REMAINS)
        if isinstance(goal, RelationGoal) and goal.distance:
            yield from context.require(
                Relation(subject=THE_BASE, relation="near", object=goal.entity, distance=goal.distance), 0
            )
        for name in () if self.instruction.projected else held:
            yield from context.require(Grasped(object=EntityRef(id=name)), 0.1, Code.SLIP)
        mendable = context.recovery_attempts < self.instruction.contract.policy.max_recovery_attempts
        if mendable and plan.segments:
            yield from context.plan_async(self._check_arrival)

    def _travel(self, context: ExecutionContext, remembered: list[str]) -> Behavior[MotionPlan]:
        """Plans and drives. To come upon a thing for the first time is no fault, so that detour is no recovery."""
        world = context.world
        replans = self.instruction.contract.policy.on_local_blockage == "replan"
        while True:
            planned_s = world.time_s
            self._patches = patches(world, self._patches)
            self._met.update(self._patches)
            tracked = (name for name in self.targets if not world.holder(name) and name not in remembered)
            target = TargetMonitor(context, {name: world.poses[name] for name in tracked}, planned_s)
            plan, moves, timing = yield from context.plan_async(partial(self._timed, world.info.period_s))
            if is_bent(context.station.state()) and not is_bent(plan.after.state):
                yield from rise(context, self.profile)
                continue
            context.constraints = plan.after.constraints
            world.grasp_targets.clear()
            try:
                yield from drive(context, moves, target, planned_s)
                if moves and timing.chassis.legs:
                    yield from correct(context, moves[-1], timing, target, arrival_tolerance(self.parameters))
                return plan
            except UnlocatedThing as blocked:
                if blocked.name in self._met or not replans:
                    raise
                self._met.add(blocked.name)
                self._patches = patches(world, self._patches)
                context.emit(EventKind.REFERENCE_UPDATED, change="in the way", entities=[blocked.name])
            yield from stand_still(context)

    def _search(self) -> RelationGoal | None:
        goal = self.parameters.goal
        return goal if isinstance(goal, RelationGoal) and goal.relation == SEEKING else None

    def _check_arrival(self, group: GroupState) -> None:
        """Wheels stop a little off their mark, which an arm of few joints may be unable to make up for."""
        try:
            search_motions(
                known(self.lookahead.following, group.state), replace(group, resource=next(iter(group.scene.arms)))
            )
        except Failure as failure:
            raise Failure(Code.GOAL_NOT_REACHED, f"it stopped where its work cannot be done: {failure}") from None

    def _timed(self, period_s: float, group: GroupState) -> tuple[MotionPlan, list[TimedSegment], BaseTiming]:
        """Each tool keeps to its limits on the way, a load to what its grip bears, and the base to its margins."""
        if self._patches or self._search():  # which admission knew nothing of
            self.forget_plan()
        plan = self.prepare(group)
        start = self.start(group)
        assert start.scene.assembly.base
        chassis = start.scene.assembly.base.chassis
        most_m_s2 = chassis.max_acceleration_m_s2
        most_m_s2 = base_acceleration(self.instruction, start, most_m_s2) if plan.segments else most_m_s2
        chassis = chassis.model_copy(update={"max_acceleration_m_s2": most_m_s2})
        tools = [start.base.inverse() @ replace(start, resource=resource).tool for resource in start.scene.arms]
        timing = BaseTiming(chassis, tools, self._limits(start), ground_of(start.scene, start.state.poses), period_s)
        if not plan.segments:
            return plan, [], timing
        stops = plan.segments[0].path
        ways = dict(enumerate(map(np.array, pairwise(stops))))
        if chassis.legs and "camera" not in self.profile.sensing:  # a curve could leave the floor that is watched
            ways = rounded(FootprintChecker(start), stops)
        actions = self.actions(start, plan)
        bounds = actions[0].safety_envelope.motion_bounds
        return plan, [(actions[run], timing.trajectory(way, bounds)) for run, way in ways.items()], timing


def _fixed(frames: Frames, goal: Goal) -> Goal:
    """The goal in the world, if it is in the base's own frame: it counts from where the instruction began."""
    if isinstance(goal, RelationGoal) or next(goal.find(Spatial)).frame != BASE:
        return goal
    where = {"pose": goal.pose} if isinstance(goal, PoseGoal) else {"region": goal.region}
    fixed = frames.frozen(PoseIn(subject=THE_BASE, **where))
    return PoseGoal(pose=fixed.pose) if fixed.pose else RegionGoal(region=fixed.region)
