"""The task planner: goal-directed rules that turn each stage of an intent into calls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eisa.compiler.steps import given
from eisa.compiler.task_planner.consistency import check_goals
from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.implicit_steps import ImplicitSteps
from eisa.compiler.task_planner.move_order import MoveOrder
from eisa.compiler.task_planner.plan import Data, TaskPlan, rounded
from eisa.compiler.task_planner.preconditions import access_states
from eisa.geometry.posture import POSTURES
from eisa.geometry.transform import UP, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.joints import LATCHED
from eisa.scene_graph.areas import ABOVE_M, area_of, holds, surface_beside, top_of_m
from eisa.scene_graph.goals import BESIDE, ENDS, EVENTS, PLACING, RESTING, SETTINGS, STATES, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.mating import nests
from eisa.scene_graph.orientation import has_heading, is_oriented
from eisa.scene_graph.posture import require_posture
from eisa.scene_graph.scene_object import SceneObject

MAX_CALLS_PER_ENTITY = 12  # past which the rules are going round in circles
SAME_SPOT_M = 0.003
PUTTING = set(PLACING) - {"holding"}


def plan(intent: Intent, scene: SceneGraph, limits: PlanningConstraints, nogoods: Nogoods | None = None) -> TaskPlan:
    """Plans an intent. Raises `Failure` for goals that contradict, or that need what must be left alone."""
    try:
        return _plan_stages(intent, scene, limits, nogoods or Nogoods())
    except Failure as failure:
        if failure.error.code != Code.NO_FREE_SPOT or not limits.zones:
            raise
        _plan_stages(intent, scene, replace(limits, zones=()), nogoods or Nogoods())
        raise Failure(Code.NO_FREE_SPOT, f"{failure} outside the keep_out zones", **failure.error.details) from None


def _plan_stages(intent: Intent, scene: SceneGraph, limits: PlanningConstraints, nogoods: Nogoods) -> TaskPlan:
    for kind, name, _ in intent.constraints:
        if kind in POSTURES:
            require_posture(scene[name], kind, kind)
    planner = _Planner(scene.copy(), replace(limits, barred=intent.barred), nogoods, intent)
    stages = list(zip(intent.stages, intent.standing(), strict=True))
    for stage, goals in stages:
        check_goals(stage, goals, scene, limits.hands)
    for index, (stage, goals) in enumerate(stages):
        planner.task_plan.stage = index
        planner.stage(stage, goals, next(iter(intent.stages[index + 1 :]), ()))
    return planner.task_plan


class _Planner(ImplicitSteps):
    def __init__(self, scene: SceneGraph, limits: PlanningConstraints, nogoods: Nogoods, intent: Intent) -> None:
        super().__init__(scene, limits, nogoods, intent)
        self._has_made_way = False
        self._max_calls = 0
        self._adjusted = set[str]()
        self._locked = set[str]()

    def stage(
        self, stage: Sequence[GoalPredicate], goals: Sequence[GoalPredicate], following: Sequence[GoalPredicate]
    ) -> None:
        scene = self.scene
        task_plan = self.task_plan
        self._max_calls = len(task_plan.entries) + MAX_CALLS_PER_ENTITY * (len(scene.things) + 1)
        for name in dict.fromkeys(name for goal in stage if goal.relation != "seen" for name in goal.entities):
            if not scene[name].seen:
                task_plan.call("scan", name, target=name)
        if not self._has_made_way:
            self._make_way(goals)
        for event in (goal for goal in stage if goal.relation in EVENTS):
            travels = event.relation in ("at", "returned", "posed")  # the other events need the hand for themselves
            self._achieve([goal for goal in goals if goal.relation != "holding" or travels])
            self._do(event, following)
        self._achieve(goals)

    def _make_way(self, goals: Sequence[GoalPredicate]) -> None:
        """Moves what has been found in the way. One that has a place of its own goes there at once, if it can."""
        self._has_made_way = True
        self.placing_goals = {goal.subject: goal for goal in goals if goal.relation in PUTTING}
        for name in self.nogoods.obstacles:
            goal = self.placing_goals.get(name)
            if goal and goal in MoveOrder(self.scene, self.placing_goals, self.nogoods.cleared).ready():
                self._meet(goal)
            else:
                self.set_aside(name)
        for name in self.nogoods.repacked:
            self.repack(name)

    def _achieve(self, goals: Sequence[GoalPredicate]) -> None:
        scene = self.scene
        held = [goal.subject for goal in goals if goal.relation == "holding"]
        self.placing_goals = {goal.subject: goal for goal in goals if goal.relation in PUTTING}
        while self._step():
            pass
        for name in sorted(held, key=lambda name: name not in scene.held):
            if name not in scene.held:
                self.reachable(name, self.access_to(name))
        states = {goal.subject: ENDS[goal.relation] for goal in goals if goal.relation in STATES}
        for name in [name for name in held if _conflict(self.access_to(name), states)]:  # or it would be shut in
            self.set_aside(name)
        self.set_states(states, as_goals=True)
        while self._step():  # what was cleared from a door's way goes back to its place
            self.set_states(states, as_goals=True)
        for name in held:
            if name not in scene.held:
                self.free_hand(held)
                self.task_plan.pick(name)
        for goal in (goal for goal in goals if goal.relation == "holding" and goal.object):
            self._hold_above(goal)

    def _hold_above(self, goal: GoalPredicate) -> None:
        scene = self.scene
        thing = scene[goal.subject]
        area = area_of(goal, scene)
        assert area
        shift = area.ideal - thing.center
        offset = thing.pose.position + shift - scene[goal.object].pose.position
        self.task_plan.call("hold", thing.id, object=thing.id, target=goal.object, offset=rounded(offset))
        self.task_plan.shift(thing.id, shift)

    def _step(self) -> bool:
        scene = self.scene
        order = MoveOrder(scene, self.placing_goals, self.nogoods.cleared)
        if ready := list(order.ready()):
            self._meet(min(ready, key=self._effort))
        elif name := order.in_the_way():
            self.set_aside(name)
        elif stuck := [goal for name, goal in self.placing_goals.items() if not order.settled(name)]:
            raise Failure(Code.CONTRADICTION, f"no order of moves brings about {stuck[0]}", goals=[stuck[0].listed()])
        else:
            return False
        if len(self.task_plan.entries) > self._max_calls:
            listed = ", ".join(map(str, list(self.placing_goals.values())[:4]))
            raise Failure(Code.CONTRADICTION, f"the goals undo each other: {listed}")
        return True

    def _effort(self, goal: GoalPredicate) -> tuple[bool, int]:
        """Ranks a goal: one whose object is in hand comes first, and then the one that works the fewest mechanisms."""
        states = (*self.access_to(goal.subject).items(), *self._access_to_destination(goal).items())
        return goal.subject not in self.scene.held, sum(self.scene.state(part) != state for part, state in states)

    def _access_to_destination(self, goal: GoalPredicate) -> dict[str, str]:
        if goal.relation == "inside":
            return access_states(self.scene, goal.object)
        return self.access_to(goal.object) if goal.object and goal.relation != "off" else {}

    def _meet(self, goal: GoalPredicate) -> None:
        scene = self.scene
        task_plan = self.task_plan
        name = goal.subject
        source = self.access_to(name)
        there = self._access_to_destination(goal)
        shut = any(scene.state(part) != state for part, state in there.items())
        if self._turns_in_place(goal):
            self.reachable(name, source)
            task_plan.move(self._where_it_rests(goal))
            return
        if (
            goal.relation == "off"
            or _conflict(source, there)
            or (shut and name in scene.held and self.limits.hands < 2)
        ):
            self.set_aside(name, off=goal.object if goal.relation == "off" else "")
            return
        self.reachable(name, source | there, keep_hand=goal.tool in scene.held)
        if goal.is_slid:
            self._push(goal)
            return
        if region := scene.regions.get(goal.region):  # whose spot the executor chooses
            task_plan.move(self._in_region(goal))
            self.limits.check_outside(scene, name, f"{goal} cannot be met: {region.id!r} is")
            return
        surface = (
            goal.object if goal.relation in RESTING else goal.surface or surface_beside(goal.object or name, scene)
        )
        if surface is None:
            raise Failure(Code.NO_FREE_SPOT, f"{goal} cannot be met: {goal.object or name!r} stands on nothing")
        below = scene[surface]
        relation = "inside" if below.hollow and not below.wide else "on"
        rests = GoalPredicate(goal.relation if surface == goal.object else relation, name, surface)
        rests = rests._replace(orientation=goal.orientation)
        needs_spot = scene.moving_parts(surface) or (below.wide and not self.limits.mobile)
        point = None
        if area_of(goal, scene) or goal.relation in BESIDE:
            if (point := self.spots.meeting(goal, surface)) is None:
                self._make_room(goal, surface)
                return
        elif goal.relation == "on" and below.seen and scene[name].seen and needs_spot and not goal.orientation:
            point = self.spots.aside(name, surface, self.reserved())
        if name in self.nogoods.nested and rests.relation == "on" and nests(scene[name], below):
            rests = rests._replace(relation="inside")  # which lets it fall where a finger has no room
        task_plan.move(rests, point, goal.object if goal.relation in BESIDE else None)
        if goal.relation == "next_to" and not holds(goal._replace(orientation=None), scene):
            cause = f"{goal} cannot be met: {goal.object!r} is too high above {surface!r}; say what to put it on"
            raise Failure(Code.NO_FREE_SPOT, cause, entity=name)
        if not below.wide:
            self.limits.check_outside(scene, name, f"{goal} cannot be met: {surface!r} is")

    def _turns_in_place(self, goal: GoalPredicate) -> bool:
        """Whether its object is turned where it is. A way up comes before a move to a spot, and a heading after."""
        scene = self.scene
        if not goal.orientation:
            return False
        if holds(goal._replace(orientation=None), scene):
            return True
        to_a_spot = not goal.region and bool(area_of(goal, scene) or goal.relation in BESIDE)
        tips = not has_heading(goal.orientation) and not is_oriented(goal.subject, goal.orientation, scene)
        return to_a_spot and tips and scene[goal.subject].support is not None

    def _in_region(self, goal: GoalPredicate) -> GoalPredicate:
        region = self.scene.regions[goal.region]
        rests = GoalPredicate(region.relation, goal.subject, str(region.support), region=region.id)
        return rests._replace(orientation=goal.orientation)

    def _where_it_rests(self, goal: GoalPredicate) -> GoalPredicate:
        """The goal that turns an object where it is."""
        if goal.region:
            return self._in_region(goal)
        thing = self.scene[goal.subject]
        if not thing.support:
            raise Failure(Code.NO_FREE_SPOT, f"{goal} cannot be met: {thing.id!r} stands on nothing", entity=thing.id)
        relation = "inside" if thing.support == thing.container else "on"
        return GoalPredicate(relation, thing.id, thing.support, orientation=goal.orientation)

    def _make_room(self, goal: GoalPredicate, surface: str) -> None:
        scene = self.scene
        movers = [
            name
            for name in scene.resting_on(surface)
            if name not in goal.entities
            and name not in self.limits.protected
            and not (name in self.placing_goals and holds(self.placing_goals[name], scene))
        ]
        overlooked = [part for name in movers for part in (name, *scene.supported_objects(name))]
        if not movers or (point := self.spots.meeting(goal, surface, overlooked)) is None:
            cause = f"{goal} cannot be met: {surface!r} has no room there"
            raise Failure(Code.NO_FREE_SPOT, cause, entity=goal.subject)
        self.set_aside(min(movers, key=lambda name: norm((scene[name].center - point)[:2]) - scene[name].radius_m))

    def _push(self, goal: GoalPredicate) -> None:
        scene = self.scene
        task_plan = self.task_plan
        thing = self.scene[goal.subject]
        if goal.region:  # whose spot the executor chooses
            footprint = scene.footprint(goal.region)
            self._slide(goal, {"target": goal.region})
            task_plan.shift(thing.id, footprint.middle - (*thing.center[:2], thing.low[2]))
            scene.things[thing.id] = replace(scene[thing.id], support=scene.regions[goal.region].support)
            return
        if goal.relation == "inside":
            hole = scene[goal.object]
            self._slide(goal, {"target": hole.id, "inside": True})
            task_plan.shift(thing.id, np.array([*(hole.center - thing.center)[:2], hole.low[2] - thing.low[2]]))
            scene.things[thing.id] = replace(scene[thing.id], support=hole.id, container=hole.id)
            return
        shift = np.array([*(goal.point_m - thing.center)[:2], 0])
        off_center = norm((thing.center - thing.pose.position)[:2]) > SAME_SPOT_M  # so its origin moves if it turns
        point = (thing.center if off_center else thing.pose.position) + shift
        named = goal.object and not off_center and norm((point - scene[goal.object].pose.position)[:2]) < SAME_SPOT_M
        target = goal.object if named else task_plan.pose(point, thing.pose.quaternion_xyzw)
        middle = {"point": thing.pose.inverse().apply(thing.center).round(4).tolist()} if off_center else {}
        self._slide(goal, {"target": target, **middle})
        task_plan.shift(thing.id, shift)

    def _slide(self, goal: GoalPredicate, where: Data) -> None:
        """Adds the call that pushes or pulls an object, with the hand or with the goal's tool."""
        name = goal.subject
        self.scene.things[name] = replace(self.scene[name], heading_known=False)
        if not goal.tool:
            self.free_hand()
            self.task_plan.call("push", name, object=name, **where)
            return
        self.reachable(goal.tool, self.access_to(goal.tool))
        before = self.scene[goal.tool]
        self.task_plan.pick(goal.tool)
        self.task_plan.call(
            "pull_with" if goal.means == "pulled" else "push_with", name, tool=goal.tool, object=name, **where
        )
        self.put_back(before)

    def _reach(self, goal: GoalPredicate) -> None:
        scene = self.scene
        place = scene[goal.region or goal.subject]
        self.limits.check_outside(scene, place.id, f"{goal} cannot be met: {place.id!r} is")
        self.free_hand()
        offset = None
        if goal.side and goal.region:  # from its center, along its owner's axes
            offset = rounded((place.high[2] - place.center[2] + ABOVE_M) * UP @ place.pose.rotation)
        elif goal.side and place.shape.parts:
            offset = rounded(np.array([*place.center[:2], top_of_m(place.id, scene) + ABOVE_M]) - place.pose.position)
        elif goal.side:
            offset = rounded(UP * ABOVE_M)
        self.task_plan.call("reach", target=place.id, **given(offset=offset))

    def _adjust(self, goal: GoalPredicate) -> None:
        """Brings a mechanism to an angle, a share of its range or a named state, in which it must then stay."""
        part = goal.subject
        travel = self.scene.travel(part)
        assert travel
        if goal.share:
            now = travel.at(self.scene.joints.get(travel.joint.name, travel.joint.shut_at))
            self._check_stays_locked(part, "open")
            self.limits.check_allowed(part, "open" if goal.share * (travel.span or 0) > now else "closed")
        self.limits.check_free(self.scene, part)
        if goal.state == LATCHED:
            self._shut_for(part)
        self.free_hand()
        if goal.relation == "turned":
            self.task_plan.call("turn", part, target=part, to=goal.angle_rad)
        elif goal.share:
            self.task_plan.call("open", part, target=part, amount=goal.share)
        else:
            self.task_plan.call("set", part, target=part, state=goal.state)
        self._adjusted.add(part)

    def _shut_for(self, latch: str) -> None:
        """Brings what a latch bars against its stop, for good. Raises `Failure` if that is open by now."""
        for door in self.scene.barred_by(latch):
            if self.scene.state(door) != "closed" or door in self._adjusted:
                cause = f"{latch!r} cannot bar {door!r} while that is open; say to close it first"
                raise Failure(Code.UNSATISFIED, cause, entity=door)
            self.set_states({door: "closed"}, as_goals=True)
            self._locked.add(door)

    def set_states(self, states: dict[str, str], *, as_goals: bool = False) -> None:
        for door in sorted(self._locked.intersection(states)):
            self._check_stays_locked(door, states[door])
        if part := min(self._adjusted.intersection(states), default=None):
            cause = f"{part!r} would have to be {states[part]} for the other goals, and is to stay as it was set"
            raise Failure(Code.CONTRADICTION, cause, entity=part)
        super().set_states(states, as_goals=as_goals)

    def _check_stays_locked(self, part: str, state: str) -> None:
        if part in self._locked and state == "open":
            raise Failure(Code.CONTRADICTION, f"{part!r} would have to be opened, and is to stay locked", entity=part)

    def _do(self, event: GoalPredicate, following: Sequence[GoalPredicate]) -> None:
        scene = self.scene
        task_plan = self.task_plan
        relation, name = event[:2]
        if relation == "seen":
            task_plan.call("scan", name, **({"target": name} if name else {}))
        elif relation == "at":
            task_plan.call("go", name, target=name)
        elif relation == "returned" and self.limits.mobile:
            task_plan.call("go", target=task_plan.pose(np.array(event.point_m), scene.base.quaternion_xyzw))
        elif relation == "posed":
            task_plan.call("configure", configuration=event.state)
        elif relation == "pressed":
            self.limits.check_free(self.scene, name)
            self.free_hand()
            task_plan.call("press", name, target=name)
        elif relation == "reached":
            self._reach(event)
        elif relation in ("struck", "poured", "wiped"):
            self._do_with_tool(event, following)
        elif relation in SETTINGS:
            self._adjust(event)

    def _do_with_tool(self, event: GoalPredicate, following: Sequence[GoalPredicate]) -> None:
        scene = self.scene
        task_plan = self.task_plan
        relation, name, other = event[:3]
        if relation == "struck":
            self.limits.check_free(scene, name)
            self.use(event.tool, "strike", name, following, tool=event.tool)
        elif relation == "poured":
            if not scene.contents(name) and scene[name].seen:
                raise Failure(Code.UNSATISFIED, f"{name!r} holds nothing to pour", entity=name)
            self.use(name, "pour", other, following, object=name)
            for content in scene.contents(name):
                task_plan.shift(content, scene[other].center - scene[content].center)
                scene.things[content] = replace(scene[content], support=other, container=other)
        elif relation == "wiped":
            if not scene[name].wide:
                for occupant in scene.resting_on(name):
                    self.set_aside(occupant, off=name)
            region = _middle_of_top(scene[name]) if event.side else None
            self.use(other, "wipe", name, following, tool=other, **given(region=region))


def _middle_of_top(thing: SceneObject) -> Data:
    """The middle third of its top each way, in its own frame."""
    return {"size": rounded(np.ptp(thing.shape.vertices, axis=0)[:2] / 3)}


def _conflict(needed: dict[str, str], others: dict[str, str]) -> bool:
    """Whether two sets of mechanism states disagree."""
    return any(others.get(part, state) != state for part, state in needed.items())
