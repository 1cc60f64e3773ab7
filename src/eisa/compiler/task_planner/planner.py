"""The task planner: goal-directed rules that turn each stage of an intent into calls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eisa.compiler.task_planner.consistency import check_goals
from eisa.compiler.task_planner.constraints import Nogoods, PlanningConstraints
from eisa.compiler.task_planner.implicit_steps import ImplicitSteps
from eisa.compiler.task_planner.move_order import MoveOrder
from eisa.compiler.task_planner.plan import TaskPlan
from eisa.compiler.task_planner.preconditions import access_states
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import area_of, holds, surface_beside
from eisa.scene_graph.goals import BESIDE, ENDS, EVENTS, PLACING, RESTING, STATES, GoalPredicate, Intent
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.posture import POSTURES, require_posture

CALLS_A_THING = 12  # past which the rules are going round in circles
SAME_SPOT_M = 0.003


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
    for kind, name in intent.constraints:
        if kind in POSTURES:  # it may have toppled since the command was understood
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
        self._obstacles = list(nogoods.obstacles)
        self._most = 0

    def stage(
        self, stage: Sequence[GoalPredicate], goals: Sequence[GoalPredicate], following: Sequence[GoalPredicate]
    ) -> None:
        scene = self.scene
        task_plan = self.task_plan
        self._most = len(task_plan.entries) + CALLS_A_THING * (len(scene.things) + 1)
        for name in dict.fromkeys(name for goal in stage if goal.relation != "seen" for name in goal.entities):
            if not scene[name].seen:
                task_plan.call("scan", name, target=name)
        while self._obstacles:
            self.set_aside(self._obstacles.pop())
        for event in (each for each in stage if each.relation in EVENTS):
            self._achieve(
                [each for each in goals if each.relation != "holding" or event.relation in ("at", "returned")]
            )
            self._do(event, following)
        self._achieve(goals)

    def _achieve(self, goals: Sequence[GoalPredicate]) -> None:
        scene = self.scene
        self.placing_goals = {
            each.subject: each for each in goals if each.relation in PLACING and each.relation != "holding"
        }
        while self._step():
            pass
        for goal in sorted(
            (each for each in goals if each.relation == "holding"), key=lambda each: each.subject not in scene.held
        ):
            if goal.subject not in scene.held:
                self.reachable(goal.subject, access_states(scene, scene[goal.subject].container))
        held = [each.subject for each in goals if each.relation == "holding"]
        states = {each.subject: ENDS[each.relation] for each in goals if each.relation in STATES}
        shut_in = [
            name
            for name in held
            if any(
                states.get(part, state) != state for part, state in access_states(scene, scene[name].container).items()
            )
        ]
        for name in shut_in:
            self.set_aside(name)
        self.set_states(states, as_goals=True)
        while self._step():  # what was cleared from a door's way goes back to its place
            self.set_states(states, as_goals=True)
        for name in held:
            if name not in scene.held:
                self.free_hand(held)
                self.task_plan.pick(name)

    def _step(self) -> bool:
        scene = self.scene
        order = MoveOrder(scene, self.placing_goals, self.nogoods.cleared)
        if ready := list(order.ready()):
            self._meet(
                min(
                    ready,
                    key=lambda goal: (
                        goal.subject not in scene.held,
                        sum(
                            scene.state(part) != state
                            for each in self._access_states(goal)
                            for part, state in each.items()
                        ),
                    ),
                )
            )
        elif name := order.in_the_way():
            self.set_aside(name)
        elif stuck := [goal for name, goal in self.placing_goals.items() if not order.settled(name)]:
            raise Failure(Code.CONTRADICTION, f"no order of moves brings about {stuck[0]}", goals=[stuck[0].listed()])
        else:
            return False
        if len(self.task_plan.entries) > self._most:
            raise Failure(
                Code.CONTRADICTION,
                f"the goals undo each other: {', '.join(map(str, list(self.placing_goals.values())[:4]))}",
            )
        return True

    def _access_states(self, goal: GoalPredicate) -> tuple[dict[str, str], dict[str, str]]:
        """The mechanism states that give access to a goal's object, and to its destination."""
        scene = self.scene
        there = (
            goal.object
            if goal.relation == "inside"
            else scene[goal.object].container
            if goal.object and goal.relation != "off"
            else None
        )
        return access_states(scene, scene[goal.subject].container), access_states(scene, there)

    def _meet(self, goal: GoalPredicate) -> None:
        scene = self.scene
        task_plan = self.task_plan
        name = goal.subject
        source, there = self._access_states(goal)
        shut = any(scene.state(part) != state for part, state in there.items())
        if (
            goal.relation == "off"
            or any(there.get(part, state) != state for part, state in source.items())
            or (shut and name in scene.held and self.limits.hands < 2)
        ):
            self.set_aside(name, off=goal.object if goal.relation == "off" else "")
            return
        self.reachable(name, source | there)
        if goal.relation == "pushed":
            self._push(goal)
            return
        if region := scene.regions.get(goal.region):  # whose spot the executor chooses
            task_plan.move(GoalPredicate(region.relation, name, str(region.support), region=region.id))
            self.limits.check_outside(scene, name, f"{goal} cannot be met: {region.id!r} is")
            return
        surface = (
            goal.object if goal.relation in RESTING else goal.surface or surface_beside(goal.object or name, scene)
        )
        if surface is None:
            raise Failure(Code.NO_FREE_SPOT, f"{goal} cannot be met: {goal.object or name!r} stands on nothing")
        rests = GoalPredicate(
            goal.relation
            if surface == goal.object
            else "inside"
            if scene[surface].hollow and not scene[surface].wide
            else "on",
            name,
            surface,
        )
        area = area_of(goal, scene)
        point = None
        if area or goal.relation in BESIDE:
            if (point := self.spots.meeting(goal, surface)) is None:
                self._make_room(goal, surface)
                return
        elif (
            goal.relation == "on"
            and scene[surface].seen
            and scene[name].seen
            and (scene.moving_parts(surface) or (scene[surface].wide and not self.limits.mobile))
        ):
            point = self.spots.aside(name, surface, self.reserved())
        task_plan.move(rests, point, goal.object if goal.relation in BESIDE else None)
        if goal.relation == "next_to" and not holds(goal, scene):
            cause = f"{goal} cannot be met: {goal.object!r} is too high above {surface!r}; say what to put it on"
            raise Failure(Code.NO_FREE_SPOT, cause, entity=name)
        if not scene[surface].wide:
            self.limits.check_outside(scene, name, f"{goal} cannot be met: {surface!r} is")

    def _make_room(self, goal: GoalPredicate, surface: str) -> None:
        scene = self.scene
        movers = [
            name
            for name in scene.resting_on(surface)
            if name not in goal.entities
            and name not in self.limits.spared
            and not (name in self.placing_goals and holds(self.placing_goals[name], scene))
        ]
        if (
            point := self.spots.meeting(
                goal, surface, [each for name in movers for each in (name, *scene.supported_objects(name))]
            )
        ) is None or not movers:
            raise Failure(
                Code.NO_FREE_SPOT, f"{goal} cannot be met: {surface!r} has no room there", entity=goal.subject
            )
        self.set_aside(min(movers, key=lambda name: norm((scene[name].center - point)[:2]) - scene[name].radius_m))

    def _push(self, goal: GoalPredicate) -> None:
        scene = self.scene
        task_plan = self.task_plan
        thing = self.scene[goal.subject]
        self.free_hand()
        point = thing.pose.position + np.array([*(goal.point_m - thing.center)[:2], 0])  # for its origin
        named = goal.object and norm((point - scene[goal.object].pose.position)[:2]) < SAME_SPOT_M
        target = goal.object if named else task_plan.pose(point, thing.pose.quaternion_xyzw)
        task_plan.call("push", thing.id, object=thing.id, target=target)
        task_plan.shift(thing.id, point - scene[thing.id].pose.position)

    def _do(self, event: GoalPredicate, following: Sequence[GoalPredicate]) -> None:
        scene = self.scene
        task_plan = self.task_plan
        (relation, name, other) = event[:3]
        if relation == "seen":
            task_plan.call("scan", name, **({"target": name} if name else {}))
        elif relation == "at":
            task_plan.call("go", name, target=name)
        elif relation == "returned" and self.limits.mobile:
            task_plan.call("go", target=task_plan.pose(np.array(event.point_m), scene.base.quaternion_xyzw))
        elif relation == "pressed":
            self.limits.check_free(self.scene, name)
            self.free_hand()
            task_plan.call("press", name, target=name)
        elif relation == "turned":
            self.limits.check_free(self.scene, name)
            self.free_hand()
            task_plan.call("turn", name, target=name, to=event.angle_rad)
        elif relation == "poured":
            if not scene.contents(name) and scene[name].seen:
                raise Failure(Code.UNSATISFIED, f"{name!r} holds nothing to pour", entity=name)
            self.use(name, "pour", other, following, object=name)
            for each in scene.contents(name):
                task_plan.shift(each, scene[other].center - scene[each].center)
                scene.things[each] = replace(scene[each], support=other, container=other)
        elif relation == "wiped":
            for each in scene.resting_on(name) if not scene[name].wide else ():
                self.set_aside(each, off=name)
            self.use(other, "wipe", name, following, tool=other)
