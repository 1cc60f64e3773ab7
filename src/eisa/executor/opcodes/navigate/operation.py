"""The contract of NAVIGATE: what it takes, and how its arrival is verified."""

from dataclasses import replace
from typing import Any, ClassVar

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.monitors.floor_obstacles import patches
from eisa.executor.monitors.scene_change import TargetMonitor
from eisa.executor.motion_plan import MotionPlan, TimedSegment
from eisa.executor.motion_request import constrained
from eisa.executor.opcodes.base import Foresight, Motion, check_unbound, frames_of
from eisa.executor.opcodes.navigate.follow_path import UnlocatedThing, drive
from eisa.executor.opcodes.navigate.journey import Journey, moves_on, plan_journey, try_work
from eisa.executor.pose_tracker import SearchHistory
from eisa.executor.references import referenced, wait_until_visible
from eisa.executor.retry import stand_still
from eisa.executor.safety.path_constraints import arrival_tolerance
from eisa.geometry.frames import BASE
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind
from eisa.isa.goals import SEEKING, Goal, PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Navigate
from eisa.isa.predicates import Grasped, PoseIn, Relation
from eisa.isa.quantities import Duration
from eisa.isa.references import MOBILE_BASE, EntityRef, ResourceSelector
from eisa.isa.spatial import WORLD, Placement, PoseSE3, Position, Spatial
from eisa.isa.world import Manifest
from eisa.planning.base.field_of_view import FloorView
from eisa.planning.base.footprint import ALL_ROUND, BASE_CLEARANCE_M, FootprintChecker
from eisa.planning.base.point_obstacles import Patch
from eisa.planning.group import GroupState
from eisa.robots import Robot

REMAINS = Duration(0.2)
THE_BASE = ResourceSelector(role=MOBILE_BASE)


class NavigateOperation(Motion[Navigate]):
    """`following` has the motions that come next in its graph, up to the next NAVIGATE."""

    choices: ClassVar = {"relation": ("near", SEEKING), "mode": ("any", "ground")}
    recoverable = (Code.GOAL_NOT_REACHED, Code.TRACKING, Code.SLIP)
    preemptible = True
    following: tuple[Motion[Any], ...] = ()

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

    def check(self, manifest: Manifest) -> None:
        if (goal := self._search()) and ("camera" not in self.profile.sensing or goal.distance or goal.pose):
            raise Failure(Code.PARAMETER, f"{SEEKING} takes the sense 'camera', and neither a distance nor a pose")
        if goal and not manifest.by_id[goal.entity.id].shapes:
            raise Failure(Code.PARAMETER, f"{goal.entity.id!r} has nothing solid to be seen", entity=goal.entity.id)

    def plan(self, group: GroupState) -> MotionPlan:
        raise NotImplementedError("a base has a journey, and no manoeuvre")

    def foresee(self, group: GroupState) -> Foresight:
        journey, moves = self._journey(group, self.parameters.goal, 0.1, SearchHistory() if self._search() else None)
        return tuple(action for action, _ in moves), journey.after.state

    def run(self, context: ExecutionContext) -> Behavior[None]:
        self._goal = _fixed(
            GroupState(context.world.scene, context.world.state(), context.resource), self.parameters.goal
        )
        self._patches: dict[str, Patch] = {}
        self._met: set[str] = set()
        try:
            yield from super().run(context)
        finally:
            context.outputs["final_pose"] = context.world.base.to_pose().to_wire()

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        world = context.world
        goal = self._goal
        search = self._search()
        trail = world.tracker.trails.get(search.entity.id, SearchHistory()) if search and world.tracker else None
        # Cameras lose what is far.
        remembered = [name for name in self.targets if search or (world.tracker and name in world.poses)]
        yield from wait_until_visible(context, (name for name in self.targets if name not in remembered))
        held = [grasp.load.entity for grasp in world.grasps.values()]
        journey, moves = yield from self._travel(context, trail, remembered)
        there = journey.after.base
        value = Placement(position=Position.of(there.position), quaternion_xyzw=there.quaternion_xyzw.tolist())
        arrived = PoseIn(
            subject=THE_BASE,
            pose=PoseSE3(
                frame=WORLD,
                value=value,
                tolerance=arrival_tolerance(self.parameters),
            ),
            hold_for=REMAINS,
        )
        yield from context.require(arrived, REMAINS)
        if isinstance(goal, RelationGoal) and goal.distance:
            yield from context.require(
                Relation(subject=THE_BASE, relation="near", object=goal.entity, distance=goal.distance), 0
            )
        for name in () if self.instruction.projected else held:
            yield from context.require(Grasped(object=EntityRef(id=name)), 0.1, Code.SLIP)
        mendable = context.recovery_attempts < self.instruction.contract.policy.max_recovery_attempts
        if mendable and moves and not isinstance(goal, PoseGoal):
            yield from context.plan_async(self._check_berth)

    def _travel(
        self, context: ExecutionContext, trail: SearchHistory | None, remembered: list[str]
    ) -> Behavior[tuple[Journey, list[TimedSegment]]]:
        """Plans and drives. To come upon a thing for the first time is no fault, so that detour is no recovery."""
        world = context.world
        replans = self.instruction.contract.policy.on_local_blockage == "replan"
        while True:
            planned_s = world.time_s
            self._patches = patches(world, self._patches)
            self._met.update(self._patches)
            tracked = (name for name in self.targets if not world.holder(name) and name not in remembered)
            target = TargetMonitor(context, {name: world.poses[name] for name in tracked}, planned_s)
            journey, moves = yield from context.plan_async(
                lambda group: self._journey(group, self._goal, world.info.period_s, trail, self._patches)
            )
            context.constraints = journey.after.constraints
            world.grasp_targets.clear()
            try:
                yield from drive(context, moves, target, planned_s)
                return journey, moves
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

    def _check_berth(self, group: GroupState) -> None:
        """Wheels stop a little off their mark, which an arm of few joints may be unable to make up for."""
        try:
            try_work(replace(group, resource=next(iter(group.scene.arms))), self.following)
        except Failure as failure:
            raise Failure(Code.GOAL_NOT_REACHED, f"it stopped where its work cannot be done: {failure}") from None

    def _journey(
        self,
        group: GroupState,
        goal: Goal,
        period_s: float,
        trail: SearchHistory | None,
        seen: dict[str, Patch] | None = None,
    ) -> tuple[Journey, list[TimedSegment]]:
        scene = group.scene
        human = self.instruction.safety.human_safety
        chassis = scene.assembly.robot.body.base
        group = replace(group, resource=next(iter(scene.arms)))
        assert chassis is not None
        check_unbound(group)
        group = constrained(self.instruction, group)
        if human and human.min_distance:  # or it would plan to pass where it must then stand still
            shunned = dict.fromkeys(scene.people, human.min_distance + BASE_CLEARANCE_M)
            there = {
                name
                for name in shunned
                if scene.distance_m(group.state, scene.assembly.robot_bodies, [name], 9)
                > shunned[name] + BASE_CLEARANCE_M
            }
            clearances_m = {**group.constraints.clearances_m, **{name: shunned[name] for name in sorted(there)}}
            group = replace(group, constraints=replace(group.constraints, clearances_m=clearances_m))
        view = FloorView.of(group, chassis) if "camera" in self.profile.sensing else ALL_ROUND
        journey = plan_journey(FootprintChecker(group, patches=seen, view=view), chassis, goal, self.following, trail)
        return journey, moves_on(self.instruction, group, chassis, journey.way, period_s)


def _fixed(group: GroupState, goal: Goal) -> Goal:
    """A goal in the base's own frame counts from where the instruction began."""
    if isinstance(goal, RelationGoal) or next(goal.find(Spatial)).frame != BASE:
        return goal
    where = {"pose": goal.pose} if isinstance(goal, PoseGoal) else {"region": goal.region}
    fixed = frames_of(group).frozen(PoseIn(subject=THE_BASE, **where))
    return PoseGoal(pose=fixed.pose) if fixed.pose else RegionGoal(region=fixed.region)
